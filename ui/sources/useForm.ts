import type { Operation, Reply, Request } from "../api/client";
import { useKept } from "../api/kept";
import { dismiss, type Lasting, useLasting } from "../api/lasting";

type Bound = { value: string; onChange: (value: string) => void };

type Form<O extends Operation, Key extends string> = Lasting<Reply<O>> & {
  typed: Record<Key, string>;
  field: (key: Key) => Bound;
  send: (request: Request<O>, onSuccess?: (reply: Reply<O>) => void) => void;
  /** Empties it, as if it had not been used. */
  clear: () => void;
};

/** A form that is as it was left, with its texts and its outcome. An edit takes the outcome away. */
export function useForm<O extends Operation, Key extends string>(
  key: string,
  operation: O,
  initial: Record<Key, string>,
  tidy: (value: string) => string = (value) => value,
): Form<O, Key> {
  const [typed, setTyped] = useKept(`${key} texts`, initial);
  const action = useLasting<Reply<O>>(key);
  const edit = (texts: Record<Key, string>): void => {
    setTyped(texts);
    dismiss(key);
  };
  return {
    ...action,
    typed,
    field: (name) => ({ value: typed[name], onChange: (value) => edit({ ...typed, [name]: tidy(value) }) }),
    send: (request, onSuccess) =>
      action.start(async (step) => {
        const reply = await step(operation, request);
        onSuccess?.(reply);
        return reply;
      }),
    clear: () => edit(initial),
  };
}
