import type { ReactElement } from "react";
import type { SuiteEntry } from "../api/types";
import { Choice } from "../controls/Choice";
import { count, tagged } from "../controls/words";

const MAX_LISTED = 200;

type Place = SuiteEntry["place"];
type Props = { suites: SuiteEntry[]; place: Place; onChange: (place: Place) => void };

/** Nothing, where there is only one suite and `place` names it. */
export function SuiteChoice({ suites, place, onChange }: Props): ReactElement | null {
  const fitting = suites.filter((suite) =>
    Object.entries(place).every(([key, value]) => suite.place[key] === value),
  );
  const exact = fitting.find((suite) => Object.keys(suite.place).length === Object.keys(place).length);
  const own = exact ?? (fitting.length === 1 ? fitting[0] : undefined);
  if (suites.length === (own ? 1 : 0)) return null;
  const options = suites
    .filter((suite, index) => index < MAX_LISTED || suite === own)
    .map(({ place, variant, runs }): [string, string] => [
      JSON.stringify(place),
      `${tagged(variant) || "no tags"} (${count(runs, "run")})`,
    ]);
  return (
    <Choice
      label="Suite"
      value={own ? JSON.stringify(own.place) : ""}
      options={own ? options : [["", "Pick a suite"], ...options]}
      onChange={(picked) => picked && onChange(JSON.parse(picked) as Place)}
    />
  );
}
