import { CHOICES, CONSTANTS, FILTERS, FORMS, LEAVES, PRELUDE, SCANNED_FORMS, STATISTICS, WEIGHTS } from "./grammar.js";
import { FORMS as QUANTITY_FORMS, QUANTITY_SIGNALS, QUANTITY_WEIGHTS } from "./quantity-grammar.js";

const HOLE = /<([a-z]+)>/g;
const AGGREGATIONS = [
  ...["histogram", "histogram", "histogram", "scanned", "scanned", "stats", "stats", "stats", "values"],
  ...["summary", "scannedSummary", "verdicts", "rainflow", "quantityBins", "byStates"],
];
/** The types that can stand only in a summary. */
const OF_SUMMARIES = ["key", "tally", "figure", "bulk"];

const listed = (byType) => Object.entries(byType).flatMap(([type, forms]) => forms.map((form) => [type, form]));

/** Every form of the grammar, as `[type, form]`. */
export const ALL_FORMS = listed(FORMS);

/** The options of `caseOf` for a program that is all about units, states and lists. */
export const OF_QUANTITIES = {
  among: listed(QUANTITY_FORMS),
  kinds: ["byStates", "byStates", "quantityBins", "values"],
};

/** Writes a program. In a shape, `#` stands for the suffix of its names, and constants are still holes. */
class Writer {
  lines = [PRELUDE];
  /** Names that later definitions may use, by type. */
  named = {};
  count = 0;

  constructor(dice, depth) {
    this.dice = dice;
    this.depth = depth;
  }

  expand(form, depth = this.dice.between(0, this.depth)) {
    const { dice } = this;
    return form.replace(HOLE, (hole, type) => {
      if (type in CONSTANTS || type === "same") return hole;
      if (type in CHOICES) return this.expand(dice.pick(CHOICES[type]), depth);
      if (this.named[type] && dice.chance(12)) return dice.pick(this.named[type]);
      return depth > 0 && dice.chance(75)
        ? this.expand(dice.pick(FORMS[type] ?? SCANNED_FORMS[type]), depth - 1)
        : this.expand(dice.pick(LEAVES[type]), 0);
    });
  }

  /** Adds a shape, often several times with other constants: such twins share their SQL. Gives the first suffix. */
  add(shape) {
    const { dice } = this;
    const filled = (text) =>
      text.replaceAll("<same>", dice.pick(CONSTANTS.channel)).replace(HOLE, (_, type) => dice.pick(CONSTANTS[type]));
    const suffix = `_${++this.count}`;
    const named = (ending) => shape.replace(/(\w+)#/g, (_, stem) => ending(stem));
    this.lines.push(filled(named((stem) => stem + suffix)));
    if (dice.chance(25)) this.lines.push(filled(named((stem) => `${stem}${suffix}_twin`)));
    else if (dice.chance(15)) {
      const body = named((stem) => `\`${stem}${suffix}_\${n}\``).replace("<k>", "n");
      this.lines.push(`for n in 1..2 {\n${filled(body)}\n}`);
    }
    return suffix;
  }

  /** Adds a definition through which all of a value can be seen. */
  observe(type, form) {
    if (OF_SUMMARIES.includes(type)) return this.summary({ [type]: form });
    const value = this.expand(form);
    const suffix = this.add(`signal x# = ${value}${this.observer(type, value)}`);
    // A name may be a reducer's, and then covers the container wherever it is used.
    this.named[type] = [...(this.named[type] ?? []), `x${suffix}`];
  }

  observer(type, value) {
    if (["signal", "rough", ...QUANTITY_SIGNALS].includes(type)) return " { persist: true }";
    if (type === "state")
      return "\nevent e# = segments(x#)\nstats s# of x# during e# { statistics: [start, end, count, duration] }";
    if (type === "condition") return "\nevent e# = x#\ncheck c# = x#\nsignal bounds# = if(x#, 1, 0) { persist: true }";
    if (type === "intervals" || type === "points") return "\nevent e# = x#";
    if (type === "texts") return "\nevent e# = points(x#)\nvalues v# of x# at e#";
    if (type === "readings" || type === "lone")
      return "\nevent e# = points(x#)\nvalues v# of x# at e#\nstats s# of x# { statistics: [count, sum] }";
    const measure = (x) => (type === "boolean" ? `if(${x}, 1, 0)` : x);
    const measures = `{ own: ${measure(value)}, whole: ${measure("x#")} }`;
    const check = type === "boolean" ? `\ncheck c# = x#\nevent whole# = x#\ncheck each# for each e# = ${value}` : "";
    return `\nevent e# = ${this.expand("<stretches>")}\nstats s# during e# { measures: ${measures} }${check}`;
  }

  /** An event's declaration and the clause that names it, or neither. */
  during() {
    return this.dice.chance(65) ? [`event e# = ${this.expand("<occasion>")}\n`, " during e#"] : ["", ""];
  }

  histogram() {
    const { dice } = this;
    const [event, during] = this.during();
    const ofInstants = dice.chance(15);
    const ownAxes = ofInstants ? [["<readings>"], ["<readings>", "<signal>"], ["<lone>", "<readings>"]] : undefined;
    const axes = dice.pick(ownAxes ?? [["<signal>"], ["<signal>"], ["<signal>", "<signal>"]]);
    const weights = ofInstants ? ["sum(<signal>)", "sum(<lone>)"] : WEIGHTS;
    this.add(event + this.binning(axes, during, weights));
  }

  binning(axes, during, weights, depth) {
    const { dice } = this;
    const properties = [
      axes.length === 1 ? "bins: <edges>" : "x_bins: <few>, y_bins: <few>",
      ...(dice.chance(50) ? [`closed: ${dice.pick(["left", "right", "right"])}`] : []),
      ...(dice.chance(60) ? [`weight: ${dice.pick(weights)}`] : []),
    ];
    return this.expand(`histogram h# of ${axes.join(", ")}${during} { ${properties.join(", ")} }`, depth);
  }

  scanned() {
    const { dice } = this;
    const depth = dice.between(0, 2);
    const axes = dice.several(1, 2, () => "<own>");
    const weights = ["integral(<own>)", "sum(<own>)", "duration(unit: <unit>)"];
    const lines = [
      "event e# = <owntest>\ncheck c# = <owntest>\nsignal in# = <own>",
      `stats s# of in# { statistics: [${this.statistics("signal")}], measures: { m: duration(<owntest>), load: tag.load, mass: metric.mass } }`,
      this.binning(axes, dice.pick(["", " during e#"]), weights, depth),
    ];
    this.add(this.expand(lines.join("\n"), depth));
    // The other channels meet percentiles and fine bins, after which a cell of the scan holds just one value.
    const coarse = "event e# = <owntest>\nhistogram h# of <own> during e# { bins: [-inf, 1, inf] }";
    this.add(this.expand(coarse, depth).replaceAll("<same>", "coarse"));
  }

  statistics(type) {
    return [...new Set(this.dice.several(1, 6, () => this.dice.pick(STATISTICS[type])))].join(", ");
  }

  stats() {
    const { dice } = this;
    const [event, during] = this.during();
    const type = dice.pick(["signal", "signal", ...Object.keys(STATISTICS)]);
    const inputs = dice.several(1, 2, (index) => `in${index}#`);
    const measures = dice.chance(40) ? this.expand(", measures: { m: <measure>, n: <number> }") : "";
    const signals = inputs.map((name) => `signal ${name} = ${this.expand(`<${type}>`)}\n`).join("");
    this.add(
      `${event}${signals}stats s# of ${inputs.join(", ")}${during} { statistics: [${this.statistics(type)}]${measures} }`,
    );
  }

  values() {
    const inputs = "signal p# = <rough>\nsignal q# = <readings>\nsignal r# = <state>\n";
    this.add(this.expand(`${inputs}event e# = <points>\npage 2 { values v# of p#, q#, r#, code at e# }`));
  }

  /** `shown` may have a form for each of the types of a summary. */
  summary(shown = {}) {
    const { dice } = this;
    const [event, during] = this.during();
    const keys = dice.several(0, shown.key ? 1 : 2, () => "<key>");
    if (shown.key) keys.splice(dice.between(0, keys.length), 0, shown.key);
    const measures = [
      shown.tally ?? "<tally>",
      shown.figure ?? shown.bulk ?? "<figure>",
      ...dice.several(0, 2, () => "<figure>"),
    ];
    this.add(event + this.expand(this.grouping(during, keys, measures)));
  }

  /** Only the first measure ranks the groups, so it must be a tally. */
  grouping(during, keys, measures) {
    const { dice } = this;
    const record = (stem, items) => `{ ${items.map((item, index) => `${stem}${index}: ${item}`).join(", ")} }`;
    const properties = [
      ...(keys.length > 0 ? [`by: ${record("k", keys)}`] : []),
      `measures: ${record("m", measures)}`,
      ...(dice.chance(25) ? [`${dice.pick(["top", "bottom"])}: <rows>`] : []),
    ];
    return `summary g#${during} { ${properties.join(", ")} }`;
  }

  /** A summary of one channel, which the grouped scan can take on. */
  scannedSummary() {
    const { dice } = this;
    const keys = dice.several(0, 2, () => dice.pick(["<owntest>", "bin(<own>, <few>)", "tag.brand", "<boolean>"]));
    const first = dice.pick(["min(<own>)", "count(<own>)", "percentile(<own>, <percent>, resolution: <resolution>)"]);
    const others = ["mean(<own>)", "std(<own>)", "integral(<own>)", "sum(<own>)", "duration(<owntest>)", "duration()"];
    const measures = [first, ...dice.several(1, 3, () => dice.pick(others))];
    const [event, during] = dice.chance(30) ? ["event e# = <owntest>\n", " during e#"] : ["", ""];
    this.add(this.expand(event + this.grouping(during, keys, measures), dice.between(0, 1)));
  }

  /** A summary with one text key or several. */
  byStates() {
    const { dice } = this;
    const [event, during] = this.during();
    const keys = dice.several(0, 2, () => dice.pick(["<state>", "<state>", "<word>", "<key>"]));
    keys.splice(dice.between(0, keys.length), 0, "<state>");
    const first = dice.pick(["<tally>", "count(<state>)", "percentile(<pooled>, <percent>, resolution: <resolution>)"]);
    const others = dice.several(1, 3, () => dice.pick(["<bulk>", "<figure>", "mean(<number>)", "share(duration())"]));
    this.add(event + this.expand(this.grouping(during, keys, [first, ...others])));
  }

  quantityBins() {
    const { dice } = this;
    const [event, during] = this.during();
    const weight = `weight: ${dice.pick(QUANTITY_WEIGHTS)}`;
    const shape = dice.pick([
      `histogram h# of <pace>${during} { bins: <paceedges>, ${weight} }`,
      `histogram h# of <heat>${during} { bins: <heatedges>, closed: right, ${weight} }`,
      `histogram h# of <heat>, <pace>${during} { x_bins: <heatedges>, y_bins: <paceedges>, ${weight} }`,
      "rainflow r# of <heat> { range_bins: [0, 3.1 [K], 11.3 [K], inf], mean_bins: [-inf, 1.1 [°C], 44.78 [°F], inf] }",
    ]);
    this.add(event + this.expand(shape));
  }

  verdicts() {
    const { dice } = this;
    const occasion = dice.pick(["<occasion>", "around(<points>, <reach>)", undefined]);
    const test = dice.pick(["<boolean>", "always(<stretches>)", "eventually(<stretches>)", "<measure> < <offbeat>"]);
    const properties = [
      "threshold: <percent>",
      `inconclusive: ${dice.pick(["fail", "fail", "ignore"])}`,
      "severity: warning",
      dice.pick(["measures: { m: <measure>, n: <number> }", "measures: { n: <number> }"]),
    ].filter(() => dice.chance(50));
    const head = occasion ? `event e# = ${occasion}\ncheck c# for each e#` : "check c# for each container";
    this.add(this.expand(`${head} = ${test} { ${properties.join(", ")} }`));
  }

  rainflow() {
    const { dice } = this;
    const bins = dice.pick(["range_bins: <edges>", "range_bins: <few>, mean_bins: <few>"]);
    const lines = [
      `signal in# = <signal>\nrainflow r# of in# { ${bins}${dice.pick(["", ", closed: right"])} }`,
      "stats s# { measures: { m: damage(in#, <exponent>) } }",
    ];
    this.add(this.expand(lines.join("\n")));
  }
}

/** A program that shows each of `forms`, and has `aggregations` more of these `kinds`. Operands nest up to `depth`. */
export function programOf(dice, { forms, aggregations, depth, kinds = AGGREGATIONS }) {
  const writer = new Writer(dice, depth);
  if (dice.chance(15)) writer.lines.push(`containers where ${dice.pick(FILTERS)}`);
  for (const [type, form] of forms) writer.observe(type, form);
  for (let index = 0; index < aggregations; index++) writer[dice.pick(kinds)]();
  return `${writer.lines.join("\n")}\n`;
}
