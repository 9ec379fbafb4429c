import type { ReactElement } from "react";
import { useAction } from "../api/hooks";
import { Shared, useShared } from "../api/shared";
import type { Cell, HeatMapOf, SuiteEntry } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { tagged } from "../controls/words";
import { HEAT_MAP_OPTION } from "../investigations/cellOptions";
import { go } from "../shell/route";
import { HeatMapCard } from "./HeatMapCard";
import { SuiteChoice } from "./SuiteChoice";

const chosen = new Shared<Pick<HeatMapOf, "place" | "metric">>({ place: {} });

/** The heat map of the suite that was picked last, or else of the first. */
export function SuitePane({ suites, search }: { suites: SuiteEntry[]; search: string }): ReactElement {
  const wanted = useShared(chosen);
  const picked = suites.find(({ place }) => JSON.stringify(place) === JSON.stringify(wanted.place));
  const place = (picked ?? suites[0])?.place ?? {};
  const metric = picked && wanted.metric;
  const create = useAction("add_investigation", ({ name }) => go({ place: "investigations", item: name }));
  const cell: Cell = {
    kind: "trend",
    of: { signal: "benchmark", subject: "", metric: metric ?? null, place },
    options: [HEAT_MAP_OPTION],
  };
  return (
    <section className="pane" aria-label="Suite">
      <div className="toolbar">
        <span className="muted clip grow">trends / {tagged(place) || "the whole suite"}</span>
        <Button
          disabled={create.isPending}
          onClick={() =>
            create.mutate({ investigation: { title: "The whole suite", parameters: [], cells: [cell] } })
          }
        >
          Investigate
        </Button>
      </div>
      <div className="scroll">
        <div className="page">
          <FailureNote failure={create.error} />
          <HeatMapCard
            key={JSON.stringify(place)}
            keptAs={`trends/${JSON.stringify(place)}`}
            of={{ place, metric, search }}
            onMetric={(metric) => chosen.set({ place, metric })}
          >
            <SuiteChoice suites={suites} place={place} onChange={(place) => chosen.set({ place })} />
          </HeatMapCard>
        </div>
      </div>
    </section>
  );
}
