import type { ReactElement } from "react";

type Props = { label: string; title?: string; checked: boolean; onChange: (checked: boolean) => void };

export function Checkbox({ label, title, checked, onChange }: Props): ReactElement {
  return (
    <label className="field muted" title={title}>
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      {label}
    </label>
  );
}
