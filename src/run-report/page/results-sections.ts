import { at, groupBy, largest } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import type { RunReport } from "../model.js";
import type { EventResult, HistogramResult, Results, StatisticsResult } from "../results.js";
import { count, duration, percent } from "../wording.js";
import { barChart, edgeLabel, heatMap, withUnit } from "./charts.js";
import { bar, type Content, figure, type Html, html, type Section, table } from "./html.js";

const MOST_OUTPUTS = 100;

const named = ({ name, description }: Pick<EventResult, "name" | "description">): Html =>
  html`${name}${description && html`<small>${description}</small>`}`;

const lasting = (seconds: number | null | undefined): string => duration(seconds ?? null) || "–";

/** Events first, then each page's aggregations in the order in which they were written. */
export function resultSections(report: RunReport, { events, visuals, channels, absent, omitted }: Results): Section[] {
  const pages = [...groupBy(visuals, ({ page }) => page)].sort(([a], [b]) => a - b);
  const card = (visual: HistogramResult | StatisticsResult): Html =>
    visual.kind === "histogram" ? histogramCard(visual, `chart${visuals.indexOf(visual)}`) : statisticsCard(visual);
  const channelRows = channels.map((channel) => [
    named(channel),
    count(channel.containers),
    lasting(channel.seconds),
    ...[channel.min, channel.mean, channel.max].map(figure),
  ]);
  const gaps = [
    absent.length > 0 && html`<p>These have no rows for their present definition: ${absent.join(", ")}.</p>`,
    omitted > 0 && html`<p>To keep this page small, it leaves out ${plural(omitted, "definition")}.</p>`,
  ].filter(Boolean);
  const shown = new Set([...events, ...visuals, ...channels].map(({ stepId }) => stepId));
  const behind = report.steps.filter(({ step_id, status }) => shown.has(step_id) && status !== "succeeded");
  const mayBeStale = report.status !== "succeeded" && behind.length > 0;
  return [
    {
      title: "Not updated",
      content:
        mayBeStale &&
        html`<div class="card"><p>These are shown as an earlier run left them: ${behind.map(({ step_id }) => step_id).join(", ")}.</p></div>`,
    },
    { title: "Events", content: events.length > 0 && html`<div class="card">${eventTable(events)}</div>` },
    ...pages.map(([page, members]) => ({
      id: `page-${page}`,
      title: members.find(({ pageTitle }) => pageTitle)?.pageTitle ?? (pages.length > 1 ? `Page ${page}` : "Results"),
      content: html`<div class="cards">${members.map(card)}</div>`,
    })),
    {
      title: "Calculated channels",
      content:
        channels.length > 0 &&
        html`<div class="card">${table(["channel", "#containers", "#duration", "#min", "#mean over time", "#max"], channelRows)}</div>`,
    },
    { title: "Not shown", content: gaps.length > 0 && html`<div class="card">${gaps}</div>` },
  ];
}

function eventTable(events: readonly EventResult[]): Content {
  const most = largest(events.map(({ instances }) => instances));
  return table(
    ["event", "#instances", "", "#in containers", "#total time", "#shortest", "#mean", "#longest"],
    events.map((event) => [
      named(event),
      count(event.instances),
      bar(event.instances / most),
      `${count(event.containersWithInstances)} of ${count(event.containers)}`,
      ...[event.durations?.total, event.durations?.min, event.durations?.mean, event.durations?.max].map(lasting),
    ]),
  );
}

function visualCard(visual: HistogramResult | StatisticsResult, notes: (string | false)[], body: Content): Html {
  const { name, description, event, containers } = visual;
  const scope = [event !== null && `during ${event}`, plural(containers, "container"), ...notes].filter(Boolean);
  return html`<div class="card"><h3>${name}</h3>${description && html`<p>${description}</p>`}<small>${scope.join(" · ")}</small>\n${body}</div>\n`;
}

function histogramCard(histogram: HistogramResult, chartName: string): Html {
  const { name, axes, cells, weight, shareOutside: outside } = histogram;
  const [x, y] = [at(axes, 0), axes[1]];
  const overflowing = cells.filter(({ value }) => value === null).length;
  const notes = [
    outside > 0 && `${percent(outside, 2)} outside the bins`,
    axes.some(({ stride }) => stride > 1) && `${axes.map(({ stride }) => stride).join(" × ")} bins drawn as one`,
    overflowing > 0 && `${plural(overflowing, "bin")} too large to draw`,
  ];
  if (cells.length === overflowing) return visualCard(histogram, notes, html`<p>Nothing to draw.</p>`);
  const chart = html`<div class="chart" role="img" aria-label="${name}">${y ? heatMap(chartName, histogram, x, y) : barChart(chartName, histogram, x)}</div>`;
  const rows = cells.map((cell) => [
    ...axes.map(({ edges }, index) => {
      const bin = index === 0 ? cell.x : cell.y;
      return `${edgeLabel(at(edges, bin))} to ${edgeLabel(at(edges, bin + 1))}`;
    }),
    figure(cell.value),
  ]);
  const header = [
    ...axes.map(({ label, unit }) => ` ${withUnit(label, unit)}`),
    `#${withUnit(weight.label, weight.unit)}`,
  ];
  const numbers = html`<details><summary>The bins that are not empty, as numbers</summary>${table(header, rows)}</details>`;
  return visualCard(histogram, notes, [chart, numbers]);
}

function statisticsCard(statistics: StatisticsResult): Html {
  const { outputs, unit } = statistics;
  const rows = outputs
    .slice(0, MOST_OUTPUTS)
    .map((output) => [
      output.input,
      output.input === output.label ? "" : output.label,
      count(output.count),
      ...[output.min, output.mean, output.max].map(figure),
    ]);
  const notes = [
    unit !== null && `in ${unit}`,
    "averaged by instance",
    outputs.length > MOST_OUTPUTS && `the first ${MOST_OUTPUTS} of ${count(outputs.length)}`,
  ];
  return visualCard(statistics, notes, table(["of", "statistic", "#count", "#lowest", "#average", "#highest"], rows));
}
