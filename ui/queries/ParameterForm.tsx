import "./queries.css";
import type { ReactElement } from "react";
import type { Ask, Parameter } from "../api/types";
import { Choice } from "../controls/Choice";
import { Input } from "../controls/Input";
import { DayInput } from "./DayInput";

type Props = {
  parameters: Parameter[];
  given: Ask["parameters"];
  onChange: (name: string, value: string) => void;
};

export function ParameterForm({ parameters, given, onChange }: Props): ReactElement | null {
  if (parameters.length === 0) return null;
  return (
    <div className="parameters">
      {parameters.map(({ name, kind, is_list, choices, label, default: usual }) => {
        const values = given.filter(([own]) => own.split(":")[0] === name).map(([, value]) => value);
        const value = values.length > 0 ? values.join(",") : (usual ?? "");
        const options = kind === "bool" ? ["true", "false"] : choices;
        const hint = is_list
          ? `${options.join(", ") || "values"}, with commas`
          : kind === "date"
            ? "2026-05-18 or -7d"
            : kind;
        const isWide = kind === "string" && (usual === null || name === "job" || name === "test");
        const Control = kind === "date" && !is_list ? DayInput : Input;
        return (
          <div key={name} className={isWide ? "wide" : undefined}>
            <span className="muted">
              {label} <code>@{name}</code>
            </span>
            {options.length > 0 && !is_list ? (
              <Choice
                label={name}
                value={value}
                options={[...new Set([value, ...options])].sort().map((option) => [option, option])}
                onChange={(next) => onChange(name, next)}
              />
            ) : (
              <Control
                label={name}
                placeholder={usual === null ? "required" : usual === "" ? "" : hint}
                value={value}
                onChange={(next) => onChange(name, next)}
              />
            )}
          </div>
        );
      })}
    </div>
  );
}
