import { X } from "lucide-react";
import { type ReactElement, useState } from "react";
import { pick } from "../api/client";
import type { RunInfo, Selection } from "../api/types";
import { Button, IconButton } from "../controls/Button";
import { Input } from "../controls/Input";
import { runsInWords } from "../data/runs";
import { pickedRuns } from "./sides";

type Props = {
  label: string;
  value: Selection;
  runs: RunInfo[];
  /** The id of a list of names to suggest. */
  suggestions: string;
  onChange: (value: Selection) => void;
};

/** One side: a name, a file, a folder, or the runs that were picked in the table. */
export function SideField({ label, value, runs, suggestions, onChange }: Props): ReactElement {
  const [hasSeveral, setHasSeveral] = useState(false);
  const ids = new Set(pickedRuns(value));
  const picked = runs.filter(({ run_id }) => ids.has(run_id));
  const browse = async (folders: boolean): Promise<void> => {
    const [path, ...others] = await pick(folders);
    setHasSeveral(others.length > 0);
    if (path !== undefined && others.length === 0) onChange(path);
  };
  return (
    <>
      <span className="muted">{label}</span>
      <div className="side">
        {picked.length > 0 ? (
          <span className="input picked grow">
            <span className="clip grow" title={runsInWords(picked)}>
              {runsInWords(picked)}
            </span>
            <IconButton icon={X} label={`Clear ${label}`} onClick={() => onChange("")} />
          </span>
        ) : (
          <Input
            className="grow"
            label={label}
            list={suggestions}
            placeholder="A label, a commit, main~3 or a path"
            value={typeof value === "string" ? value : ""}
            onChange={onChange}
          />
        )}
        <Button aria-label={`File as ${label}`} onClick={() => void browse(false)}>
          File…
        </Button>
        <Button aria-label={`Folder as ${label}`} onClick={() => void browse(true)}>
          Folder…
        </Button>
      </div>
      {hasSeveral && (
        <p className="worse" role="alert">
          A side is one file or one folder. To pool several files, pick their folder.
        </p>
      )}
    </>
  );
}
