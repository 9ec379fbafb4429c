import type { ReactElement } from "react";
import { Input, type InputProps } from "./Input";

export function Field(props: InputProps): ReactElement {
  return (
    <label className="field">
      <span className="muted">{props.label}</span>
      <Input {...props} />
    </label>
  );
}
