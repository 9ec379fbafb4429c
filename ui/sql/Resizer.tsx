import { type ReactElement, useRef } from "react";

const NARROWEST = 48;
const STEPS: Record<string, number> = { ArrowLeft: -20, ArrowRight: 20 };

type Props = { name: string; width: number; onResize: (width: number) => void };

/** The right edge of a column's heading, which is dragged or moved with the arrow keys. */
export function Resizer({ name, width, onResize }: Props): ReactElement {
  const left = useRef(0);
  const resize = (to: number): void => onResize(Math.max(to, NARROWEST));
  return (
    <button
      type="button"
      className="resizer"
      aria-label={`Width of ${name}`}
      onPointerDown={(event) => {
        left.current = event.clientX - width;
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId)) resize(event.clientX - left.current);
      }}
      onKeyDown={(event) => {
        const step = STEPS[event.key];
        if (step === undefined) return;
        event.preventDefault();
        resize(width + step);
      }}
    />
  );
}
