import "./queries.css";
import type { ReactElement } from "react";
import { useShared } from "../api/shared";
import { FailureNote } from "../controls/FailureNote";
import { UndoNote } from "../controls/UndoNote";
import { keepingFailure } from "./drafts";
import { Library } from "./Library";
import { nameOf, tabs } from "./opening";
import { QueryPane } from "./QueryPane";
import { TabStrip } from "./TabStrip";

export function QueriesPlace(): ReactElement {
  const { open, shown } = useShared(tabs);
  const failure = useShared(keepingFailure);
  const tab = open.find(({ id }) => id === shown);
  return (
    <>
      <Library selected={tab && nameOf(tab)} />
      <section className="pane query" aria-label="Query">
        <TabStrip />
        <FailureNote
          failure={failure && { ...failure, message: `Open queries are not kept: ${failure.message}` }}
        />
        <UndoNote name="queries" />
        {tab && <QueryPane key={tab.id} tab={tab} />}
      </section>
    </>
  );
}
