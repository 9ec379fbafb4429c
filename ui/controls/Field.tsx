import type { ReactElement } from "react";
import { Input, type InputProps } from "./Input";

export function Field(props: InputProps): ReactElement {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: Input is the control
    <label className="field">
      <span className="muted">{props.label}</span>
      <Input {...props} />
    </label>
  );
}
