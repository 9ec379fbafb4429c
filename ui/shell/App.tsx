import "./shell.css";
import { getCurrentWindow } from "@tauri-apps/api/window";
import { type ReactElement, useEffect, useState } from "react";
import { cancelAll } from "../api/client";
import { useRead, useStatus } from "../api/hooks";
import { useShared } from "../api/shared";
import { ComparePlace } from "../compare/ComparePlace";
import { FailureNote } from "../controls/FailureNote";
import { useKeys } from "../controls/keys";
import { DataPlace } from "../data/DataPlace";
import { details, detailsInWords, useDroppedFiles } from "../data/importing";
import { StoreTrouble } from "../data/StoreTrouble";
import { FindingsPlace } from "../findings/FindingsPlace";
import { saveRemarks } from "../findings/remarks";
import { keepAllDrafts } from "../investigations/drafts";
import { InvestigationsPlace } from "../investigations/InvestigationsPlace";
import { QueriesPlace } from "../queries/QueriesPlace";
import { SourcesPlace } from "../sources/SourcesPlace";
import { NewEvents } from "../sync/NewEvents";
import { SyncPlace } from "../sync/SyncPlace";
import { useAutoSync } from "../sync/syncing";
import { TestsPlace } from "../tests/TestsPlace";
import { TrendsPlace } from "../trends/TrendsPlace";
import { agreesToLeave, Leaving } from "./Leaving";
import { Palette } from "./Palette";
import { go, PLACES, route } from "./route";
import { Sidebar } from "./Sidebar";
import { StatusBar } from "./StatusBar";

const VIEWS = {
  findings: FindingsPlace,
  trends: TrendsPlace,
  tests: TestsPlace,
  compare: ComparePlace,
  investigations: InvestigationsPlace,
  queries: QueriesPlace,
  data: DataPlace,
  sources: SourcesPlace,
  sync: SyncPlace,
};

const NEED_THE_STORE = ["findings", "trends", "tests", "compare", "data"];

export function App(): ReactElement {
  const { place, item } = useShared(route);
  const { error } = useStatus();
  const storeFailure = useRead("inbox", {}).error;
  const [isSearching, setSearching] = useState(false);
  const isDragging = useDroppedFiles();
  useAutoSync();

  useKeys((event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    const numbered = PLACES[Number(event.key) - 1];
    if (event.key === "k") setSearching((was) => !was);
    else if (numbered) go({ place: numbered });
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    const listening = getCurrentWindow().onCloseRequested(async (event) => {
      await saveRemarks();
      const unsaved = await keepAllDrafts();
      if (unsaved === undefined && (await agreesToLeave())) return cancelAll();
      event.preventDefault();
      if (unsaved !== undefined) go({ place: "investigations", item: unsaved });
    });
    return () => void listening.then((stop) => stop());
  }, []);

  const View = VIEWS[place];
  return (
    <div className="app">
      <Sidebar />
      <main>
        {error ? (
          <div className="empty">
            <h2>The workspace cannot be opened</h2>
            <FailureNote failure={error} />
          </div>
        ) : storeFailure?.kind === "other" && NEED_THE_STORE.includes(place) ? (
          <StoreTrouble failure={storeFailure} />
        ) : (
          <View item={item} />
        )}
      </main>
      <StatusBar onSearch={() => setSearching(true)} />
      <NewEvents />
      <Leaving />
      {isSearching && <Palette onClose={() => setSearching(false)} />}
      {isDragging && <div className="drop-target">Drop to import {detailsInWords(details.get())}</div>}
    </div>
  );
}
