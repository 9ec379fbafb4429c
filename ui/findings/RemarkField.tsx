import { type ReactElement, useEffect } from "react";
import { useShared } from "../api/shared";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { WebLink } from "../controls/WebLink";
import { dropRemark, type Remark, remarks, saveRemarks, setRemark } from "./remarks";

const HINTS = { note: "Why you decided so. It is kept under triage/", link: "To a ticket or a fix" };

type Props = Pick<Remark, "id" | "part"> & { stored: string };

/** Saves on Enter, and whenever the user goes elsewhere. */
export function RemarkField({ id, part, stored }: Props): ReactElement {
  const typed = useShared(remarks).find((own) => own.id === id && own.part === part);
  useEffect(() => {
    if (typed?.isSent && (stored === typed.text || stored !== typed.over)) dropRemark(typed);
    else if (typed && stored !== typed.over) setRemark({ ...typed, over: stored });
  }, [typed, stored]);
  // A field that is taken off the page loses the focus without an event.
  useEffect(() => () => void saveRemarks(), []);
  return (
    <dd>
      <div className="row">
        <Input
          label={`Triage ${part}`}
          placeholder={HINTS[part]}
          value={typed?.text ?? stored}
          onChange={(text) => setRemark({ id, part, text, over: stored })}
          onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
          onBlur={saveRemarks}
        />
        {part === "link" && stored && <WebLink url={stored}>Open</WebLink>}
      </div>
      <FailureNote failure={typed?.failure} />
    </dd>
  );
}
