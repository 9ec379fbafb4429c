import type { ReactElement } from "react";
import { useAction, useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import type { Better, Rule } from "../api/types";
import { Button } from "../controls/Button";
import { Checkbox } from "../controls/Checkbox";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { inWords, NO_RULE, type RuleFields, toFields, toRule } from "./rules";

const AMOUNT = { type: "number", min: 0, step: "any", style: { width: 72 } };

type Written = { pattern: string; before: Rule; after: Rule };

/** The form is the name's stored rule with the user's edits on top, so saving changes only what was edited. */
export function RulesCard({ subject }: { subject: string }): ReactElement {
  const { data: rules, error } = useRead("rules", {});
  const saving = useAction("set_rule");
  const [pattern, setPattern] = useKept(`rules/${subject}/pattern`, subject);
  const [edits, setEdits] = useKept<Partial<RuleFields>>(`rules/${subject}/edits`, {});
  const [last, setLast] = useKept<Written | null>(`rules/${subject}/written`, null);
  const storedAs = (name: string): Rule | undefined => rules?.find(([own]) => own === name)?.[1];
  const stored = storedAs(pattern);
  const fields = { ...toFields(stored ?? NO_RULE), ...edits };
  const rule = toRule(fields);
  const bound = <Key extends keyof RuleFields>(key: Key) => ({
    value: fields[key],
    onChange: (value: RuleFields[Key]) => setEdits({ ...edits, [key]: value }),
  });
  const write = (name: string, after: Rule, then: Written | null): void => {
    const onSuccess = (): void => {
      setLast(then);
      if (name === pattern) setEdits({});
    };
    saving.mutate({ pattern: name, rule: after }, { onSuccess });
  };
  const replace = (name: string, after: Rule): void =>
    write(name, after, { pattern: name, before: storedAs(name) ?? NO_RULE, after });
  const isChange = inWords(rule) !== inWords(stored ?? NO_RULE) && inWords({ ...rule, metric: null }) !== "";
  return (
    <form
      className="card"
      aria-label="Rules"
      onSubmit={(event) => {
        event.preventDefault();
        replace(pattern, rule);
      }}
    >
      <div className="card-head">
        <h2>Rules</h2>
        <span className="muted clip grow">Kept in driftbook.toml. In a name, * is any text</span>
      </div>
      <div className="card-body">
        <div className="row">
          <Field label="Name" size={40} title={pattern} value={pattern} onChange={setPattern} />
          <Field label="Metric" size={8} placeholder="any" {...bound("metric")} />
        </div>
        <div className="row">
          <Field label="Finding from %" {...AMOUNT} {...bound("least")} />
          <Field label="Critical from %" {...AMOUNT} {...bound("critical")} />
          <Choice<Better | "">
            label="Direction"
            options={[
              ["", "Direction as in the file"],
              ["lower", "Lower is better"],
              ["higher", "Higher is better"],
            ]}
            {...bound("better")}
          />
          <Checkbox
            label="Mute"
            checked={fields.mute === true}
            onChange={(mute) => setEdits({ ...edits, mute: mute || (stored?.mute === false ? false : null) })}
          />
          <Button type="submit" disabled={!rules || !pattern || !isChange || saving.isPending}>
            Save the rule
          </Button>
        </div>
        {last && (
          <div className="row">
            <p className="grow muted" role="status">
              {inWords(last.after) ? "Saved" : "Removed"} the rule for {last.pattern}.
              {inWords(last.before) && ` It was: ${inWords(last.before)}.`}
            </p>
            <Button disabled={saving.isPending} onClick={() => write(last.pattern, last.before, null)}>
              Undo
            </Button>
          </div>
        )}
      </div>
      <FailureNote failure={saving.error ?? error} />
      {rules?.map(([name, own]) => (
        <div key={name} className="card-foot">
          <code className="clip">{name}</code>
          <span className="muted grow">{inWords(own)}</span>
          <Button
            aria-label={`Edit the rule for ${name}`}
            onClick={() => {
              setPattern(name);
              setEdits({});
            }}
          >
            Edit
          </Button>
          <Button aria-label={`Remove the rule for ${name}`} onClick={() => replace(name, NO_RULE)}>
            Remove
          </Button>
        </div>
      ))}
    </form>
  );
}
