import { ChevronDown } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useRef, useState } from "react";

type Props = { label: string; opens?: "down" | "up" | "up right" | "down right"; children: ReactNode };

/** It stays open after a click inside, so that a button can say how it went. */
export function Menu({ label, opens = "down", children }: Props): ReactElement {
  const [isOpen, setOpen] = useState(false);
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!isOpen) return;
    const close = (event: Event): void => {
      const isInside = event.target instanceof Node && frame.current?.contains(event.target);
      const isEscape = event instanceof KeyboardEvent && event.key === "Escape";
      // Closing removes the item that has the focus. Inside a cell, the cell has already taken it.
      if (isEscape && frame.current?.contains(document.activeElement))
        frame.current.querySelector("button")?.focus();
      if (event instanceof KeyboardEvent ? isEscape : !isInside) setOpen(false);
    };
    const kinds = ["pointerdown", "keydown", "focusin"];
    for (const kind of kinds) window.addEventListener(kind, close);
    return () => {
      for (const kind of kinds) window.removeEventListener(kind, close);
    };
  }, [isOpen]);
  return (
    <div className="menu" ref={frame}>
      <button type="button" className="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {label}
        <ChevronDown size={12} aria-hidden />
      </button>
      {isOpen && <div className={`menu-items ${opens}`}>{children}</div>}
    </div>
  );
}
