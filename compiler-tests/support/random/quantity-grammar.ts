// The part of the grammar that has units, states and lists. `grammar.ts` merges it into its own tables.
//
// A hole such as `<speed>` is a signal of that dimension, in whichever unit. It is rough, as is all that is converted after
// it was read. `<pace>` and `<heat>` are a speed and a temperature that agree to the bit.
import { CELL_COUNT } from "./quantity-channels.js";

export const PRELUDE = `param brisk = 5 [m/s]
signal road = channel(["Speed", "VehSpd"])
signal kmh = road.to("km/h")
signal mps = to(channel(channel_name: ["nowhere", "VehSpd", "Speed"]), "m/s")
signal wheel = channel("wheel").to("km/h", assume: "mph")
signal celsius = channel("temperature").to("°C")
signal fahrenheit = channel("temperature").to("°F")
signal kelvin = channel("temperature").to("K")
signal torque = channel("torque").to("Nm")
signal rpm = channel("turns").to("rpm")
signal pedal = channel("pedal").to("%")
signal fuel = point_channel("fuel", type: number).to("l")
signal lever = states(channel(["Lever", "PRND"]))
signal mode = channel("mode").states()
signal cells = [channel("cell \${i}").to("V") for i in 1..${CELL_COUNT}]`;

const quoted = (texts) => texts.map((text) => JSON.stringify(text));

export const CONSTANTS = {
  pacelimit: ["brisk", "2.5 [m/s]", "18 [km/h]", "22.5 [kph]", "10 [mph]", "0 [mph]"],
  heatlimit: ["5 [°C]", "(-5 [°C])", "50 [°F]", "32 [°F]", "280.65 [K]"],
  offspeed: ["3.1371337 [m/s]", "11.0731973 [mph]", "20.3179137 [km/h]"],
  speedunit: quoted(["km/h", "m/s", "mph"]),
  lengthunit: quoted(["m", "km", "mi", "ft"]),
  powerunit: quoted(["W", "kW", "hp", "PS"]),
  energyunit: quoted(["kJ", "Wh", "kWh"]),
  heatunit: quoted(["°C", "°F", "K"]),
  timeunit: quoted(["ms", "s", "min", "h"]),
  paceedges: ["0..10 [m/s] by 2.5", "0 [km/h]..36 [km/h] by 9", "[0, 5 [m/s], 27 [km/h], inf]", "0..18 by 4.5"],
  heatedges: ["-10..20 [°C] by 5", "[14 [°F], 0 [°C], 283.15 [K], inf]", "14 [°F]..68 [°F] by 9"],
  label: quoted([
    "P",
    "D",
    "D",
    "D",
    "R",
    "d",
    "Seat",
    "2",
    "7",
    "0",
    "2.0",
    "0.0005",
    "U'3",
    'say "no"',
    "a\\b",
    "😀",
  ]),
  /** The two lists of a `states`. */
  naming: [
    '[0, 1, 2], ["P", "R", "D"]',
    '[3, 0.5, -1, 1], ["D", "é", "2", "D"]',
    '[2], ["1"]',
    '0..40, ["G${i}" for i in 0..40]',
  ],
  /** Signals are merged in groups from 9 on, and the groups are merged in groups from 33 on. */
  length: ["1", "2", "3", "3", "8", "9", "9", "12", "17", "33", `${CELL_COUNT}`],
  short: ["2", "3", "9"],
};

export const CHOICES = {
  extreme: ["least", "greatest"],
  bound: ["first_value", "last_value"],
  equality: ["==", "!="],
  /** Lists of numbers whose sums are exact. */
  pack: ['[channel("cell ${i}") for i in 1..<length>]'],
  volts: ['[channel("cell ${i}").to("V") for i in 1..<length>]', "cells"],
  mixed: [
    "[<signal>, <operand>, <k>, <signal>]",
    "[mod(<channel> * j, 5) for j in 1..<short>]",
    '[channel(name) for name in ["a", "b", "gear"]]',
    '[<number>, <k>, a, b, gear, share, odometer, doubled, coarse, <signal>, hold(a, 2s), <k>, channel("cell 1")]',
  ],
  signals: ["<pack>", "<mixed>"],
};

export const LEAVES = {
  pace: ["kmh", "kmh", "mps", "wheel"],
  heat: ["celsius", "fahrenheit", "kelvin"],
  speed: ["<pace>", "<pace>", 'road.to("mph")'],
  distance: ["(<pace> * <d>)"],
  power: ["(torque * rpm).to(<powerunit>)"],
  temperature: ["<heat>"],
  warming: ["(<heat> - 5 [°C])", "(50 [°F] - <heat>)", "diff(<heat>)"],
  ratio: ["pedal", "(<pace> / brisk)"],
  state: ["lever", "lever", "mode", "states(gear, <naming>)"],
  word: ["<bound>(lever)", "<bound>(mode)"],
  amount: ["integral(<pace>)"],
  bulk: ["integral(<pace>).to(<lengthunit>)"],
};

const holding = (x, constant) => [
  ...[
    `where(${x}, <stretches>)`,
    `previous(${x})`,
    `if(<stretches>, ${x}, ${constant})`,
    `coalesce(${x}, ${constant})`,
  ],
];

export const FORMS = {
  pace: [...holding("<pace>", "<pacelimit>"), "<extreme>(<pace>, <pacelimit>)", "tumbling_max(<pace>, <d>)"],
  heat: [...holding("<heat>", "<heatlimit>"), "<extreme>(<heat>, <heatlimit>)"],
  speed: [
    ...["(<speed> + <speed>)", "(<speed> - <speed>)", "(<pacelimit> - <speed>)", "(<speed> + <k>)", "(<k> * <speed>)"],
    ...[
      "<speed>.to(<speedunit>)",
      "(<signal> * 1 [mph])",
      "abs(-<speed>)",
      "(<distance> / <d>)",
      "rate(<distance>, <d>)",
    ],
    ...["if(<stretches>, <speed>, <speed>)", "coalesce([<speed>, <speed>, <k>])", "<extreme>(<k>, <speed>, <speed>)"],
    ...["average([<speed>, <speed>, <pacelimit>])", "total([<speed>, <speed>])", "(<speed> - mean(<speed>))"],
    ...["(<speed> * <ratio>).to(<speedunit>)", "sqrt(pow(<pace>, 2) + kmh * mps).to(<speedunit>)"],
    'running_integral(channel("push").to("m/s²"), <d>)',
    'coalesce(absent.to("mph"), <speed>)',
    "lookup(<temperature>, [32 [°F], 10 [°C], 300 [K]], [1 [m/s], 9 [km/h], 2])",
  ],
  distance: ["cumtrapz(<speed>)", "(<distance> + <distance>).to(<lengthunit>)", "(<speed> * duration())"],
  power: [
    '(2 [t] * channel("push").to("km/h/s") * <pace> / 100).to(<powerunit>)',
    "(<power> - rpm * torque * <ratio>)",
    "tumbling_mean(<power>, <d>)",
  ],
  temperature: [
    ...["<temperature>.to(<heatunit>)", "(<temperature> + <warming>)", "(<warming> + <temperature>)"],
    ...["(<temperature> - <warming>)", "(<temperature> - 5 [K])", "(<temperature> + <k>)", "(<signal> * 1 [°F])"],
    ...["average([<temperature>, <temperature>])", "<extreme>(<temperature>, <temperature>)"],
  ],
  warming: [
    ...["(<temperature> - <temperature>)", "diff(<temperature>)", "(<warming> * <k>)", "<warming>.to(<heatunit>)"],
    ...["(<warming> + <warming>)", "(<temperature> - mean(<temperature>))"],
  ],
  ratio: ["(<speed> / (abs(<speed>) + 1 [mph]))", "(<ratio> + 5%)", '<ratio>.to("%")', "(<warming> / 20 [K])"],
  /** Per-container quantities of any dimension. */
  amount: [
    ...["integral(<speed>).to(<lengthunit>)", "integral(<power>).to(<energyunit>)", "(integral(<speed>) / duration())"],
    ...["mean(<temperature>).to(<heatunit>)", "std(<temperature>)", "increase(<temperature>)", "median(<speed>)"],
    ...["(max(<temperature>) - min(<temperature>))", 'mean(rate(<temperature>, <d>)).to("K/min")'],
    ...["duration(<stretches>).to(<timeunit>)", 'integral(fuel).to("gal")', 'integral(rpm).to("rev")'],
    ...["mean(<extreme>(<volts>))", 'max(total(<volts>) - average(<volts>)).to("mV")', "mean(sin(<ratio>))"],
    "mean(cos(rpm * 1s))",
  ],
  /** The same for the groups of a summary. */
  bulk: [
    ...["(integral(<speed>) / duration()).to(<speedunit>)", "mean(<temperature>).to(<heatunit>)", "std(<temperature>)"],
    ...["increase(<temperature>)", "(max(<temperature>) - min(<temperature>))", "duration().to(<timeunit>)"],
    ...["percentile(<pace>, <percent>, resolution: 2.5 [m/s])", "median(<heat>, resolution: 5 [K])"],
    ...["mean(integral(<power>)).to(<energyunit>)", "share(integral(abs(<pace>)))", "sum(fuel)"],
  ],
  state: [
    ...holding("<state>", "<label>"),
    ...["states(<signal>, <naming>)", 'states(<pace>, [0, 9, 2.5], ["P", "D", "D"])', "states(absent)"],
    ...["where(<state>, <boolean>)", "if(<stretches>, <state>, <state>)", "if(<stretches>, <label>, <label>)"],
    ...["if(<boolean>, <word>, <state>)", "coalesce([<state>, <state>])", "hold(<state>, <gap>)", "sparse(<state>)"],
    ...["resample(<state>, <d>)", "delay(<state>, <shift>)"],
  ],
  /** Per-container texts. */
  word: ["first_value(<state>)", "last_value(<state>)", "if(<boolean>, <word>, <label>)", "coalesce(<word>, <label>)"],

  signal: [
    ...["<extreme>(<signals>)", "position_of_least(<signals>)", "position_of_greatest(<signals>)", "total(<pack>)"],
    ...["coalesce(<signals>)", "position_of_least(<volts>)", 'channel(["nowhere", "b", "a"])'],
  ],
  rough: ["average(<signals>)", "total([<rough>, <rough>, <measure>])"],
  condition: [
    ...[
      "(<pace> <order> <pacelimit>)",
      "(<pacelimit> <order> <pace>)",
      "(<pace> <order> 9)",
      "(<heat> <order> <heatlimit>)",
    ],
    ...["(<pace> in [<pacelimit>, 9, <pacelimit>])", "(<speed> > <speed> + <offspeed>)", "(<warming> > 3.1371337 [K])"],
    ...["(pedal <order> 50%)", "(<extreme>(<volts>) <order> 2500 [mV])"],
    ...["(<state> <equality> <label>)", "(<state> <equality> <state>)", "(<word> <equality> <state>)"],
    ...["(<state> == tag.brand)", "(<state> in [<label>, <label>, <label>])", "has_data(<state>)"],
    '(<state> in ["${i}" for i in 0..40])',
  ],
  intervals: ["segments(<state>)", "segments(<pace>)"],
  points: ["changes(<state>)", "(code <equality> <state>)", "(fuel <order> 1500 [ml])", "peaks(<pace>, 2.5 [m/s])"],
  number: ["count(<state>)", "position_of_greatest([<number>, <k>, <number>])"],
  measure: ["duration(<state>)"],
  boolean: ["(<word> <equality> <label>)", "(<word> in [<label>, <label>])", "(max(<pace>) <order> <pacelimit>)"],
  key: ["<state>", "<word>", "bin(<pace>, <paceedges>)", "bin(<heat>, <heatedges>, closed: right)"],
  tally: ["count(<state>)"],
  figure: ["duration(<state>)"],
};

/** The types that are signals with a unit. */
export const QUANTITY_SIGNALS = ["pace", "heat", "speed", "distance", "power", "temperature", "warming", "ratio"];

export const QUANTITY_WEIGHTS = [
  ...["duration", "duration().to(<timeunit>)", "integral(<speed>)", "integral(<speed>).to(<lengthunit>)"],
  ...["integral(<power>).to(<energyunit>)", "increase(<temperature>)", 'sum(fuel).to("gal")'],
];
