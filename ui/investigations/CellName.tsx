import { type ReactElement, useEffect, useRef, useState } from "react";

type Props = { name: string; onRename: (name: string) => Promise<unknown> };

/** A name counts once it is whole, since one on the way to it may be that of a view which other cells read. */
export function CellName({ name, onRename }: Props): ReactElement {
  const [typed, setTyped] = useState<string | null>(null);
  const commit = useRef(() => {});
  commit.current = (): void => {
    if (typed === null) return;
    commit.current = () => {};
    const forget = (): void => setTyped((now) => (now === typed ? null : now));
    if (typed === name) forget();
    else void onRename(typed).then(forget, forget);
  };
  useEffect(() => () => commit.current(), []);
  const shown = typed ?? name;
  return (
    <input
      className="cell-name"
      aria-label="Cell name"
      placeholder="unnamed"
      spellCheck={false}
      size={Math.max(shown.length, 8)}
      value={shown}
      onChange={({ target }) => setTyped(target.value.replace(/[\s`"/\\]/g, "_"))}
      onBlur={() => commit.current()}
      onKeyDown={({ key }) => key === "Enter" && commit.current()}
    />
  );
}
