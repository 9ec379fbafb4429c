import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useLasting } from "../api/lasting";
import { Button } from "../controls/Button";
import { ConfirmRemoval } from "../controls/ConfirmRemoval";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { offerUndo } from "../controls/UndoNote";
import { useForm } from "../sources/useForm";
import { closeTab, followRename, keyOf, openQuery, type Tab, tabs } from "./opening";

type Props = { tab: Tab; name: string; onClose: () => void };

export function RenameQuery({ tab, name, onClose }: Props): ReactElement {
  const uses = useRead("query_uses", { name }).data;
  const form = useForm(`${keyOf(tab)} rename ${name}`, "rename_query", { to: name });
  const { to } = form.typed;
  const renamed = (to: string): void => {
    followRename(name, to);
    offerUndo("queries", { words: `Renamed ${name} to ${to}.` });
    form.clear();
    onClose();
  };
  return (
    <form
      className="card"
      aria-label="Rename"
      onSubmit={(event) => {
        event.preventDefault();
        form.send({ name, to }, renamed);
      }}
    >
      <div className="card-body">
        <div className="row">
          <Field label="New name" autoFocus size={30} {...form.field("to")} />
          <span className="grow" />
          <Button onClick={onClose}>Cancel</Button>
          <Button primary type="submit" disabled={["", name].includes(to.trim())}>
            Rename
          </Button>
        </div>
        {uses?.summary && (
          <p className="muted">
            {uses.summary} {uses.is_built_in ? "They go back to the built-in query." : "They follow it."}
          </p>
        )}
      </div>
      <FailureNote failure={form.error} />
    </form>
  );
}

export function DeleteQuery({ tab, name, onClose }: Props): ReactElement {
  const { data: uses, error } = useRead("query_uses", { name });
  const removing = useLasting(`${keyOf(tab)} removing`);
  const remove = (): void =>
    removing.start(async (step) => {
      const { is_built_in } = await step("remove_query", { name });
      onClose();
      const showing = tabs
        .get()
        .open.filter(({ question }) => question.kind === "saved" && question.name === name);
      if (!is_built_in) for (const { id } of showing) closeTab(id);
      offerUndo("queries", {
        words: `Deleted ${name}.sql.`,
        undo: (step) =>
          step("restore_query", { name }).then(() => openQuery(tab.question, tab.parameters, tab.on)),
      });
    });
  const users = uses ? [...uses.queries, ...uses.investigations, ...uses.requests] : [];
  return (
    <div>
      <ConfirmRemoval
        verb={`Delete ${name}`}
        disabled={!uses || removing.isPending}
        onKeep={onClose}
        onRemove={remove}
      >
        Delete queries/{name}.sql?{" "}
        {uses?.is_built_in
          ? "The built-in query takes its place again."
          : users.length > 0 && `${uses?.summary} These would fail: ${users.join(", ")}.`}
      </ConfirmRemoval>
      <FailureNote failure={removing.error ?? error} />
    </div>
  );
}
