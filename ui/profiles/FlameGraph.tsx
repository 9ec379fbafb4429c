import { type MouseEvent, type ReactElement, useEffect, useRef, useState } from "react";
import type { FlameFrame } from "../api/types";
import { onThemeChange } from "../controls/theme";
import { type Colouring, inWords } from "./colouring";
import { draw, frameAt, ROW } from "./drawing";

/** A canvas has a greatest height. What lies deeper is in the inverted graph. */
const DEEPEST = 800;

type Props = { frames: FlameFrame[]; search: string; by: Colouring; onZoom: (frame: FlameFrame) => void };

export function FlameGraph({ frames, search, by, onZoom }: Props): ReactElement {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [tip, setTip] = useState<{ frame: FlameFrame; x: number; y: number }>();
  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const redraw = (): void => draw(element, frames, search, by);
    const size = new ResizeObserver(redraw);
    size.observe(element);
    const stopListening = onThemeChange(redraw);
    return () => {
      size.disconnect();
      stopListening();
    };
  }, [frames, search, by]);

  const under = ({ currentTarget, clientX, clientY }: MouseEvent): FlameFrame | undefined => {
    const box = currentTarget.getBoundingClientRect();
    return frameAt(frames, (clientX - box.left) / box.width, clientY - box.top);
  };
  const rows = frames.reduce((most, { depth }) => Math.max(most, depth + 1), 1);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what has the focus
    <div className="flame" tabIndex={0}>
      <canvas
        ref={canvas}
        role="img"
        aria-label="Flame graph"
        style={{ height: Math.min(rows, DEEPEST) * ROW }}
        onMouseMove={(event) => {
          const frame = under(event);
          setTip(frame && { frame, x: event.clientX, y: event.clientY });
        }}
        onMouseLeave={() => setTip(undefined)}
        onClick={(event) => {
          const frame = under(event);
          if (frame) onZoom(frame);
        }}
      />
      {rows > DEEPEST && (
        <p className="muted">Stacks are cut at {DEEPEST} frames. Invert to see their ends.</p>
      )}
      {tip && (
        <div
          role="tooltip"
          style={{
            left: Math.min(tip.x + 12, innerWidth - 380),
            top: Math.min(tip.y + 14, innerHeight - 90),
          }}
        >
          <strong>{tip.frame.name}</strong>
          <div>
            Share: {tip.frame.shares_text} ({inWords(tip.frame)})
          </div>
          <div>
            Cost per run: {tip.frame.costs_text} ({inWords(tip.frame.cost)})
          </div>
        </div>
      )}
    </div>
  );
}
