import type { ReactElement } from "react";
import type { ZStackRequest } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { go } from "../shell/route";
import { useForm } from "./useForm";

const ASKS = {
  check: { words: "Check for regressions", fields: ["Baseline", "Compare"] },
  baseline: { words: "A baseline's functions", fields: ["Baseline"] },
  top: { words: "A session's top functions", fields: ["Session"] },
  trend: { words: "A function's trend", fields: ["Function", "Type"] },
};
type Kind = ZStackRequest["kind"];

export function ZStackForm({ source }: { source: string }): ReactElement {
  const fetching = useForm<"fetch_zstack", string>(`source ${source} fetch`, "fetch_zstack", {
    kind: "check",
    Type: "cpu",
  });
  const { typed, field } = fetching;
  const kind = typed.kind as Kind;
  const [first = "", second = ""] = ASKS[kind].fields.map((name) => typed[name]?.trim());
  const requests: Record<Kind, ZStackRequest> = {
    check: { kind: "check", baseline: first, compare: second },
    baseline: { kind: "baseline", id: first },
    top: { kind: "top", session: first },
    trend: { kind: "trend", function: first, profile_type: second },
  };
  const isReady = ASKS[kind].fields.every((name) => typed[name]?.trim());
  const worst = fetching.data?.findings[0];
  return (
    <div className="card-body">
      <div className="row">
        <Choice
          label="What to fetch"
          value={kind}
          options={Object.entries(ASKS).map(([own, { words }]) => [own as Kind, words])}
          onChange={field("kind").onChange}
        />
        {ASKS[kind].fields.map((name) => (
          <Field
            key={name}
            label={name}
            size={16}
            value={typed[name] ?? ""}
            onChange={field(name).onChange}
          />
        ))}
        <Button
          primary
          disabled={!isReady || fetching.isPending}
          onClick={() => fetching.send({ source, request: requests[kind] })}
        >
          Ask ZStack
        </Button>
      </div>
      <FailureNote failure={fetching.error} />
      {fetching.data && (
        <div className="row">
          <p role="status">{fetching.data.summary}</p>
          {worst && <Button onClick={() => go({ place: "findings", item: worst.id })}>Show</Button>}
        </div>
      )}
    </div>
  );
}
