import { createRequire } from "node:module";
import type * as ECharts from "echarts";
import { printable } from "../../base/diagnostics/render.js";
import { indexes, largest } from "../../base/support/collections.js";
import type { HistogramResult, ResultAxis } from "../results.js";
import { figure, Html } from "./html.js";
import { COLOURS, FONT } from "./style.js";

const [WIDTH, HEIGHT] = [540, 290];
const SHADES = ["#e8f0fa", "#c3d8f0", "#92b8e2", "#5c93d0", "#2f6db5", "#173f73"];
const TEXT = { color: COLOURS.faint, fontSize: 12 };

/** Loads ECharts on first use. Its bundle loads in a quarter of the time that its separate modules take. */
const echarts = (): typeof ECharts => createRequire(import.meta.url)("echarts/dist/echarts.min");

/** The ids in the SVG start with `name`, so that they differ from those of the page's other charts. */
function draw(name: string, option: ECharts.EChartsOption): Html {
  const chart = echarts().init(null, null, { renderer: "svg", ssr: true, width: WIDTH, height: HEIGHT });
  try {
    // ECharts does not escape double quotes in a font's name when it writes SVG.
    chart.setOption({ ...option, animation: false, textStyle: { fontFamily: FONT.replaceAll('"', "'") } });
    const svg = chart.renderToSVGString();
    // The page needs no styles for hovering. ECharts numbers its ids per process, so they would differ between runs.
    const staticSvg = svg.replace(/<style[\s\S]*?<\/style>| (?:class|ecmeta_\w+)="[^"]*"/g, "");
    return new Html(staticSvg.replace(/(id="|url\(#)zr\d+/g, `$1${name}`));
  } finally {
    chart.dispose();
  }
}

/** Loading ECharts and drawing a first chart take far longer than any later chart. This does both ahead of time. */
export function warmUpCharts(): void {
  draw("unused", { xAxis: { type: "category", data: [0] }, yAxis: {}, series: { type: "bar", data: [1] } });
}

export const withUnit = (label: string, unit: string | null): string => (unit ? `${label} (${unit})` : label);

/** An edge is not rounded, so that two edges never look alike. */
export const edgeLabel = (edge: number): string => (Number.isFinite(edge) ? String(edge) : figure(edge));

/** Without a browser, ECharts underestimates the width of text, and would cut off a minus sign. */
const widthOf = (labels: readonly string[]): number => 8 * largest(labels.map(({ length }) => length));

/** Chooses whether every label is shown, or every 2nd, 5th, 10th and so on, so that they fit. */
function labelStep(bins: number, room: number, perLabel: number): number {
  return [1, 2, 5, 10, 20, 50].find((step) => (bins / step) * perLabel <= room) ?? 100;
}

/** Bins stand on a hidden axis. A second one shows their edges, so that a label stands between two bins. */
function binAxes({ edges, label, unit }: ResultAxis, direction: "across" | "up", room: number): object[] {
  const labels = edges.map(edgeLabel);
  const [nameGap, perLabel] = direction === "across" ? [28, widthOf(labels) + 8] : [widthOf(labels) + 18, 18];
  return [
    { type: "category", data: indexes(edges.length - 1), show: false },
    {
      type: "category",
      position: direction === "across" ? "bottom" : "left",
      data: labels,
      boundaryGap: false,
      name: printable(withUnit(label, unit)),
      nameLocation: "middle",
      nameGap,
      nameTextStyle: TEXT,
      nameTruncate: { maxWidth: 400 },
      axisLabel: { ...TEXT, interval: labelStep(edges.length - 1, room, perLabel) - 1 },
      axisTick: { show: true },
      axisLine: { onZero: false, lineStyle: { color: "#a9b2bf" } },
    },
  ];
}

/** The points to draw. Long durations are converted from seconds to minutes or hours. */
function scaled({ bins, weight }: HistogramResult): { title: string; points: [number, number, number][] } {
  const top = largest(bins.map(({ value }) => value ?? 0));
  const [unit, divisor] =
    weight.unit !== "s" || top < 600 ? [weight.unit, 1] : top < 18_000 ? ["min", 60] : ["h", 3600];
  return {
    title: printable(withUnit(weight.label, unit)),
    points: bins.flatMap(({ x, y, value }) => (value === null ? [] : [[x, y, value / divisor]])),
  };
}

export function barChart(name: string, histogram: HistogramResult, x: ResultAxis): Html {
  const { title, points } = scaled(histogram);
  const values = points.map(([, , value]) => value);
  const extremes = [Math.min(...values), Math.max(...values)].map((value) => figure(Number(value.toPrecision(2))));
  const left = widthOf(extremes) + 28;
  return draw(name, {
    grid: { left, right: 24, top: 32, bottom: 46 },
    xAxis: binAxes(x, "across", WIDTH - left - 24),
    yAxis: {
      type: "value",
      name: title,
      nameTextStyle: { ...TEXT, align: "left" },
      axisLabel: { ...TEXT, formatter: figure },
      splitLine: { lineStyle: { color: COLOURS.line } },
    },
    series: {
      type: "bar",
      silent: true,
      barCategoryGap: "8%",
      color: COLOURS.accent,
      data: points.map(([bin, , value]) => [bin, value]),
    },
  });
}

/** Most of the time usually falls in a few bins, so the shades change at 1, 3, 10, 30 and so on, and not evenly. */
function shadesFor(values: readonly number[]): ECharts.PiecewiseVisualMapComponentOption["pieces"] {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const top = Math.floor(2 * Math.log10(high));
  const bounds = indexes(SHADES.length - 1).map((index) => {
    if (low < 0) return Number((low + ((Math.max(high, 0) - low) * (index + 1)) / SHADES.length).toPrecision(3));
    const step = top - (SHADES.length - 2) + index;
    return Number(`${step % 2 === 0 ? 1 : 3}e${Math.floor(step / 2)}`);
  });
  return SHADES.map((color, index) => {
    const [from, to] = [bounds[index - 1], bounds[index]];
    const label =
      from === undefined
        ? `< ${figure(to ?? null)}`
        : to === undefined
          ? `≥ ${figure(from)}`
          : `${figure(from)} – ${figure(to)}`;
    return { gte: from, lt: to, color, label };
  });
}

export function heatMap(name: string, histogram: HistogramResult, x: ResultAxis, y: ResultAxis): Html {
  const { title, points } = scaled(histogram);
  const left = widthOf(y.edges.map(edgeLabel)) + 38;
  return draw(name, {
    grid: { left, right: 130, top: 32, bottom: 46 },
    title: { text: `Shaded by ${title}`, left, top: 5, padding: 0, textStyle: { ...TEXT, fontWeight: "normal" } },
    xAxis: binAxes(x, "across", WIDTH - left - 130),
    yAxis: binAxes(y, "up", HEIGHT - 78),
    visualMap: {
      type: "piecewise",
      pieces: shadesFor(points.map(([, , value]) => value)),
      left: WIDTH - 116,
      top: 32,
      padding: 0,
      align: "left",
      itemWidth: 14,
      itemGap: 6,
      textStyle: TEXT,
    },
    series: { type: "heatmap", silent: true, itemStyle: { borderColor: "#fff", borderWidth: 1 }, data: points },
  });
}
