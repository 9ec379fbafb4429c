import type { ReactElement } from "react";
import type { Ask, QueryUses } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { offerUndo } from "../controls/UndoNote";
import { useForm } from "../sources/useForm";
import { editTab, keyOf, type Tab } from "./opening";

export function SaveAs({ tab, ask, onClose }: { tab: Tab; ask: Ask; onClose: () => void }): ReactElement {
  const form = useForm(`${keyOf(tab)} save as`, "query_uses", { name: "", title: "" });
  const { name, title } = form.typed;
  /** The built-in query whose name was typed, until the user has said whether to replace it. */
  const builtIn = form.data?.is_built_in ? form.data : undefined;
  const save = (mayReplace: boolean): void =>
    form.start(async (step): Promise<QueryUses> => {
      const uses = await step("query_uses", { name });
      if (uses.is_built_in && !uses.is_own && !mayReplace) return uses;
      await step("save_query", { name: uses.name, title, ask });
      const { question, parameters, edits } = tab;
      if (uses.is_built_in) {
        offerUndo("queries", {
          words: `Your query takes the place of the built-in ${uses.name}.`,
          undo: (step) =>
            step("remove_query", { name: uses.name }).then(() =>
              editTab(tab.id, { question, parameters, edits }),
            ),
        });
      }
      editTab(tab.id, { question: { kind: "saved", name: uses.name }, parameters: [], edits: null });
      form.clear();
      onClose();
      return { ...uses, is_built_in: false };
    });
  return (
    <form
      className="card"
      aria-label="Save as query"
      onSubmit={(event) => {
        event.preventDefault();
        save(false);
      }}
    >
      <div className="card-body">
        <div className="row">
          <Field label="Name" autoFocus placeholder="team/weekly" {...form.field("name")} />
          <Field label="Title" size={30} {...form.field("title")} />
          <span className="grow" />
          <Button onClick={onClose}>Cancel</Button>
          <Button primary type="submit" disabled={name.trim() === "" || builtIn !== undefined}>
            Save
          </Button>
        </div>
        <p className="muted">
          It goes to queries/ in the workspace, with the present values as its defaults.
        </p>
      </div>
      {builtIn && (
        <div className="caution row" role="alert">
          <span className="grow notes">
            {builtIn.name} is a built-in query, and yours would take its place. {builtIn.summary} Choose
            another name to keep both.
          </span>
          <Button onClick={() => save(true)}>Replace it</Button>
        </div>
      )}
      <FailureNote failure={form.error} />
    </form>
  );
}
