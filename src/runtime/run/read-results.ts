import { at, groupBy } from "../../base/support/collections.js";
import type { Lowering } from "../../compiler/signals/context.js";
import { stridesOf, totalsOverContainers } from "../../compiler/storage/totals.js";
import type { Cell, Row } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import { type Definition, definitionsOf, type Histogram, type Statistics } from "../../language/ir/report.js";
import type { EventResult, HistogramResult, Results, Spread, StatisticsResult } from "../../run-report/results.js";
import { shareOutside } from "../../run-report/wording.js";

/** How many definitions of each kind the page shows. */
const MOST_SHOWN = { event: 200, histogram: 100, histogram2d: 20, stats: 100, values: 100, channel: 200, check: 0 };

const figure = (cell: Cell | undefined): number | null =>
  cell === null || cell === undefined || !Number.isFinite(Number(cell)) ? null : Number(cell);

function ratio(sum: Cell | undefined, weight: Cell | undefined): number | null {
  const [total, divisor] = [figure(sum), figure(weight)];
  return total !== null && divisor ? total / divisor : null;
}

const spreadOf = (row: Row | undefined): Spread => ({
  count: Number(row?.value_count ?? 0),
  min: figure(row?.value_min),
  mean: ratio(row?.value_sum, row?.value_count),
  max: figure(row?.value_max),
});

/** The engine adds the containers up, in one query. */
export async function readResults(
  session: Session,
  lowering: Lowering,
  all: readonly Definition[],
  areStaged = false,
): Promise<Results> {
  const chosen = new Set(
    [...groupBy(all, ({ kind }) => kind)].flatMap(([kind, group]) => group.slice(0, MOST_SHOWN[kind])),
  );
  const definitions = all.filter((definition) => chosen.has(definition));
  const rows = definitions.length > 0 ? await session.rows(totalsOverContainers(lowering, definitions, areStaged)) : [];
  const byKey = groupBy(rows, ({ definition_key, row_count }) => `${definition_key} ${row_count !== null}`);
  const totalsOf = (definition: Definition): Row[] => byKey.get(`${definitionKey(definition)} true`) ?? [];
  const containersOf = (definition: Definition): number =>
    Number(byKey.get(`${definitionKey(definition)} false`)?.[0]?.container_count ?? 0);
  const common = (definition: Definition): Pick<EventResult, "stepId" | "name" | "description" | "containers"> => ({
    stepId: definition.stepId,
    name: definition.name,
    description: definition.description,
    containers: containersOf(definition),
  });

  const computed = definitions.filter((definition) => containersOf(definition) > 0);
  return {
    events: definitionsOf(computed, "event").map((event) => {
      const [row] = totalsOf(event);
      return {
        ...common(event),
        instances: Number(row?.row_count ?? 0),
        containersWithInstances: Number(row?.container_count ?? 0),
        durations: event.term.type.shape === "points" ? undefined : { ...spreadOf(row), total: figure(row?.value_sum) },
      };
    }),
    visuals: definitionsOf(computed, "histogram", "histogram2d", "stats", "values").map((visual) => ({
      ...common(visual),
      page: visual.page,
      pageTitle: visual.pageTitle,
      event: visual.event?.name ?? null,
      ...("axes" in visual ? histogramOf(visual, totalsOf(visual)) : statisticsOf(visual, totalsOf(visual))),
    })),
    channels: definitionsOf(computed, "channel").map((channel) => {
      const [row] = totalsOf(channel);
      const { min, max } = spreadOf(row);
      return {
        ...common(channel),
        seconds: figure(row?.weight_sum),
        min,
        mean: ratio(row?.value_sum, row?.weight_sum),
        max,
      };
    }),
    absent: definitions.filter((definition) => containersOf(definition) === 0).map(({ stepId }) => stepId),
    omitted: all.filter(({ kind }) => kind !== "check").length - definitions.length,
  };
}

function weightLabel({ weight, valuesUnit }: Histogram): string {
  if (weight.type !== "histogram_duration") return weight.label === null ? "weight" : `weight from ${weight.label}`;
  if (weight.countsInstants) return weight.written?.replace(/\bduration\b(\(.*?\))?/, "count") ?? "count";
  return valuesUnit === null ? (weight.written ?? "duration (s)") : "duration";
}

function histogramOf(
  histogram: Histogram,
  rows: readonly Row[],
): Pick<HistogramResult, "kind" | "axes" | "weight" | "cells" | "shareOutside"> {
  const { axes, valuesUnit } = histogram;
  const strides = stridesOf(histogram);
  const whole = rows.find(({ x_bin }) => x_bin === null);
  return {
    kind: "histogram",
    shareOutside: shareOutside(figure(whole?.inside_bins), figure(whole?.outside_bins)),
    axes: axes.map(({ label, unit, edges }, index) => {
      const stride = at(strides, index);
      return {
        label,
        unit,
        stride,
        edges: edges.filter((_, edge) => edge % stride === 0 || edge === edges.length - 1),
      };
    }),
    weight: { label: weightLabel(histogram), unit: valuesUnit },
    cells: rows
      .filter((row) => row !== whole)
      .map((row) => ({
        x: Number(row.x_bin),
        y: Number(row.y_bin ?? 0),
        value: Number(row.value_count) === Number(row.row_count) ? figure(row.value_sum) : null,
      }))
      .sort((a, b) => a.x - b.x || a.y - b.y),
  };
}

function statisticsOf(
  { outputs, valuesUnit }: Statistics,
  rows: readonly Row[],
): Pick<StatisticsResult, "kind" | "unit" | "outputs"> {
  const byLabels = new Map(rows.map((row) => [JSON.stringify([row.channel_name, row.aggregation_label]), row]));
  return {
    kind: "statistics",
    unit: valuesUnit,
    outputs: outputs.map(({ channelName, label }) => ({
      input: channelName,
      label,
      ...spreadOf(byLabels.get(JSON.stringify([channelName, label]))),
    })),
  };
}
