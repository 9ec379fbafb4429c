import { useKept } from "../api/kept";

type Bound = { value: string; onChange: (value: string) => void };

/** A form's texts, and what ties a `Field` to one of them. With `keptAs`, they outlive the form. */
export function useFields<Key extends string>(
  initial: Record<Key, string>,
  tidy: (value: string) => string = (value) => value,
  keptAs?: string,
): [Record<Key, string>, (key: Key) => Bound] {
  const [typed, setTyped] = useKept(keptAs, initial);
  return [
    typed,
    (key) => ({ value: typed[key], onChange: (value) => setTyped({ ...typed, [key]: tidy(value) }) }),
  ];
}
