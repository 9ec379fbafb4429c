import { type ReactElement, useEffect, useRef, useState } from "react";
import Markdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { openLink } from "../api/client";
import { Button } from "../controls/Button";
import type { CellProps } from "./cellProps";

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

export function ProseCell({ cell, onChange, onDone }: CellProps<"prose">): ReactElement {
  const [isEditing, setEditing] = useState(false);
  const area = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (isEditing) area.current?.focus();
  }, [isEditing]);

  if (isEditing || cell.text.trim() === "") {
    return (
      <div className="prose-editor" data-text={`${cell.text} `}>
        <textarea
          ref={area}
          aria-label="Prose"
          placeholder="Write in Markdown"
          value={cell.text}
          onChange={(event) => onChange({ ...cell, text: event.target.value })}
          onFocus={() => setEditing(true)}
          onBlur={() => afterClick(() => setEditing(document.activeElement === area.current))}
          onKeyDown={(event) => {
            const isRun = event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey);
            if (!isRun && event.key !== "Escape") return;
            event.preventDefault();
            event.currentTarget.closest<HTMLElement>(".cell")?.focus();
            if (event.shiftKey) onDone();
          }}
        />
      </div>
    );
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the Edit button does the same from the keyboard
    <div className="prose" onDoubleClick={() => setEditing(true)}>
      <Markdown remarkPlugins={[remarkGfm]} components={components}>
        {cell.text}
      </Markdown>
      <Button onClick={() => setEditing(true)}>Edit</Button>
    </div>
  );
}
