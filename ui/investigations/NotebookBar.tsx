import { type ReactElement, useState } from "react";
import { call } from "../api/client";
import { useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { CopyButton } from "../controls/CopyButton";
import { ExportButton } from "../controls/ExportButton";
import { Field } from "../controls/Field";
import { Menu } from "../controls/Menu";
import { KeepReady } from "../sync/KeepReady";
import type { Draft } from "./draft";
import { saved } from "./drafts";
import { exporting, remove, rename, showAfter } from "./files";

type Props = { name: string; draft: Draft; onRunAll: () => void };

export function NotebookBar({ name, draft, onRunAll }: Props): ReactElement {
  const { isDirty, failure, undoable, redoable } = useShared(draft.state);
  const [newName, setNewName] = useState<string | null>(null);
  const [toUndo, toRedo] = [undoable.at(-1)?.verb, redoable.at(-1)?.verb];
  const duplicate = (): Promise<{ name: string }> =>
    saved(draft).then(() => call("copy_investigation", { name }));

  if (newName !== null) {
    return (
      <form
        className="toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          if (newName === name) setNewName(null);
          else void showAfter(() => rename(name, draft, newName));
        }}
      >
        <Field label="File name" autoFocus size={32} value={newName} onChange={setNewName} />
        <Button primary type="submit">
          Rename it
        </Button>
        <Button onClick={() => setNewName(null)}>Cancel</Button>
      </form>
    );
  }
  return (
    <div className="toolbar">
      <span className="muted clip grow" title={`investigations/${name}.md`}>
        {name}.md · <span role="status">{failure ? "not saved" : isDirty ? "saving…" : "saved"}</span>
      </span>
      {toUndo && <Button onClick={() => draft.undo()}>Undo {toUndo}</Button>}
      {toRedo && <Button onClick={() => draft.redo()}>Redo</Button>}
      <Button onClick={onRunAll}>Run all</Button>
      <ExportButton {...exporting(name, draft, "md")}>Export Markdown</ExportButton>
      <Menu label="More">
        <CopyButton text={() => call("cell_markdown", { name, investigation: draft.shown, index: null })}>
          Copy for a comment
        </CopyButton>
        <ExportButton {...exporting(name, draft, "html")}>Export HTML</ExportButton>
        <ExportButton {...exporting(name, draft, "driftbook")}>Pack with its results</ExportButton>
        <KeepReady request={{ kind: "investigation", name, parameters: [] }} />
        <Button onClick={() => setNewName(name)}>Rename…</Button>
        <Button onClick={() => void showAfter(duplicate)}>Duplicate</Button>
        <Button onClick={() => void showAfter(() => remove(name, draft))}>Delete</Button>
      </Menu>
    </div>
  );
}
