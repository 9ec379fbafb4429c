import type { ReactElement } from "react";
import { useAction, useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import type { TrendOf } from "../api/types";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { ListItem } from "../controls/ListItem";
import { useSettled } from "../controls/settled";
import { tagged } from "../controls/words";
import { forgetItem, go } from "../shell/route";
import { RulesCard } from "./RulesCard";
import { keyOf, LISTED, SeriesList, selector } from "./SeriesList";
import { SuitePane } from "./SuitePane";
import { TrendView } from "./TrendView";

/** `item` is a series, as `keyOf` writes it. */
export function TrendsPlace({ item }: { item?: string }): ReactElement {
  const [typed, setTyped] = useKept("trends/search", "");
  const [search] = useSettled(typed);
  const { data: page, error, isPlaceholderData } = useRead("first_series", { search, most: LISTED });
  const entries = page?.entries;
  const { data: suites, isPending } = useRead("suites", {});
  const create = useAction("add_investigation", ({ name }) => go({ place: "investigations", item: name }));
  if (entries?.length === 0 && typed === "" && !isPlaceholderData && search === "") {
    const toData = (
      <Button primary onClick={() => go({ place: "data", item: "runs" })}>
        Import results
      </Button>
    );
    return (
      <Empty title="No history yet" actions={toData}>
        Each benchmark and test that you import or fetch has its chart here.
      </Empty>
    );
  }
  const fitsOnlyTests = entries?.length && entries.every(({ signal }) => signal === "test");
  const showsSuite = item === undefined && !fitsOnlyTests && Boolean(suites?.length);
  const first = showsSuite || isPending ? undefined : entries?.[0];
  // What a link names is shown whether or not the search lists it.
  const of = item === undefined ? first && selector(first) : (JSON.parse(item) as TrendOf);
  const title = of && (entries?.find((own) => keyOf(own) === keyOf(of))?.title ?? of.subject);
  return (
    <>
      <section className="pane list" aria-label="Series">
        <div className="toolbar">
          <Input
            className="grow"
            label="Find a series"
            placeholder="Find a benchmark or test"
            value={typed}
            onChange={(text) => {
              setTyped(text);
              forgetItem("trends");
            }}
          />
        </div>
        <div className="scroll">
          <FailureNote failure={error} />
          {suites && suites.length > 0 && !fitsOnlyTests && (
            <ListItem
              name="The whole suite"
              detail="Heat map of its benchmarks"
              isSelected={showsSuite}
              onSelect={() => forgetItem("trends")}
            />
          )}
          <SeriesList
            page={page}
            selected={of && keyOf(of)}
            onPick={(own) => go({ place: "trends", item: keyOf(own) })}
          />
        </div>
      </section>
      {showsSuite ? (
        <SuitePane suites={suites ?? []} search={search} />
      ) : of && title ? (
        <section key={keyOf(of)} className="pane" aria-label="Trend">
          <div className="toolbar">
            <span className="muted clip grow">trends / {of.subject}</span>
            <Button
              disabled={create.isPending}
              onClick={() =>
                create.mutate({
                  investigation: {
                    title,
                    parameters: [],
                    cells: [{ kind: "trend", of, options: [] }],
                  },
                })
              }
            >
              Investigate
            </Button>
          </div>
          <div className="scroll">
            <div className="page">
              <FailureNote failure={create.error} />
              <div className="card">
                <div className="card-head wrapping">
                  <h2 className="whole">{title}</h2>
                  <span className="muted clip grow">
                    {[of.metric, tagged(of.place)].filter(Boolean).join(" · ")}
                  </span>
                </div>
                <TrendView of={of} keptAs={`trends/${keyOf(of)}`} />
              </div>
              <RulesCard subject={of.subject} />
            </div>
          </div>
        </section>
      ) : (
        entries?.length === 0 && <p className="empty muted">No benchmark or test has these words.</p>
      )}
    </>
  );
}
