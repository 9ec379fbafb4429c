import { type ReactElement, useState } from "react";
import type { KeptFrame } from "../api/types";

const ROW = 18;
/** As a fraction of the width. */
const NARROWEST = 0.002;
/** A change of this many points has the full colour. */
const STRONGEST = 10;

function background(delta: number | null): string {
  if (delta === null) return "color-mix(in srgb, var(--neutral) 25%, transparent)";
  const strength = 25 + 35 * Math.min(Math.abs(delta) / STRONGEST, 1);
  return `color-mix(in srgb, var(--${delta > 0 ? "worse" : "better"}) ${strength}%, transparent)`;
}

/** A flame graph that zooms within the frames that its pin holds. */
export function FrozenFlame({ frames }: { frames: KeptFrame[] }): ReactElement {
  const [focus, setFocus] = useState({ left: 0, width: 1 });
  const placed = frames.flatMap((frame, key) => {
    const [from, to] = [frame.left, frame.left + frame.width].map(
      (edge) => (edge - focus.left) / focus.width,
    );
    const [left, right] = [Math.max(from ?? 0, 0), Math.min(to ?? 0, 1)];
    return right - left >= NARROWEST ? [{ key, frame, left, width: right - left }] : [];
  });
  const rows = placed.reduce((most, { frame }) => Math.max(most, frame.depth + 1), 1);
  return (
    <>
      <section className="frozen-flame" aria-label="Flame graph" style={{ height: rows * ROW }}>
        {placed.map(({ key, frame, left, width }) => (
          <button
            key={key}
            type="button"
            title={`${frame.name}: ${frame.detail}`}
            tabIndex={width < 0.05 ? -1 : 0}
            style={{
              top: frame.depth * ROW,
              left: `${100 * left}%`,
              width: `${100 * width}%`,
              background: background(frame.delta),
            }}
            onClick={() => setFocus(frame)}
          >
            {frame.name}
          </button>
        ))}
      </section>
      <p className="card-foot muted">
        Red took a larger share, blue a smaller one, and grey is within noise. Click a frame to zoom.
      </p>
    </>
  );
}
