import "uplot/dist/uPlot.min.css";
import { type ReactElement, useEffect, useRef } from "react";
import uPlot from "uplot";
import type { Trend } from "../api/types";
import { colour, onThemeChange } from "../controls/theme";
import { day, digitsFor, quantity } from "../controls/words";
import { tone } from "../findings/tone";

const FONT = '11px "Inter Variable", sans-serif';

type Props = {
  trend: Trend;
  /** The runs that show this finding are in its colour. */
  finding?: string;
  /** The first and the last point shown, or null for all. */
  range: [number, number] | null;
  selected: number;
  onZoom: (range: [number, number]) => void;
  onSelect: (point: number) => void;
};

/** Filled where the level is judged, and hollow as measured where those differ. */
function drawPoints(plot: uPlot, { trend: { points, marks }, finding }: Props): void {
  const { ctx, bbox } = plot;
  const own = marks.find((mark) => mark.finding === finding);
  const end = Math.min(...marks.map(({ point }) => (own && point > own.point ? point : points.length)));
  const { min = 0, max = 0 } = plot.scales.x ?? {};
  const radius = (bbox.width / devicePixelRatio / (max - min) < 3 ? 1.6 : 2.6) * devicePixelRatio;
  const [plain, changed] = [colour("neutral"), colour(own ? tone(own.change) : "neutral")];
  const circle = (place: number, value: number): void => {
    ctx.beginPath();
    ctx.arc(plot.valToPos(place, "x", true), plot.valToPos(value, "y", true), radius, 0, 2 * Math.PI);
  };
  const shown = points
    .map((point, place) => ({ ...point, place }))
    .filter(({ place }) => place >= min && place <= max);
  ctx.save();
  ctx.lineWidth = devicePixelRatio;
  ctx.strokeStyle = `${plain}90`;
  for (const { place, value } of shown.filter(({ adjusted }) => adjusted !== null)) {
    circle(place, value);
    ctx.stroke();
  }
  for (const { place, value, adjusted } of shown) {
    ctx.fillStyle = own && place >= own.point && place < end ? changed : plain;
    circle(place, adjusted ?? value);
    ctx.fill();
  }
  ctx.restore();
}

function drawMarks(plot: uPlot, { trend, finding, selected }: Props): void {
  const { ctx, bbox } = plot;
  const ratio = devicePixelRatio;
  const isShown = (x: number): boolean => x >= bbox.left && x <= bbox.left + bbox.width;
  ctx.save();
  ctx.lineWidth = ratio;
  ctx.font = `600 ${11 * ratio}px "Inter Variable", sans-serif`;
  ctx.textAlign = "center";
  ctx.textBaseline = "bottom";
  const labelled: number[] = [];
  const own = trend.marks.filter((mark) => mark.finding === finding);
  for (const { point, change, label } of new Set([...own, ...trend.marks])) {
    const x = plot.valToPos(point - 0.5, "x", true);
    if (!isShown(x)) continue;
    ctx.strokeStyle = ctx.fillStyle = colour(tone(change) === "neutral" ? "muted" : tone(change));
    ctx.setLineDash([3 * ratio, 3 * ratio]);
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
    ctx.stroke();
    if (labelled.some((other) => Math.abs(other - x) < 50 * ratio)) continue;
    ctx.fillText(label, x, bbox.top - 2 * ratio);
    labelled.push(x);
  }
  const x = plot.valToPos(selected, "x", true);
  const point = trend.points[selected];
  if (point && isShown(x)) {
    ctx.setLineDash([]);
    ctx.lineWidth = 2 * ratio;
    ctx.strokeStyle = colour("accent");
    ctx.beginPath();
    ctx.arc(x, plot.valToPos(point.adjusted ?? point.value, "y", true), 5 * ratio, 0, 2 * Math.PI);
    ctx.stroke();
  }
  ctx.restore();
}

const LOGARITHMIC: uPlot.Scale = { distr: 3, range: (_, low, high) => [low / 1.3, high * 1.3] };

/** Whether a linear scale would flatten the lower values. */
function isWide(points: Trend["points"]): boolean {
  const values = points.flatMap(({ value, adjusted, low, level }) => [value, adjusted ?? value, low, level]);
  const least = values.reduce((one, other) => Math.min(one, other), Infinity);
  return least > 0 && values.some((value) => value > 20 * least);
}

function options(latest: { current: Props }, { clientWidth, clientHeight }: HTMLElement): uPlot.Options {
  const { points, unit } = latest.current.trend;
  const axis = { stroke: () => colour("muted"), font: FONT, ticks: { show: false } };
  const edge = { stroke: "transparent", points: { show: false } };
  const isLogarithmic = isWide(points);
  const filter: uPlot.Axis.Filter = (_, values) =>
    values.map((value) => (!isLogarithmic || value.toExponential(0).startsWith("1") ? value : null));
  const dateOf = (place: number): string => (points[place] ? day(points[place].time) : "");
  const zoom = (plot: uPlot): void => {
    const { left, width } = plot.select;
    const [from = 0, to = 0] = [left, left + width].map((x) => Math.round(plot.posToVal(x, "x")));
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (to > from) latest.current.onZoom([Math.max(from, 0), Math.min(to, points.length - 1)]);
  };
  return {
    width: clientWidth,
    height: clientHeight,
    padding: [20, 36, 0, 0],
    legend: { show: false },
    scales: { x: { time: false }, y: isLogarithmic ? LOGARITHMIC : {} },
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
        size: 72,
        grid: { stroke: () => colour("band"), width: 1, filter },
        filter,
        values: (_, values, _axis, _space, step) =>
          values.map((value) =>
            value === null ? "" : quantity(value, unit, isLogarithmic ? 3 : digitsFor(value, step) + 1),
          ),
      },
    ],
    series: [
      {},
      edge,
      edge,
      // Both kinds of point count for the scale, and `drawPoints` draws them.
      { ...edge, paths: () => null },
      { ...edge, paths: () => null },
      { ...edge, stroke: () => colour("text"), width: 1.2 },
    ],
    bands: [{ series: [1, 2], fill: () => `${colour("neutral")}30` }],
    hooks: {
      drawAxes: [(plot) => drawPoints(plot, latest.current)],
      draw: [(plot) => drawMarks(plot, latest.current)],
      setSelect: [zoom],
    },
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
    const columns = (["high", "low", "value", "adjusted", "level"] as const).map((key) =>
      trend.points.map((point) => point[key]),
    );
    const places = trend.points.map((_, place) => place);
    const plot = new uPlot(options(latest, parent), [places, ...columns], parent);
    plot.over.addEventListener("click", ({ offsetX }) => latest.current.onSelect(plot.posToIdx(offsetX)));
    const resizing = new ResizeObserver(() =>
      plot.setSize({ width: parent.clientWidth, height: parent.clientHeight }),
    );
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
