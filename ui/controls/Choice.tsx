import { ChevronDown } from "lucide-react";
import type { ReactElement } from "react";

type Props<T extends string> = {
  label: string;
  value: T;
  /** Each value, and the words for it. */
  options: [T, string][];
  onChange: (value: T) => void;
};

export function Choice<T extends string>({ label, value, options, onChange }: Props<T>): ReactElement {
  return (
    <span className="choice">
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as T)}>
        {options.map(([option, words]) => (
          <option key={option} value={option}>
            {words}
          </option>
        ))}
      </select>
      <ChevronDown size={12} aria-hidden />
    </span>
  );
}
