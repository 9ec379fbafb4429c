// What can be done with a query's file: the buttons in its bar, and the panel that each opens.
import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import { dismiss, useLasting } from "../api/lasting";
import type { Ask } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Menu } from "../controls/Menu";
import { DeleteQuery, RenameQuery } from "./ChangeQuery";
import { EditBar } from "./EditBar";
import { editTab, keyOf, type Tab } from "./opening";
import { SaveAs } from "./SaveAs";

type Panel = "save as" | "rename" | "delete" | null;

function usePanel(tab: Tab): [Panel, (panel: Panel) => void] {
  return useKept<Panel>(`${keyOf(tab)} panel`, null);
}

export function FileActions({ tab }: { tab: Tab }): ReactElement {
  const [panel, setPanel] = usePanel(tab);
  const opening = useLasting(`${keyOf(tab)} opening`);
  const library = useRead("queries", {}).data;
  const saveAs = <Button onClick={() => setPanel("save as")}>Save as query</Button>;
  if (tab.question.kind === "text") return saveAs;
  const { name } = tab.question;
  const entry = library?.find((own) => own.name === name);
  const edit = (): void =>
    opening.start(async (step) => {
      const edits = await step("query_file", { name });
      setPanel(null);
      dismiss(`${keyOf(tab)} saving`);
      editTab(tab.id, { question: { kind: "text", sql: edits.text }, edits });
    });
  return (
    <>
      <Button onClick={edit}>Edit</Button>
      {entry?.built_in === false ? (
        <Menu key={panel} label="File">
          {saveAs}
          <Button onClick={() => setPanel("rename")}>Rename…</Button>
          <Button onClick={() => setPanel("delete")}>
            {entry.replaces_built_in ? "Go back to the built-in…" : "Delete…"}
          </Button>
        </Menu>
      ) : (
        saveAs
      )}
    </>
  );
}

export function FilePanel({ tab, ask }: { tab: Tab; ask: Ask }): ReactElement {
  const [panel, setPanel] = usePanel(tab);
  const { error } = useLasting(`${keyOf(tab)} opening`);
  const { question, edits } = tab;
  const own = { tab, onClose: () => setPanel(null) };
  return (
    <>
      <FailureNote failure={error} />
      {panel === "save as" && <SaveAs {...own} ask={ask} />}
      {panel === "rename" && question.kind === "saved" && <RenameQuery {...own} name={question.name} />}
      {panel === "delete" && question.kind === "saved" && <DeleteQuery {...own} name={question.name} />}
      {panel === null && edits && question.kind === "text" && (
        <EditBar tab={tab} file={edits} text={question.sql} />
      )}
    </>
  );
}
