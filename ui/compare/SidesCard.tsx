import { type ReactElement, type ReactNode, useId } from "react";
import { useShared } from "../api/shared";
import type { RunInfo } from "../api/types";
import { Button } from "../controls/Button";
import { Checkbox } from "../controls/Checkbox";
import { Field } from "../controls/Field";
import { Input } from "../controls/Input";
import { capitalised, shortCommit } from "../controls/words";
import { SideField } from "./SideField";
import { type Form, form, type SideName, showsRuns } from "./sides";

const MAX_SUGGESTED = 200;

function Suggestions({ id, names }: { id: string; names: (string | null)[] }): ReactElement {
  return (
    <datalist id={id}>
      {[...new Set(names)].slice(0, MAX_SUGGESTED).map((name) => name && <option key={name} value={name} />)}
    </datalist>
  );
}

type Props = {
  typed: Form;
  runs: RunInfo[];
  isHistory: boolean;
  canCompare: boolean;
  onCompare: () => void;
  /** The progress or the failure. */
  children: ReactNode;
};

export function SidesCard({ typed, runs, isHistory, canCompare, onCompare, children }: Props): ReactElement {
  const [names, branches] = [useId(), useId()];
  const isPicking = useShared(showsRuns);
  const edit = (change: Partial<Form>): void => form.set({ ...form.get(), ...change });
  const side = (name: SideName): ReactElement => (
    <SideField
      label={capitalised(name)}
      value={typed[name]}
      runs={runs}
      suggestions={names}
      onChange={(value) => edit({ [name]: value })}
    />
  );
  return (
    <form
      className="card"
      aria-label="Sides"
      onSubmit={(event) => {
        event.preventDefault();
        onCompare();
      }}
    >
      <div className="card-body sides">
        {isHistory ? (
          <>
            <span className="muted">Branch</span>
            <div className="side">
              <Input
                className="grow"
                label="Branch"
                list={branches}
                placeholder="Its stored runs are the history"
                value={typed.branch}
                onChange={(branch) => edit({ branch })}
              />
              <Field
                label="Tags"
                size={16}
                placeholder="optional"
                value={typed.tags}
                onChange={(tags) => edit({ tags })}
              />
            </div>
          </>
        ) : (
          side("base")
        )}
        {side("new")}
      </div>
      <Suggestions
        id={names}
        names={[
          ...runs.map((run) => run.label),
          ...runs.map((run) => run.commit_sha && shortCommit(run.commit_sha)),
        ]}
      />
      <Suggestions id={branches} names={runs.map((run) => run.branch)} />
      <div className="card-foot">
        {runs.length > 0 && (
          <Button aria-expanded={isPicking} onClick={() => showsRuns.set(!isPicking)}>
            {isPicking ? "Hide the runs" : "Pick runs"}
          </Button>
        )}
        {!isHistory && <Button onClick={() => edit({ base: typed.new, new: typed.base })}>Swap</Button>}
        <Checkbox
          label="Shares alone"
          title="For profiles of runs that did different amounts of work"
          checked={typed.by_share}
          onChange={(by_share) => edit({ by_share })}
        />
        <span className="grow" />
        <Button primary type="submit" disabled={!canCompare}>
          Compare
        </Button>
      </div>
      {children}
    </form>
  );
}
