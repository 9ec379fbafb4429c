import { X } from "lucide-react";
import { type ReactElement, useEffect, useRef, useState } from "react";
import type { Parameter, ValueType } from "../api/types";
import { Button, IconButton } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { Field } from "../controls/Field";
import { ParameterForm } from "../queries/ParameterForm";

const TYPES: [ValueType, string][] = [
  ["string", "Text"],
  ["int", "Whole number"],
  ["float", "Number"],
  ["date", "Date"],
  ["bool", "True or false"],
];

type Props = { parameters: Parameter[]; isEditing: boolean; onChange: (parameters: Parameter[]) => void };

/** A value is kept in the file, so whoever opens it sees the same. */
export function Parameters({ parameters, isEditing, onChange }: Props): ReactElement {
  const [name, setName] = useState("");
  const [kind, setKind] = useState<ValueType>("string");
  const set = (name: string, value: string): void =>
    onChange(
      parameters.map((own) =>
        own.name === name ? { ...own, default: value === "" && own.kind !== "string" ? null : value } : own,
      ),
    );
  const isFree =
    /^[a-z_]\w*$/i.test(name) && parameters.every((own) => own.name.toLowerCase() !== name.toLowerCase());
  const lacking = parameters.filter((own) => own.default === null);
  const prompt = useRef<HTMLParagraphElement>(null);
  useEffect(
    () => prompt.current?.parentElement?.querySelector<HTMLElement>("[placeholder=required]")?.focus(),
    [],
  );
  return (
    <>
      <ParameterForm parameters={parameters} given={[]} onChange={set} />
      {lacking.length > 0 && (
        <p ref={prompt} className="caution">
          Fill in {lacking.map(({ name }) => `@${name}`).join(" and ")} to run the cells.
        </p>
      )}
      {isEditing && (
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault();
            onChange([...parameters, { name, kind, is_list: false, choices: [], default: null, label: "" }]);
            setName("");
          }}
        >
          <Field
            label="New parameter"
            placeholder="name"
            size={12}
            value={name}
            onChange={(text) => setName(text.replace(/\W/g, ""))}
          />
          <Choice label="Type" value={kind} options={TYPES} onChange={setKind} />
          <Button type="submit" disabled={!isFree}>
            Add it
          </Button>
          {parameters.map((own) => (
            <span key={own.name} className="field">
              <code>@{own.name}</code>
              <IconButton
                icon={X}
                label={`Remove ${own.name}`}
                onClick={() => onChange(parameters.filter((other) => other !== own))}
              />
            </span>
          ))}
        </form>
      )}
    </>
  );
}
