import type { ReactElement } from "react";
import type { Cell } from "../api/types";
import { Choice } from "../controls/Choice";
import { Field } from "../controls/Field";
import { option, withOption } from "./cellOptions";

type Props = {
  cell: Cell;
  /** The word on the fence. */
  name: string;
  label: string;
  onChange: (cell: Cell) => void;
} & ({ placeholder: string; size: number } | { choices: [string, string][] });

export function OptionField({ cell, name, label, onChange, ...rest }: Props): ReactElement {
  const value = option(cell, name) ?? "";
  const shared = { label, value, onChange: (text: string) => onChange(withOption(cell, name, text)) };
  if (!("choices" in rest)) return <Field {...shared} {...rest} />;
  return <Choice {...shared} options={[...new Map([[value, value], ...rest.choices])].sort()} />;
}
