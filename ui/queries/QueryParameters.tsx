import type { ReactElement } from "react";
import { useKept } from "../api/kept";
import type { Parameter } from "../api/types";
import { keyOf, setParameter, type Tab } from "./opening";
import { ParameterForm } from "./ParameterForm";

const MAX_UNFOLDED = 6;

/** A long form folds the filters that are empty unless they are given. Its summary names those that are. */
export function QueryParameters({ tab, parameters }: { tab: Tab; parameters: Parameter[] }): ReactElement {
  const [isOpen, setOpen] = useKept(`${keyOf(tab)} shows filters`, false);
  const folded = parameters.length > MAX_UNFOLDED ? parameters.filter((own) => own.default === "") : [];
  const inUse = tab.parameters.filter(
    ([name, value]) => value !== "" && folded.some((own) => own.name === name),
  );
  const form = (own: Parameter[]): ReactElement => (
    <ParameterForm
      parameters={own}
      given={tab.parameters}
      onChange={(name, value) => setParameter(tab, name, value)}
    />
  );
  return (
    <>
      {form(parameters.filter((own) => !folded.includes(own)))}
      {folded.length > 0 && (
        <details
          className="more-parameters"
          open={isOpen}
          onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
        >
          <summary>
            More filters{" "}
            <span className="muted">
              {inUse.length > 0
                ? inUse.map((pair) => pair.join("=")).join(", ")
                : folded.map(({ name }) => name).join(", ")}
            </span>
          </summary>
          {form(folded)}
        </details>
      )}
    </>
  );
}
