import { useState } from "react";

type Bound = { value: string; onChange: (value: string) => void };

/** A form's texts, and what ties a `Field` to one of them. */
export function useFields<Key extends string>(
  initial: Record<Key, string>,
  tidy: (value: string) => string = (value) => value,
): [Record<Key, string>, (key: Key) => Bound] {
  const [typed, setTyped] = useState(initial);
  return [
    typed,
    (key) => ({ value: typed[key], onChange: (value) => setTyped({ ...typed, [key]: tidy(value) }) }),
  ];
}
