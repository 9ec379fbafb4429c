import { type ReactElement, type RefObject, useEffect, useLayoutEffect, useRef, useState } from "react";
import Markdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { openLink } from "../api/client";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { changedRange } from "../sql/changedRange";
import { rest } from "./arranging";
import type { CellProps } from "./cellProps";
import { type Planned, useFilledProse } from "./running";

const components: Components = {
  a: ({ href = "", children }) => (
    <a
      href={href}
      title={href}
      onClick={(event) => {
        event.preventDefault();
        if (/^https?:/i.test(href)) void openLink(href);
      }}
    >
      {children}
    </a>
  ),
  // The page loads nothing from outside.
  img: ({ alt }) => <span className="muted">[image: {alt}]</span>,
};

/** Closing the editor moves what is below it, which must not slip from under a click that has begun. */
function afterClick(act: () => void): void {
  if (document.querySelector(":active"))
    window.addEventListener("pointerup", () => setTimeout(act), { once: true });
  else act();
}

/** A text area that is given new text would put its caret at the end. */
function useSteadyCaret(area: RefObject<HTMLTextAreaElement | null>, text: string): void {
  const { value = text, selectionStart = 0, selectionEnd = 0 } = area.current ?? {};
  useLayoutEffect(() => {
    if (value === text) return;
    const { from, to, insert } = changedRange(value, text);
    const moved = (at: number): number =>
      at <= from ? at : at >= to ? at + text.length - value.length : Math.min(at, from + insert.length);
    area.current?.setSelectionRange(moved(selectionStart), moved(selectionEnd));
  });
}

type Props = Omit<CellProps<"prose">, "resolved"> & { planned: Planned | undefined };

export function ProseCell({ cell, planned, onChange, onDone }: Props): ReactElement {
  const [isEditing, setEditing] = useState(false);
  const area = useRef<HTMLTextAreaElement>(null);
  useSteadyCaret(area, cell.text);
  const { text = cell.text, failures = [] } = useFilledProse(planned, isEditing ? "" : cell.text);
  // A cell that waits for a click or for a parameter says so itself.
  const isWaiting = planned?.investigation.parameters.some((own) => own.default === null);
  const mistake = failures.find(({ kind }) => !isWaiting && kind !== "approval" && kind !== "unreachable");
  useEffect(() => {
    if (isEditing) area.current?.focus();
  }, [isEditing]);

  if (isEditing || cell.text.trim() === "") {
    return (
      <div className="prose-editor" data-text={`${cell.text} `}>
        <textarea
          ref={area}
          aria-label="Prose"
          placeholder="Write in Markdown. {{ cell.column }} is a value"
          value={cell.text}
          onChange={(event) => onChange({ ...cell, text: event.target.value })}
          onFocus={() => setEditing(true)}
          onBlur={() => afterClick(() => setEditing(document.activeElement === area.current))}
          onKeyDown={(event) => {
            const isRun = event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey);
            if (!isRun && event.key !== "Escape") return;
            event.preventDefault();
            const frame = event.currentTarget.closest<HTMLElement>(".cell");
            if (!isRun) frame?.focus();
            else if (event.shiftKey) onDone();
            else rest(frame);
          }}
        />
      </div>
    );
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the Edit button does the same from the keyboard
    <div className="prose" onDoubleClick={() => setEditing(true)}>
      <Markdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </Markdown>
      <FailureNote failure={mistake} />
      <Button onClick={() => setEditing(true)}>Edit</Button>
    </div>
  );
}
