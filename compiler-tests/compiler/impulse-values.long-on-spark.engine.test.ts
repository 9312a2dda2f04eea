import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { describeWithShared, SHARED } from "../support/environment.js";
import { recordOf, seconds } from "../support/reading.js";
import { Workspace } from "../support/reports.js";
import { referenceLayout, table, writeFleet, writeSilver } from "../support/silver.js";

const FILE = join(SHARED, "cases", "impulse-values.json");
const CASES = existsSync(FILE) ? JSON.parse(readFileSync(FILE, "utf8")) : [];

const ticks = (seconds) => seconds * 1e6;
const inOrder = (rows) => rows.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);

// Each kind of question is a declaration, and a way to read its rows in the form that the cases use.

const series = (expression) => ({
  declare: (name) => `signal ${name} = ${expression} { persist: true }`,
  read: (rows) => inOrder(rows.map((row) => [seconds(row.tstart), seconds(row.tend), row.value])),
});
const intervals = (expression) => ({
  declare: (name) => `event ${name} = ${expression}`,
  read: (rows) => inOrder(rows.map((row) => [seconds(row.start_ts), seconds(row.end_ts)])),
});
const mapped = ({ declare, read }, change) => ({ declare, read: (rows) => read(rows).map(change) });
const scalar = (measure) => ({
  declare: (name) => `stats ${name} { measures: { result: ${measure} } }`,
  read: (rows) => (rows.length === 1 ? rows[0].statistic_value : rows),
});
const statistics = (inputs, { statistics: names }, label) => ({
  declare: (name) => `stats ${name} of ${inputs} { statistics: [${names}] }`,
  read: (rows) =>
    recordOf(
      rows.filter((row) => row.channel_name === label).map((row) => [row.aggregation_label, row.statistic_value]),
    ),
});
const binValues = (rows, key) => rows.toSorted((a, b) => a[key] - b[key]).map((row) => row.hist_value);
const signal = (expression) => ({
  series: series(expression),
  values: mapped(series(expression), (sample) => sample[2]),
});
const event = (expression) => ({ intervals: intervals(expression) });

// `segments` of a channel with a value per interval keeps touching intervals apart, as a condition would not.
const [A, B, C] = ["a", "b", "c"].map((name) => `segments(${name})`);

/** Each operation of the file in our language, under the keys of its `expected`. */
const OPERATIONS = {
  "put a and b on their common pieces": () => ({ series_by_name: { a: series("a + 0 * b"), b: series("b + 0 * a") } }),
  "put a, b and c on their common pieces; report a and b": () => ({
    series_by_name: { a: series("a + 0 * b * c"), b: series("b + 0 * a * c") },
  }),
  "a plus b": () => signal("a + b"),
  "(a where a is above 1) plus (b where b is below 6)": () => signal("a.where(a > 1) + b.where(b < 6)"),
  "a divided by b": () => signal("a / b"),
  "a modulo b": () => signal("mod(a, b)"),
  "intervals where a is at most the threshold": ({ threshold }) => event(`a <= ${threshold}`),
  "intervals where a differs from b": () => event("a != b"),
  "a restricted to the intervals w": () => signal("a.where(within)"),
  "a where a is above 1": () => signal("a.where(a > 1)"),
  "a where (a is above 1 and b is above 1)": () => signal("a.where(a > 1 and b > 1)"),
  "a where (a is above 0 and b is below 4)": () => signal("a.where(a > 0 and b < 4)"),
  "fuse neighbouring samples of equal value": () => signal("sparse(a)"),
  "share of time with a NaN value": () => ({ scalar: scalar("duration(not has_data(a)) / duration()") }),
  "duration-weighted mean": () => ({ scalar: scalar("mean(a)") }),
  "intervals between falling edges": () => event("intervals_between_falling_edges(a)"),
  "duration histogram": ({ bins }) => ({
    bins: {
      declare: (name) => `histogram ${name} of a { bins: [${bins}] }`,
      read: (rows) => binValues(rows, "bin_id"),
    },
  }),
  "2D duration histogram of x against y; result indexed [x bin][y bin]": ({ x_bins, y_bins }) => ({
    bins: {
      declare: (name) => `histogram ${name} of x, y { x_bins: [${x_bins}], y_bins: [${y_bins}] }`,
      read: (rows) =>
        x_bins.slice(1).map((_, bin) =>
          binValues(
            rows.filter((row) => Number(row.x_bin_id) === bin),
            "y_bin_id",
          ),
        ),
    },
  }),
  resample: ({ step }) => signal(`resample(a, ${step}s)`),
  "(a where a is below 5, resampled at step1) plus (a where a is below 6, resampled at step2)": ({ step1, step2 }) =>
    signal(`a.where(a < 5).resample(${step1}s) + a.where(a < 6).resample(${step2}s)`),
  "rolling_average (back-to-back windows)": ({ window }) => signal(`tumbling_mean(a, ${window}s)`),
  "rolling_average of (a where a is below 5)": ({ window }) => signal(`a.where(a < 5).tumbling_mean(${window}s)`),
  "trapezoid integral": () => ({ scalar: scalar("last_value(cumtrapz(a))") }),
  "running trapezoid integral": () => signal("cumtrapz(a)"),
  "difference to the previous sample": () => signal("diff(a)"),
  "merge touching or overlapping intervals": () => event(`${A} or ${A}`),
  "widen both ends": ({ width }) => event(`expand(${A}, ${width}s)`),
  "narrow both ends": ({ width }) => event(`shrink(${A}, ${width}s)`),
  "move starts later": ({ width }) => event(`shrink(${A}, before: ${width}s)`),
  "a and b": () => event(`${A} and ${B}`),
  "a or b": () => ({
    ...event(`${A} or ${B}`),
    points: mapped(intervals("points(a_at) or points(b_at)"), ([at]) => at),
  }),
  "bridge gaps shorter than d": ({ d }) => event(`merge_gaps(${A}, ${d}s)`),
  "keep intervals lasting at least d": ({ d }) => event(`min_duration(${A}, ${d}s)`),
  debounce: ({ d }) => event(`debounce(${A}, ${d}s)`),
  "debounce the intervals where a is above the threshold": ({ threshold, d }) =>
    event(`debounce(a > ${threshold}, ${d}s)`),
  "sequence a then b": () => event(`sequence(${A}, ${B})`),
  "sequence a then b then c": () => event(`sequence(${A}, ${B}, ${C})`),
  "cut the container span into fixed windows": ({ length }) => event(`windows(${length}s)`),
  "statistics of a within the instance w": (params) => ({ stats: statistics("a during within", params, "a") }),
  "duration-weighted median (the test gives durations 1, 1, 8; laid end to end here)": (params) => ({
    stats: statistics("a", params, "a"),
  }),
  "statistics of a and of b with no event": (params) => ({
    stats_by_name: { a: statistics("a, b", params, "a"), b: statistics("a, b", params, "b") },
  }),
  "value of a at each instant in p, as [time, value]": () => ({
    point_values: {
      declare: (name) => `values ${name} of a at instants`,
      read: (rows, { event_instance_fact: instances }) =>
        inOrder(
          rows.map((row) => [
            seconds(instances.find((each) => each.event_instance_id === row.event_instance_id).start_ts),
            row.statistic_value,
          ]),
        ),
    },
  }),
  "convert raw points to samples": () => signal("a"),
  "convert raw points to samples, dropping implausible points": () => signal("a"),
};

// Where we differ on purpose. Each rule names its row of the table of differences from Impulse.

const withLength = (rows) => rows.filter(([start, end]) => end > start);
const withData = (rows) => rows.filter((row) => row[2] !== "NaN");
const CLOSING = "a zero-length closing sample is dropped";
const NAN = "NaN is no data";
const closing = (key) => [CLOSING, ({ expected }) => withLength(expected[key])];

const OUR_RULES = {
  // The last value is the sum of the two closing samples.
  "add-closing-samples": [CLOSING, ({ expected }) => expected.values.slice(0, -1)],
  "where-keeps-closing-sample": closing("series"),
  "where-only-closing-sample": closing("series"),
  "where-closing-point-of-other": closing("series"),
  "resample-closing-sample": closing("series"),
  "resample-sum-closing-sample": closing("series"),
  "cumtrapz-closing-sample": closing("series"),
  "merge-keeps-closing-point": closing("intervals"),
  "raw-rle": closing("series"),
  "raw-rle-implausible-hole": closing("series"),
  // We also have just one encoder, which joins equal neighbours: the value holds from the first point to the last.
  "raw-interval-duplicate": [CLOSING, ({ inputs: { a } }) => [[a[0][0], a.at(-1)[0], a[0][2]]]],
  "sparse-nan": [NAN, ({ expected }) => withData(expected.series)],
  // The gap leaves two blocks of one sample, and a block's first difference is 0.
  "diff-nan": [NAN, () => [0, 0]],
  // Three equally long, evenly spaced values remain, so their mean is the middle one.
  "stats-nan-counts-in-mean": [NAN, ({ expected, inputs }) => ({ ...expected.stats, mean: withData(inputs.a)[1][2] })],
  "falling-none": ["a block without a falling edge is one interval", ({ inputs: { a } }) => [[a[0][0], a.at(-1)[1]]]],
};

const SAMPLED = ["a", "b", "c", "w", "x", "y"].map((name) => `signal ${name} = channel("${name}")`);
const POINTS = ["a", "b", "p"].map((name) => `signal ${name}_at = point_channel("${name}_at", type: number)`);
const SHARED_DECLARATIONS = [...SAMPLED, ...POINTS, "event within = segments(w)", "event instants = points(p_at)"];

const isRaw = ({ params }) => Object.values(params.input_kinds).includes("raw");
const idOf = (each) => CASES.indexOf(each) + 1;

function containerOf(each) {
  const { inputs, params } = each;
  const times = Object.values(inputs).flatMap((rows) => rows.flatMap((row) => row.slice(0, 2)));
  // Our `expand` stays inside the recording, so leave it room.
  const margin = params.width ?? 0;
  const span = [Math.min(...times) - margin, Math.max(...times) + margin].map(ticks);
  const container = { id: idOf(each), span, channels: {}, points: {} };
  for (const [name, rows] of Object.entries(inputs)) {
    const kind = params.input_kinds[name];
    if (kind === "points") container.points[`${name}_at`] = rows.map(([at, , value]) => [ticks(at), value]);
    else
      container.channels[name] = rows.map(([start, end, value], index) => [
        ticks(start),
        ticks(end),
        kind === "intervals" ? index : value,
      ]);
  }
  return container;
}

function writeRaw(cases) {
  const { container_metrics, channel_metrics } = referenceLayout(cases.map(containerOf));
  const rows = cases.flatMap((each) =>
    each.inputs.a.map(([at, , value], index) => [
      idOf(each),
      1,
      ticks(at),
      value,
      each.params.is_plausible?.[index] ?? true,
    ]),
  );
  const columns = `container_id BIGINT, channel_id INT, "timestamp" BIGINT, value DOUBLE, is_plausible BOOLEAN`;
  return writeSilver({ container_metrics, channel_metrics, channels: table(columns, rows) });
}

/** A question, or a record of them; undefined for a case that we cannot put. */
const questionOf = ({ op, params, expected }) => OPERATIONS[op]?.(params)[Object.keys(expected)[0]];

/** One run for all these cases, each in a container of its own. Gives a function from a case to our answer. */
async function answer(cases, declarations, options) {
  const questions = cases
    .map(questionOf)
    .flatMap((question) => (question?.declare ? [question] : Object.values(question ?? {})));
  // Cases that ask the same share a definition, since Spark's time goes with the number of definitions.
  const distinct = [...new Map(questions.map((question) => [question.declare(""), question]))];
  const names = new Map(distinct.map(([text], index) => [text, `q${index}`]));
  const source = [...declarations, ...distinct.map(([text, { declare }]) => declare(names.get(text)))].join("\n");

  const workspace = new Workspace(options);
  const { definitions } = (await workspace.project(source)).report;
  const { calculated_channel_metrics, ...facts } = await workspace.facts(source);
  return (each) => {
    const ask = ({ declare, read }) => {
      const { id } = definitions.find(({ name }) => name === names.get(declare("")));
      const isOwn = (row) =>
        Number(row.container_id) === idOf(each) &&
        String(row.visual_id ?? row.channel_id ?? row.event_id) === String(id);
      return read(Object.values(facts).flat().filter(isOwn), facts);
    };
    const question = questionOf(each);
    return question.declare
      ? ask(question)
      : Object.fromEntries(Object.entries(question).map(([name, part]) => [name, ask(part)]));
  };
}

describeWithShared("the values that Impulse's unit tests assert", () => {
  let fromSamples;
  let fromRaw;

  beforeAll(async () => {
    const [sampled, raw] = [CASES.filter((each) => !isRaw(each)), CASES.filter(isRaw)];
    fromSamples = await answer(sampled, SHARED_DECLARATIONS, { data: await writeFleet(sampled.map(containerOf)) });
    fromRaw = await answer(raw, [SAMPLED[0]], {
      data: await writeRaw(raw),
      config: { query_engine: { data_type: "RAW", drop_implausible_data: true } },
    });
  });

  it("are all handled, and every rule of ours has its case", () => {
    const unhandled = CASES.filter((each) => !questionOf(each) || Object.keys(each.expected).length !== 1);
    expect(unhandled.map(({ id }) => id)).toEqual([]);
    expect(CASES.map(({ id }) => id)).toEqual(expect.arrayContaining(Object.keys(OUR_RULES)));
  });

  for (const each of CASES) {
    const [difference, ourValue] = OUR_RULES[each.id] ?? [];
    it(difference ? `${each.id} differs: ${difference}` : `${each.id} is the same`, () => {
      const [theirs] = Object.values(each.expected);
      const ours = (isRaw(each) ? fromRaw : fromSamples)(each);
      expect(ours).toStrictEqual(ourValue ? ourValue(each) : theirs);
      if (ourValue) expect(ours).not.toEqual(theirs);
    });
  }
});
