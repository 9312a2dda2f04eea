// What random programs are made of. `<name>` is a hole for one of that name's forms.
//
// Sums may differ in the last bit between engines, and so may functions such as `exp`. Such results are "rough": they
// only enter continuous functions, and are only compared with thresholds that no likely value hits. All other
// numbers must agree to the bit, so they may be compared, rounded and binned freely.
import * as quantities from "./quantity-grammar.js";

/** Joins the forms of each type. */
const merged = (own, more) =>
  Object.fromEntries(
    Object.keys({ ...own, ...more }).map((type) => [type, [...(own[type] ?? []), ...(more[type] ?? [])]]),
  );

export const PRELUDE = `param limit = 2
param pause = 1500ms
signal a = channel("a")
signal b = channel(channel_name: "b")
signal gear = channel("gear")
signal share = channel("share")
signal odometer = channel("odometer")
signal extreme = channel("extreme")
signal coarse = channel("coarse")
signal doubled = alias("doubled")
signal absent = channel("absent") { optional: true }
signal level = point_channel("level", type: number)
signal code = point_channel("code", type: string)
signal top = max(a)
fn above(x, threshold) = (x > threshold).min_duration(1s)
fn spread(x) = max(x) - min(x)
fn excess(x, base) = max(x - base) + base
${quantities.PRELUDE}`;

/** Filled in last, and afresh for each twin of a definition, so that twins differ only here. */
export const CONSTANTS = {
  ...quantities.CONSTANTS,
  channel: ["a", "a", "a", "a", "b", "b", "b", "b", "gear", "gear", "share", "odometer", "odometer", "doubled"],
  k: ["0", "1", "1", "2", "2", "3", "0.5", "2.5", "(-1)", "0.3", "limit"],
  offbeat: ["0.1371337", "1.0731973", "2.3179137"],
  d: ["500ms", "1s", "1s", "2s", "2s", "3s", "700ms", "5s", "pause"],
  gap: ["0s", "500ms", "1s", "1s", "2s", "3s", "pause", "(pause - 1s)"],
  shift: ["0s", "500ms", "2s", "1us", "-1s", "-2500ms"],
  percent: ["0%", "10%", "25%", "50%", "75%", "99.5%", "100%"],
  bit: ["0", "1", "2"],
  text: ['"P1"', '"P2"', '"U\'3"', '"é"'],
  edges: [
    ...["0..5", "-3..5 by 2", "0..1 by 0.01", "0..1 by 0.1", "-2..4 by 0.5", "0.07..0.7 by 0.07"],
    ...["[0, 1, 2.5, inf]", "[-inf, 0, 0.3, 3]", "[-inf, inf]", "[1, 2]"],
  ],
  /** The two lists of a `lookup`. Tables of like length share their SQL. */
  table: [
    ...["[0, 1, 2.5, 4], [10, -2, 3, 3.5]", "[-1, 0.5, 1, 2, 3], [0, 4, 4, 1, -2]", "[1, 3], [2, 0]"],
    ...["-2..4 by 0.02, 0..300", "0..4 by 0.01, -100..100 by 0.5"],
  ],
  /** Lists that are searched, and not compared with one by one. */
  many: ["(1..40)", "(-30..2 by 0.5)", "(0..100 by 2)", "(0.5..200.5)"],
  few: ["0..4 by 2", "-1..2", "[-inf, 1, 3, inf]", "[0, 0.3, 2.5]"],
  /** The three lists of a `lookup2`. */
  map: [
    "[0, 2], [1, 3], [[0, 1], [4, -2]]",
    "[-1, 0.5, 4], [0, 2], [[1, 2], [3, 3], [-2, 0.5]]",
    "0..2, [-2, 0, 0.3, 5], [[0, 1, 2, 3], [9, 7, 5, 3], [0, 0, 8, -1]]",
  ],
  /** The two ends of an `around`. */
  reach: ["0s, 2s", "0s, 500ms", "-1s, 1s", "-3s, -1s", "1s, 5s", "-700ms, pause"],
  exponent: ["1", "2", "3", "5", "0.5"],
  prominence: ["0", "0.3", "0.5", "1", "2", "limit", "3"],
  resolution: ["1", "1", "2", "0.5", "0.1", "0.01", "0.07"],
  rows: ["1", "2", "3", "limit", "50"],
  zone: ['"UTC"', '"Europe/Berlin"', '"America/Los_Angeles"', '"Asia/Kathmandu"', '"Pacific/Kiritimati"'],
};

/** What a hole becomes when the expression is deep enough. */
export const LEAVES = {
  ...quantities.LEAVES,
  signal: ["<channel>"],
  rough: ["<channel>"],
  own: ["<same>"],
  owntest: ["(<same> <order> <k>)", "(<same> * <same> > <same> + <k>)"],
  condition: ["(<channel> <order> <k>)"],
  intervals: ["windows(<d>)", "segments(<channel>)", "sequence(<channel> > 0, windows(<d>))", "container"],
  points: ["changes(<channel>)", "rising_edges(<channel>)", "points(level)", "points(code)"],
  readings: ["level", "where(<channel>, changes(<channel>))"],
  lone: ["where(<channel>, changes(<channel>))"],
  texts: ["code"],
  number: ["tag.load * 1", "abs(metric.mass)", "max(<channel>)", "top"].map((form) => `(${form})`),
  measure: ["mean(<channel>)", "duration()"],
  boolean: ['(tag.brand == "Seat")', "(tag.load > 1)", "(max(<channel>) > <k>)"],
  key: ["tag.brand", "metric.container_id", "(<channel> <order> <k>)", "bin(<channel>, <few>)"],
  tally: ["max(<channel>)", "count(<channel>)", "count(metric.container_id)"],
  figure: ["mean(<channel>)", "integral(<channel>)", "duration()"],
};

const exactMath = (x, y) => [
  ...["+", "-", "*", "/"].map((operator) => `(${x} ${operator} ${y})`),
  ...["abs", "sqrt", "floor", "ceil", "round", "-"].map((name) => `${name}(${x})`),
  `(${y} - ${x})`,
  `mod(${x}, ${y})`,
  `least(${x}, ${y})`,
  `greatest(${y}, ${x}, <k>)`,
];

/** Holes that stand for one of several others, or for a word. They add no depth. */
export const CHOICES = {
  ...quantities.CHOICES,
  order: [">", ">=", "<", "<=", ">", ">=", "==", "!="],
  stretches: ["<condition>", "<intervals>"],
  /** What an event may be. */
  occasion: ["<stretches>", "<stretches>", "<stretches>", "<stretches>", "<boolean>"],
  operand: ["<signal>", "<signal>", "<signal>", "<k>", "<k>", "<number>", "<number>", "tag.load", "metric.mass"],
  peer: ["<own>", "<k>", "<k>"],
  // Sums of these overflow or cancel, so they are only compared.
  wild: [...exactMath("extreme", "<operand>"), "(extreme * extreme * 0)", "(1 / (extreme + extreme))", "diff(extreme)"],
  numeric: ["<signal>", "<signal>", "<readings>"],
  unit: ["ns", "us", "ms", "s", "min", "h", "d"],
  period: ["year", "month", "week", "day"],
  time: ["metric.seen", "metric.seen", "metric.logged", "metric.start_ts", "tag.built"],
  /** What a summary can pool. */
  pooled: ["<signal>", "<signal>", "<readings>", "<number>"],
};

const reshaping = (c) => [
  ...["expand", "shrink"].flatMap((name) => [
    `${name}(${c}, <gap>)`,
    `${name}(${c}, before: <gap>, after: <gap>)`,
    `${c}.${name}(after: <d>)`,
  ]),
  ...["min_duration", "max_duration", "merge_gaps", "debounce"].map((name) => `${name}(${c}, <gap>)`),
  ...["complete", "first", "last"].map((name) => `${name}(${c})`),
  `keep(${c}, <boolean>)`,
  `keep(${c}, <measure> > <offbeat>)`,
  `keep(${c}, duration() >= <d>)`,
  `delay(${c}, <shift>)`,
];

const stepwise = (x) => [
  `where(${x}, <stretches>)`,
  `where(${x}, <boolean>)`,
  `resample(${x}, <d>)`,
  `previous(${x})`,
  `hold(${x}, <gap>)`,
  `if(<stretches>, ${x}, ${x})`,
  `if(<boolean>, ${x}, ${x})`,
  `coalesce(${x}, ${x})`,
];

/** Pointwise in one channel, `<same>`: what the grouped scan takes on. */
export const SCANNED_FORMS = {
  own: [...exactMath("<own>", "<peer>"), "if(<owntest>, <peer>, <own>)", "coalesce(<own>, <own>)"],
  owntest: [
    ...[
      "(<own> <order> <peer>)",
      "(<k> <order> <own>)",
      "(<own> in [<k>, <k>])",
      "bit(<own>, <bit>)",
      "(not <owntest>)",
    ],
    ...["and", "or", "==", "!="].map((operator) => `(<owntest> ${operator} <owntest>)`),
    ...["if(<owntest>, <owntest>, false)", "coalesce(<owntest>, <owntest>)", "(<owntest> == false)"],
  ],
};

const PLAIN_FORMS = {
  signal: [
    ...exactMath("<signal>", "<operand>"),
    ...stepwise("<signal>"),
    ...["tumbling_min(<signal>, <d>)", "tumbling_max(<signal>, <d>)", "diff(<signal>)", "sparse(<signal>)"],
    ...["delay(<signal>, <shift>)", 'sql("sign", <signal>)', "if(<stretches>, <operand>, <number>)"],
    ...["if(<boolean>, <number>, <signal>)", "coalesce(<signal>, <number>)", "coalesce(absent, <signal>, <k>)"],
    ...["coalesce(<number>, <signal>)", "if(<stretches>, <k>, <operand>)", "if(<boolean>, <signal>, <k>)"],
  ],
  rough: [
    ...["ln(<signal>)", "log10(<signal>)", "exp(least(<rough>, 3))", "sin(<rough>)", "cos(<rough>)", "tan(<channel>)"],
    ...["atan2(<signal>, <operand>)", "pow(<channel>, <k>)", "pow(<channel>, <channel>)", 'sql("cbrt", <signal>)'],
    ...["lookup(<rough>, <table>)", "tumbling_mean(<rough>, <d>)", "rate(<rough>, <d>)"],
    ...["moving_mean(<rough>, <d>, <d>)", "running_integral(<rough>, <d>)", "cumtrapz(<rough>)"],
    ...["(<rough> - <measure>)", "(<rough> * <rough>)", "diff(<rough>)", "where(<rough>, <stretches>)"],
    ...["asin(<signal> / 2)", "acos(<signal> / 2)", "atan(<rough>)", "(<rough> * pi)"],
    ...["lookup2(<rough>, <rough>, <map>)", "lookup2(<operand>, <rough>, <map>)"],
    ...["(gps_distance(<channel>, <channel>) / 1e5)", "(gps_distance(<channel> * 8, atan(<signal>) * 110) / 1e6)"],
  ],
  condition: [
    ...[">", ">=", "<", "<=", "==", "!="].map((operator) => `(<signal> ${operator} <operand>)`),
    ...["and", "or"].flatMap((operator) => [
      `(<stretches> ${operator} <stretches>)`,
      `(<condition> ${operator} <condition> ${operator} <condition>)`,
      `(<boolean> ${operator} <stretches>)`,
    ]),
    ...["(<wild> <order> <k>)", "(<wild> <order> <wild>)", "has_data(<wild>)", "bit(<wild>, <bit>)"],
    ...["has_data(exp(<wild>))", "has_data(pow(extreme, <k>) + sin(extreme) + ln(extreme))"],
    ...reshaping("<condition>"),
    ...stepwise("<condition>"),
    ...["(not <stretches>)", "(<rough> > <offbeat>)", "(<signal> > mean(<signal>) + <offbeat>)"],
    ...["(<signal> in [<k>, <k>, 4])", "bit(<signal>, <bit>)", "has_data(<signal>)", "has_data(<condition>)"],
    ...["latch(<stretches>, <stretches>)", "sparse(<condition>)", "above(<signal>, threshold: <number>)"],
    ...["coalesce(<condition>, <boolean>)", "coalesce(<condition>, <intervals>)", "(<condition> != <condition>)"],
    ...["if(<stretches>, <boolean>, <stretches>)", "coalesce(<condition>, false)", "(<condition> == true)"],
    ...[
      "min_duration(<boolean>, <d>)",
      "shrink(<boolean>, <gap>)",
      "where(<boolean>, <stretches>)",
      "has_data(<boolean>)",
    ],
    ...[
      "latch(<boolean>, <stretches>)",
      "resample(<boolean>, <d>)",
      "keep(<boolean>, <boolean>)",
      "delay(<boolean>, <shift>)",
    ],
    ...["where(<condition>, limit > <k>)", "(<signal> in <many>)"],
  ],
  intervals: [
    ...reshaping("<intervals>"),
    ...["segments(<signal>)", "segments(<condition>)", "intervals_between_falling_edges(<signal>)", "windows(<d>)"],
    ...["expand(<points>, <d>)", "expand(<points>, before: <gap>)", "from_until(<points>, <points>)", "container"],
    ...["sequence(<stretches>, <stretches>)", "sequence(<stretches>, <stretches>, max_overlap: <gap>)"],
    ...["sequence(<stretches>, <stretches>, <stretches>)", "sequence(<boolean>, <stretches>)", "segments(<boolean>)"],
    ...["around(<points>, <reach>)", "around(<stretches>, <reach>)"],
  ],
  points: [
    ...["rising_edges", "falling_edges", "changes"].flatMap((name) => [`${name}(<signal>)`, `${name}(<stretches>)`]),
    ...["start_points(<stretches>)", "end_points(<stretches>)", "first(<points>)", "last(<points>)"],
    ...["(<points> or <points>)", "(<points> and <points>)", "(<points> and <stretches>)", "(<boolean> and <points>)"],
    ...["points(<readings>)", "points(<texts>)", "(<readings> <order> <operand>)", "(<readings> in [1, 2, <k>])"],
    ...[
      "(<texts> <order> <text>)",
      "(per(<stretches>, duration()) <order> <d>)",
      "(<lone> <order> <readings>)",
      "(<texts> == <text>)",
      "(<texts> != <text>)",
      '(<texts> in [<text>, "p1"])',
      "bit(<readings>, <bit>)",
    ],
    ...["delay(<points>, <shift>)", "end_points(<boolean>)", "(<readings> in <many>)"],
    "peaks(<signal>, <prominence>)",
  ],
  /** Point signals that may repeat an instant. Two of them cannot be paired. */
  readings: [
    ...["per(<stretches>, <number>)", "where(<readings>, <stretches>)", "where(<readings>, <points>)"],
    ...["where(<readings>, <boolean>)", "per(<boolean>, <number>)"],
    ...["delay(<readings>, <shift>)", "(<readings> * <operand>)", "(<operand> / <readings>)", "round(<readings>)"],
    ...[
      "<lone>",
      "mod(<readings>, <operand>)",
      'sql("sign", <readings>)',
      "(<readings> + <lone>)",
      "least(<readings>, <signal>)",
    ],
  ],
  /** Point signals with one value at an instant. */
  lone: ["where(<signal>, <points>)", "per(<condition>, <number>)", "(<lone> - <signal>)", "delay(<lone>, <shift>)"],
  texts: ["where(<texts>, <stretches>)", "where(<texts>, <points>)", "where(<texts>, <boolean>)"],
  number: [
    ...["min", "max", "median", "first_value", "last_value", "count"].map((name) => `${name}(<numeric>)`),
    ...["percentile(<numeric>, <percent>)", "count(<stretches>)", "count(<points>)", "count(<texts>)"],
    ...["(<number> + <number>)", "(<number> / count(<signal>))", "if(<boolean>, <number>, <number>)"],
    ...["coalesce(<number>, <number>)", "greatest(<number>, <number>)", "spread(<signal>)"],
    ...["excess(<signal>, min(<signal>))", "count(<boolean>)"],
  ],
  measure: [
    ...["mean", "std", "integral", "sum"].flatMap((name) => [`${name}(<rough>)`, `${name}(<readings>)`]),
    ...["increase(<rough>)", "max(<rough>)", "median(<rough>)", "duration(<stretches>)", "duration(<signal>)"],
    ...["duration()", "duration(<stretches>, unit: min)", "(<measure> - <measure>)", "(<measure> * <number>)"],
    ...["duration(<boolean>)", "lookup(<measure>, <table>)"],
    ...["time_of_max(<numeric>)", "time_of_min(<numeric>)", "lookup2(<measure>, <number>, <map>)"],
    "ln(1 + damage(<signal>, <exponent>))",
  ],
  boolean: [
    ...[
      "(<number> <order> <number>)",
      "(<number> <order> <k>)",
      "(<measure> < <offbeat>)",
      "(not <boolean>)",
      "(<number> in [1, <k>])",
    ],
    ...["(<boolean> and <boolean>)", "(<boolean> or <boolean>)", '(tag.brand != "Audi")', "(metric.mass >= <k>)"],
    ...['(tag.brand in ["Audi", "Seat"])', "(tag.built >= @2021-01-01)", "(tag.load in [1, 2.5])"],
    "(<number> in <many>)",
    ...["always", "eventually"].flatMap((name) => [`${name}(<condition>)`, `${name}(<intervals>)`]),
    '(<period>(<time>) >= "2021-01")',
  ],
  /** The keys of a summary. */
  key: [
    ...["tag.load", "metric.mass", "<number>", "<boolean>", "<condition>", "<intervals>"],
    ...["year", "month", "week", "day"].map((name) => `${name}(<time>, time_zone: <zone>)`),
    ...["<period>(<time>)", "bin(<signal>, <edges>)", "bin(<signal>, <few>, closed: right)"],
    ...["bin(<number>, <few>)", "bin(tag.load, <edges>, closed: right)"],
  ],
  /** The measures of a summary that agree to the bit, and so can rank its groups. */
  tally: [
    ...["min(<pooled>)", "max(<pooled>)", "count(<pooled>)", "max(tag.load)", "count(metric.mass)"],
    ...["median(<pooled>, resolution: <resolution>)", "percentile(<pooled>, <percent>, resolution: <resolution>)"],
    ...["<stretches>", "<points>", "<texts>", "<boolean>", "container"].map((x) => `count(${x})`),
    ...["(<tally> - <tally>)", "(<tally> / <tally>)", "if(<tally> > <k>, <tally>, <k>)", "coalesce(<tally>, <k>)"],
    ...["spread(<signal>)", "excess(<signal>, min(<signal>))", "share(count(<pooled>))"],
  ],
  /** Its rough measures. A share is of amounts that cannot cancel. */
  figure: [
    ...["mean", "std", "sum"].flatMap((name) => [`${name}(<rough>)`, `${name}(<readings>)`, `${name}(<measure>)`]),
    ...["integral(<rough>)", "integral(<readings>)", "increase(<rough>)", "max(<rough>)"],
    ...["duration(<stretches>)", "duration(<signal>)", "duration(<boolean>)", "duration(unit: min)"],
    ...["(<figure> - <figure>)", "(<figure> * <tally>)", "(<figure> / duration())", "lookup(<figure>, <table>)"],
    ...["share(duration())", "share(integral(abs(<signal>)))", "share(duration(<stretches>) * share(duration()))"],
  ],
};

export const FORMS = merged(PLAIN_FORMS, quantities.FORMS);

export const WEIGHTS = [
  ...["duration", "duration(unit: <unit>)", "duration / 60", "integral(<rough>)", "integral(<signal>) / 3600"],
  ...["integral(<readings>)", "increase(<rough>)", "increase(odometer) * 1000", "sum(<rough>)", "2 * sum(<signal>)"],
  "sum(<readings>)",
  "sum(<lone>)",
  "integral(where(<rough>, <boolean>))",
];

const OF_NUMBERS = ["min", "max", "mean", "std", "median", "p0", "p25", "p90", '"p99.5"', "p100", "sum", "count"];
const OF_READINGS = [...OF_NUMBERS, "start", "end", "first_value", "last_value", "integral"];

/** The statistics that each type of input has. */
export const STATISTICS = {
  signal: [...OF_READINGS, "increase", "duration"],
  rough: [...OF_READINGS, "increase", "duration"],
  readings: OF_READINGS,
  stretches: ["count", "duration"],
  points: ["count"],
  speed: [...OF_READINGS, "increase", "duration"],
  temperature: ["min", "max", "mean", "std", "median", "p90", "count", "start", "increase"],
  state: ["count", "duration", "start", "end", "first_value", "last_value"],
};

export const FILTERS = ['tag.brand != "Audi"', "tag.load >= 0 or metric.mass > 1", 'not (tag.brand == "seat")'];
