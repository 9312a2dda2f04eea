import { createHash } from "node:crypto";
import { definitionKey } from "../../../src/language/definitions/kinds.js";
import { isSameValue, rowDifferences } from "../compare.js";

const TOLERANCE = { absolute: 1e-9, relative: 1e-9 };

export const show = (value) =>
  JSON.stringify(value, (_, each) =>
    typeof each === "bigint" || (typeof each === "number" && !Number.isFinite(each)) ? String(each) : each,
  )?.replaceAll('"', "");

const instanceId = (container, eventHash, { start, end }) =>
  createHash("md5").update([container, eventHash, start, end].join("|")).digest().readBigInt64BE();

/** The interpreter's result as `[key, cells]` rows. Only ids and hashes are taken from the compiled `definition`. */
function expectedRows({ container, instances, samples, metrics, bins, totals, rows, verdicts }, definition, eventOf) {
  const eventId = eventOf?.id ?? null;
  // The event's own hash, so that rows join to its instances.
  const idOf = (instance) => instanceId(container, eventOf?.hash ?? definition.eventHash, instance);
  return [
    ...(instances ?? []).map((each) => [
      `instance ${each.start} ${each.end}`,
      [instanceId(container, definition.hash, each)],
    ]),
    ...(samples ?? []).map(({ start, end, value }) => [`sample ${start} ${end}`, [value]]),
    ...(metrics ? [["metrics", metrics]] : []),
    ...(bins ?? []).map(({ cell, bounds, value }) => [`bin ${cell}`, [value, bounds, eventId]]),
    ...(totals ? [["totals", totals]] : []),
    ...(verdicts ?? []).map(({ start, end, verdict, measures }) => [
      `verdict ${start} ${end}`,
      [verdict, new Map(Object.entries(measures)), definition.name, idOf({ start, end })],
    ]),
    ...(rows ?? []).map((row) => [
      `${row.label} of ${row.input} in ${idOf(row)}`,
      [row.value, eventId],
      `${row.start} ${row.end}`,
    ]),
  ];
}

const binRow = (row, prefixes) => [
  `bin ${prefixes.map((prefix) => row[`${prefix}bin_id`])}`,
  [
    row.hist_value,
    prefixes.flatMap((prefix) => [row[`${prefix}lower_bound`], row[`${prefix}upper_bound`]]),
    row.event_id,
  ],
];

/** A row holds a number, a text or neither. Anything else is given as a pair, which equals no result. */
function statisticOf({ statistic_value: number, string_value: text }) {
  if (text === null && typeof number !== "string") return number;
  return number === null && typeof text === "string" ? text : [number, text];
}

/** For each fact table: the kind and id of a row's definition, and the row as `[key, cells]`. */
const TABLES = {
  event_instance_fact: (row) => [
    "event",
    row.event_id,
    [`instance ${row.start_ts} ${row.end_ts}`, [row.event_instance_id]],
  ],
  calculated_channel_fact: (row) => ["channel", row.channel_id, [`sample ${row.tstart} ${row.tend}`, [row.value]]],
  calculated_channel_metrics: (row) => [
    "channel",
    row.channel_id,
    ["metrics", [row.duration, row.min, row.max, row.mean]],
  ],
  histogram_fact: (row) => ["histogram", row.visual_id, binRow(row, [""])],
  histogram2d_fact: (row) => ["histogram2d", row.visual_id, binRow(row, ["x_", "y_"])],
  stats_aggregator_fact: (row) => [
    "stats",
    row.visual_id,
    [`${row.aggregation_label} of ${row.channel_name} in ${row.event_instance_id}`, [statisticOf(row), row.event_id]],
  ],
  check_instance_fact: (row) => [
    "check",
    row.check_id,
    [`verdict ${row.start_ts} ${row.end_ts}`, [row.verdict, row.measures, row.check_name, row.event_instance_id]],
  ],
  mda_totals: (row) => [undefined, row.definition_key, ["totals", [row.valid_amount, row.invalid_amount]]],
};

function actualRows(facts) {
  const found = new Map();
  for (const [table, rows] of Object.entries(facts)) {
    // The parts of summaries show in the summaries' own tables.
    for (const row of table === "mda_parts" ? [] : rows) {
      const [kind, id, keyed] = TABLES[table](row);
      const owner = `${row.container_id} ${kind ? definitionKey({ kind, id }) : id}`;
      if (!found.has(owner)) found.set(owner, []);
      found.get(owner).push(keyed);
    }
  }
  return found;
}

function differences(expected, actual, hasEventId) {
  const left = [...actual];
  const found = expected.flatMap(([key, cells, note = ""]) => {
    const index = left.findIndex(([other]) => other === key);
    const [, got] = index < 0 ? [] : left.splice(index, 1)[0];
    // An event's id and a bin's bounds are no sums, so they must be exact.
    const isExact = (place) => hasEventId && key !== "totals" && place > 0;
    const isSame =
      got?.length === cells.length &&
      cells.every((cell, place) => isSameValue(got[place], cell, isExact(place) ? {} : TOLERANCE));
    return isSame ? [] : [`${key} ${note}: expected ${show(cells)}, got ${got ? show(got) : "no row"}`];
  });
  return [...found, ...left.map(([key, cells]) => `${key}: expected no row, got ${show(cells)}`)];
}

/** Where an engine's fact rows differ from the interpreter's results: `{ result, differences }`. */
export function disagreements(results, facts, definitions) {
  const actual = actualRows(facts);
  const byName = new Map(definitions.map((definition) => [definition.name, definition]));
  const found = results.map((result) => {
    const definition = byName.get(result.name);
    const owner = `${result.container} ${definitionKey(definition)}`;
    const rows = actual.get(owner) ?? [];
    actual.delete(owner);
    const expected = expectedRows(result, definition, byName.get(result.eventName));
    return { result, differences: differences(expected, rows, Boolean(result.bins ?? result.rows)) };
  });
  if (actual.size > 0) throw new Error(`Rows of no selected container and definition: ${[...actual.keys()]}`);
  return found.filter((each) => each.differences.length > 0);
}

/** Of failures that are equally bad, a run may name any. A whole container is named without an offset. */
function misranked(failures, worst) {
  return failures.slice(0, 5).flatMap((expected, place) => {
    const isNamed = ({ container, offset, badness }) =>
      String(container) === worst[place]?.container_id &&
      isSameValue(worst[place].offset_seconds ?? 0, offset, TOLERANCE) &&
      isSameValue(badness, expected.badness, TOLERANCE);
    return failures.some(isNamed) ? [] : [`worst ${place + 1}: expected ${show(expected)}, got ${show(worst[place])}`];
  });
}

/** Where the summaries' tables, by name, and a run's validations differ from the interpreter's. */
export function fleetDisagreements({ summaries, validations }, tables, report) {
  const ofSummaries = summaries.map((result) => {
    const options = { measured: result.measured, tolerance: TOLERANCE };
    return { result, differences: rowDifferences(tables[`summary_${result.name}`], result.rows, options) };
  });
  const ofChecks = validations.map((result) => {
    const { passed, instances, worst } = report.validations.find(({ name }) => name === result.name);
    const [actual, expected] = [
      { passed, instances },
      { passed: result.isPassed, instances: result.instances },
    ];
    return { result, differences: [...rowDifferences([actual], [expected]), ...misranked(result.failures, worst)] };
  });
  return [...ofSummaries, ...ofChecks].filter((each) => each.differences.length > 0);
}

/** Whether a result holds anything that an engine could not get right by computing nothing. */
export const isTelling = ({ instances = [], samples = [], bins = [], rows = [], verdicts = [], totals }) =>
  instances.length + samples.length > 0 ||
  verdicts.some(({ verdict }) => verdict !== "inconclusive") ||
  [...bins, ...rows].some(({ value }) => value) ||
  Boolean(totals?.[0]);
