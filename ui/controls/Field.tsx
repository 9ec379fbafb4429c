import type { InputHTMLAttributes, ReactElement } from "react";

type Props = Omit<InputHTMLAttributes<HTMLInputElement>, "onChange"> & {
  label: string;
  onChange: (value: string) => void;
};

export function Field({ label, onChange, ...rest }: Props): ReactElement {
  return (
    <label className="field">
      <span className="muted">{label}</span>
      <input
        className="input"
        aria-label={label}
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
    </label>
  );
}
