import type { FlameFrame } from "../api/types";
import { colour } from "../controls/theme";
import { type Colouring, changeOf } from "./colouring";

export const ROW = 18;
/** A change of this many points has the full colour. */
const STRONGEST = 10;
const NARROWEST_LABEL = 24;

/** The root is at the top, so that a zoom moves nothing above the pointer. */
export function frameAt(frames: FlameFrame[], fraction: number, y: number): FlameFrame | undefined {
  const row = Math.floor(y / ROW);
  return frames.find(
    ({ depth, left, width }) => depth === row && left <= fraction && fraction < left + width,
  );
}

/** Without its packages, which its neighbours have too. A name with a file or arguments stays whole. */
function unqualified(name: string): string {
  return /^[\w$/.:-]+(?:\.|::)([A-Za-z_][\w$]{3,})$/.exec(name)?.[1] ?? name;
}

export function draw(canvas: HTMLCanvasElement, frames: FlameFrame[], search: string, by: Colouring): void {
  const [pen, whole, style] = [canvas.getContext("2d"), canvas.clientWidth, getComputedStyle(canvas)];
  if (!pen) return;
  const [worse, better, grey, text] = [colour("worse"), colour("better"), colour("neutral"), colour("text")];
  [canvas.width, canvas.height] = [whole * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${style.fontFamily}`;
  const wanted = search.toLowerCase();
  for (const frame of frames) {
    const { name, depth, left, width } = frame;
    const { delta, is_noise } = changeOf(frame, by);
    const [x, y, length] = [left * whole, depth * ROW, Math.max(width * whole - 1, 0.5)];
    const isFound = name.toLowerCase().includes(wanted);
    const strength = is_noise ? 0.25 : 0.25 + 0.35 * Math.min(Math.abs(delta) / STRONGEST, 1);
    pen.globalAlpha = isFound ? strength : 0.08;
    pen.fillStyle = is_noise ? grey : delta > 0 ? worse : better;
    pen.fillRect(x, y, length, ROW - 1);
    pen.globalAlpha = isFound ? 1 : 0.4;
    pen.fillStyle = pen.strokeStyle = text;
    if (wanted && isFound) pen.strokeRect(x + 0.5, y + 0.5, length - 1, ROW - 2);
    if (length < NARROWEST_LABEL) continue;
    pen.save();
    pen.beginPath();
    pen.rect(x, y, length - 3, ROW);
    pen.clip();
    pen.fillText(pen.measureText(name).width > length - 7 ? unqualified(name) : name, x + 4, y + 13);
    pen.restore();
  }
}
