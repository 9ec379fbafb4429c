import type { Better, Rule } from "../api/types";

/** Saving it removes a name's rule. */
export const NO_RULE: Rule = {
  metric: null,
  min_effect: null,
  critical_effect: null,
  better: null,
  mute: null,
};

/** A rule as its form holds it. */
export type RuleFields = {
  metric: string;
  least: string;
  critical: string;
  better: Better | "";
  mute: boolean | null;
};

export function toFields({ metric, min_effect, critical_effect, better, mute }: Rule): RuleFields {
  return {
    metric: metric ?? "",
    least: String(min_effect ?? ""),
    critical: String(critical_effect ?? ""),
    better: better ?? "",
    mute,
  };
}

export function toRule({ metric, least, critical, better, mute }: RuleFields): Rule {
  const percent = (text: string): number | null => (text === "" ? null : Number(text));
  return {
    metric: metric || null,
    min_effect: percent(least),
    critical_effect: percent(critical),
    better: better || null,
    mute,
  };
}

export function inWords({ metric, min_effect, critical_effect, better, mute }: Rule): string {
  const parts = [
    metric && `for ${metric}`,
    min_effect !== null && `a finding from ${min_effect}%`,
    critical_effect !== null && `critical from ${critical_effect}%`,
    better && `${better} is better`,
    mute !== null && (mute ? "muted" : "not muted"),
  ];
  return parts.filter(Boolean).join(", ");
}
