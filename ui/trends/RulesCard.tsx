import { type ReactElement, useState } from "react";
import { useAction, useRead } from "../api/hooks";
import type { Better, Rule } from "../api/types";
import { Button } from "../controls/Button";
import { Checkbox } from "../controls/Checkbox";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { useFields } from "../controls/useFields";

const NO_RULE: Rule = { metric: null, min_effect: null, critical_effect: null, better: null, mute: null };

function inWords({ metric, min_effect, critical_effect, better, mute }: Rule): string {
  const parts = [
    metric && `for ${metric}`,
    min_effect !== null && `a finding from ${min_effect}%`,
    critical_effect !== null && `critical from ${critical_effect}%`,
    better && `${better} is better`,
    mute !== null && (mute ? "muted" : "not muted"),
  ];
  return parts.filter(Boolean).join(", ");
}

export function RulesCard({ subject }: { subject: string }): ReactElement {
  const { data: rules = [], error } = useRead("rules", {});
  const saving = useAction("set_rule");
  const [typed, field] = useFields({ pattern: subject, metric: "", least: "", critical: "" });
  const [better, setBetter] = useState<Better | "">("");
  const [mute, setMute] = useState(false);
  const percent = (text: string): number | null => (text === "" ? null : Number(text));
  const rule: Rule = {
    metric: typed.metric || null,
    min_effect: percent(typed.least),
    critical_effect: percent(typed.critical),
    better: better || null,
    mute: mute || null,
  };
  const amount = { type: "number", min: 0, step: "any", style: { width: 72 } };
  return (
    <form
      className="card"
      aria-label="Rules"
      onSubmit={(event) => {
        event.preventDefault();
        saving.mutate({ pattern: typed.pattern, rule });
      }}
    >
      <div className="card-head">
        <h2>Rules</h2>
        <span className="muted clip grow">Kept in driftbook.toml. In a name, * is any text</span>
      </div>
      <div className="card-body">
        <div className="row">
          <Field label="Name" size={34} {...field("pattern")} />
          <Field label="Metric" size={8} placeholder="any" {...field("metric")} />
        </div>
        <div className="row">
          <Field label="Finding from %" {...amount} {...field("least")} />
          <Field label="Critical from %" {...amount} {...field("critical")} />
          <Choice
            label="Direction"
            value={better}
            options={[
              ["", "Direction as in the file"],
              ["lower", "Lower is better"],
              ["higher", "Higher is better"],
            ]}
            onChange={setBetter}
          />
          <Checkbox label="Mute" checked={mute} onChange={setMute} />
          <Button type="submit" disabled={!typed.pattern || inWords({ ...rule, metric: null }) === ""}>
            Save the rule
          </Button>
        </div>
      </div>
      <FailureNote failure={saving.error ?? error} />
      {rules.map(([pattern, own]) => (
        <div key={pattern} className="card-foot">
          <code>{pattern}</code>
          <span className="muted grow">{inWords(own)}</span>
          <Button onClick={() => saving.mutate({ pattern, rule: NO_RULE })}>Remove</Button>
        </div>
      ))}
    </form>
  );
}
