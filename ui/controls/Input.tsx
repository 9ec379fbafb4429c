import type { InputHTMLAttributes, ReactElement } from "react";

export type InputProps = Omit<InputHTMLAttributes<HTMLInputElement>, "onChange"> & {
  label: string;
  onChange: (value: string) => void;
};

/** Its label is for screen readers. A `Field` shows it as well. */
export function Input({ label, onChange, className, ...rest }: InputProps): ReactElement {
  return (
    <input
      className={className ? `input ${className}` : "input"}
      aria-label={label}
      spellCheck={false}
      onChange={({ target }) => onChange(target.value)}
      {...rest}
    />
  );
}
