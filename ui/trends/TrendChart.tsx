import "uplot/dist/uPlot.min.css";
import { type ReactElement, useEffect, useRef } from "react";
import uPlot from "uplot";
import type { Trend } from "../api/types";
import { colour, onThemeChange } from "../controls/theme";
import { day, quantity } from "../controls/words";
import { tone } from "../findings/tone";

const HEIGHT = 250;
const FONT = '11px "Inter Variable", sans-serif';

type Props = {
  trend: Trend;
  /** The first and the last point shown, or null for all. */
  range: [number, number] | null;
  selected: number;
  onZoom: (range: [number, number]) => void;
  onSelect: (point: number) => void;
};

function drawMarks(plot: uPlot, { trend, selected }: Props): void {
  const { ctx, bbox } = plot;
  const ratio = devicePixelRatio;
  const isShown = (x: number): boolean => x >= bbox.left && x <= bbox.left + bbox.width;
  ctx.save();
  ctx.lineWidth = ratio;
  ctx.font = `600 ${11 * ratio}px "Inter Variable", sans-serif`;
  ctx.textAlign = "center";
  ctx.textBaseline = "bottom";
  let freeFrom = 0;
  for (const { point, change, label } of trend.marks) {
    const x = plot.valToPos(point - 0.5, "x", true);
    if (!isShown(x)) continue;
    ctx.strokeStyle = ctx.fillStyle = colour(tone(change) === "neutral" ? "muted" : tone(change));
    ctx.setLineDash([3 * ratio, 3 * ratio]);
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
    ctx.stroke();
    if (x < freeFrom) continue;
    ctx.fillText(label, x, bbox.top - 2 * ratio);
    freeFrom = x + 50 * ratio;
  }
  const x = plot.valToPos(selected, "x", true);
  if (isShown(x)) {
    ctx.setLineDash([]);
    ctx.lineWidth = 2 * ratio;
    ctx.strokeStyle = colour("accent");
    ctx.beginPath();
    ctx.arc(x, plot.valToPos(trend.points[selected]?.value ?? 0, "y", true), 5 * ratio, 0, 2 * Math.PI);
    ctx.stroke();
  }
  ctx.restore();
}

function options(latest: { current: Props }, width: number): uPlot.Options {
  const { points, unit } = latest.current.trend;
  const axis = { stroke: () => colour("muted"), font: FONT, ticks: { show: false } };
  const edge = { stroke: "transparent", points: { show: false } };
  const dateOf = (place: number): string => (points[place] ? day(points[place].time) : "");
  const zoom = (plot: uPlot): void => {
    const { left, width } = plot.select;
    const [from = 0, to = 0] = [left, left + width].map((x) => Math.round(plot.posToVal(x, "x")));
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (to > from) latest.current.onZoom([Math.max(from, 0), Math.min(to, points.length - 1)]);
  };
  return {
    width,
    height: HEIGHT,
    padding: [20, 36, 0, 0],
    legend: { show: false },
    scales: { x: { time: false } },
    cursor: { y: false, drag: { setScale: false, dist: 6 }, points: { show: false } },
    axes: [
      {
        ...axis,
        size: 28,
        space: 110,
        incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 20_000, 100_000],
        grid: { show: false },
        values: (_, places) => places.map(dateOf),
      },
      {
        ...axis,
        size: 84,
        grid: { stroke: () => colour("band"), width: 1 },
        values: (_, values) => values.map((value) => quantity(value, unit, 4)),
      },
    ],
    series: [
      {},
      edge,
      edge,
      {
        paths: () => null,
        points: { show: true, size: points.length > 400 ? 3 : 5, width: 0, fill: () => colour("neutral") },
      },
      { ...edge, stroke: () => colour("text"), width: 1.2 },
    ],
    bands: [{ series: [1, 2], fill: () => `${colour("neutral")}30` }],
    hooks: { draw: [(plot) => drawMarks(plot, latest.current)], setSelect: [zoom] },
  };
}

/** Dragging zooms. A click or the arrow keys pick a run. */
export function TrendChart(props: Props): ReactElement {
  const { trend, range, selected, onSelect } = props;
  const frame = useRef<HTMLDivElement>(null);
  const drawn = useRef<uPlot>(null);
  const latest = useRef(props);
  latest.current = props;
  const last = trend.points.length - 1;

  useEffect(() => {
    const parent = frame.current;
    if (!parent) return;
    const columns = (["high", "low", "value", "level"] as const).map((key) =>
      trend.points.map((point) => point[key]),
    );
    const places = trend.points.map((_, place) => place);
    const plot = new uPlot(options(latest, parent.clientWidth), [places, ...columns], parent);
    plot.over.addEventListener("click", ({ offsetX }) => latest.current.onSelect(plot.posToIdx(offsetX)));
    const resizing = new ResizeObserver(() => plot.setSize({ width: parent.clientWidth, height: HEIGHT }));
    resizing.observe(parent);
    const stopListening = onThemeChange(() => plot.redraw());
    drawn.current = plot;
    return () => {
      resizing.disconnect();
      stopListening();
      plot.destroy();
    };
  }, [trend]);

  // Setting the scale also draws the selection anew.
  useEffect(() => {
    const [from, to] = range ?? [0, trend.points.length - 1];
    if (selected >= 0) drawn.current?.setScale("x", { min: from - 0.6, max: to + 0.6 });
  }, [trend, range, selected]);

  return (
    <div
      ref={frame}
      className="trend-chart"
      role="slider"
      tabIndex={0}
      aria-label={`Runs of ${trend.title}`}
      aria-valuemin={0}
      aria-valuemax={last}
      aria-valuenow={selected}
      onKeyDown={(event) => {
        const next = { ArrowLeft: selected - 1, ArrowRight: selected + 1, Home: 0, End: last }[event.key];
        if (next === undefined) return;
        event.preventDefault();
        onSelect(Math.min(Math.max(next, 0), last));
      }}
    />
  );
}
