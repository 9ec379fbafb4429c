import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useLasting } from "../api/lasting";
import type { QueryText } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { useKeys } from "../controls/keys";
import { offerUndo } from "../controls/UndoNote";
import { editTab, keyOf, type Tab } from "./opening";

/** `file` is as it was when the edit began. */
type Props = { tab: Tab; file: QueryText; text: string };

/** Over a saved query that is being edited, which can be run before it is saved. */
export function EditBar({ tab, file, text }: Props): ReactElement {
  const { name } = file;
  const uses = useRead("query_uses", { name }).data;
  const saving = useLasting(`${keyOf(tab)} saving`);
  const isEdited = text !== file.text;
  const finish = (): void => editTab(tab.id, { question: { kind: "saved", name }, edits: null });
  const resume = (): void => editTab(tab.id, { question: { kind: "text", sql: text }, edits: file });

  const save = (expected: string | null): void =>
    saving.start(async (step) => {
      const { is_own } = await step("query_uses", { name });
      await step("edit_query", { name, text, expected });
      offerUndo("queries", {
        words: `Saved ${name}.sql.`,
        undo: (step) => step(is_own ? "restore_query" : "remove_query", { name }).then(resume),
      });
      finish();
    });
  const discard = (): void => {
    if (isEdited)
      offerUndo("queries", { words: `Discarded your edits to ${name}.`, undo: async () => resume() });
    finish();
  };
  useKeys((event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (isEdited) save(file.text);
  });

  const isConflict = saving.error?.kind === "conflict";
  return (
    <section className="card" aria-label="Editing">
      <div className="card-body">
        <div className="row">
          <p className="grow notes">
            {uses?.is_built_in && !uses.is_own
              ? `${name} is built in. Saving puts a copy in queries/, which takes its place.`
              : `You are editing ${name}.sql.`}{" "}
            {uses?.summary}
          </p>
          <Button onClick={discard}>{isEdited ? "Discard my edits" : "Stop editing"}</Button>
          <Button
            primary
            title="Ctrl+S"
            disabled={!isEdited || saving.isPending}
            onClick={() => save(isConflict ? null : file.text)}
          >
            {isConflict ? "Overwrite the file" : "Save"}
          </Button>
        </div>
      </div>
      <FailureNote failure={saving.error} />
    </section>
  );
}
