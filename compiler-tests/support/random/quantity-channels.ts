// Channels that each container stores in its own way: under other names, in other units, or with other codes for its states.
import { roughlyConverted, storedUnit } from "../interpreter/units.js";

/** The values are drawn in the first unit. */
const QUANTITIES = {
  speed: { units: ["km/h", "kph", "mph", "mph", "m/s"], next: (dice) => dice.between(0, 8) * 4.5 },
  temperature: { units: ["°C", "degC", "Â°C", "°F", "degF", "K"], next: (dice) => dice.between(-4, 8) * 2.5 },
  torque: { units: ["Nm", "N·m", "lb-ft"], next: (dice) => dice.between(-2, 6) * 5 },
  turns: {
    units: ["rpm", "RPM", "1/min", "/min", "U/min", "min^-1", "rad/s", "rev/s"],
    next: (dice) => dice.between(0, 5) * 30,
  },
  push: { units: ["m/s²", "m/s^2", "g"], next: (dice) => dice.between(-4, 4) / 2 },
  pedal: { units: ["%", "1"], next: (dice) => dice.between(0, 10) * 10 },
  cell: { units: ["V", "V", "mV"], next: (dice) => dice.between(8, 20) / 4 },
  fuel: { units: ["l", "ml", "gal"], next: (dice) => dice.between(0, 6) / 2 },
};

export const CELL_COUNT = 40;

/** Some are numbers, some only look like numbers, and some need quoting. */
const LABELS = [
  ...["P", "P", "R", "D", "D", "D", "d", "D ", "Seat", "P1", "2", "7", "2.5", "2.0", "07", "-0", "1e3", "NaN", "NULL"],
  ...["U'3", 'say "no"', "a\\b", "é", "😀", "ｚ", "", null],
];
const CODES = [0, 1, 2, 3, -1, 2.5, 255];
const NEVER_LABELLED = [7, -0, 0.1, 0.0005, 12345678.5, 2 ** 32, 0.00005, 1e-7];

/** `series` has two ways to make samples from a source of values, and one to make readings. */
export function quantityChannels(dice, isPlain, series) {
  const stored = (name, quantity, make = series.samples, text = dice.pick(quantity.units)) => {
    const [from, to] = [quantity.units[0], text].map(storedUnit);
    const place = dice.pick(["unit", "unit", "taggedUnit", "both"]);
    // Where both are there, the tag is wrong.
    const units = place === "both" ? { unit: text, taggedUnit: "kg" } : { [place]: text };
    return { name, ...units, ...make(() => roughlyConverted(quantity.next(dice), from, to)) };
  };
  const labelled = (name) => ({
    name,
    states: CODES.filter((_, index) => index === 0 || dice.chance(80)).map((code, index) => [
      code,
      index === 0 ? dice.pick(["P", "D"]) : dice.pick(LABELS),
    ]),
    ...series.samples(() => dice.pick(dice.chance(12) ? NEVER_LABELLED : CODES)),
  });
  const { speed, cell, fuel } = QUANTITIES;
  const unitless = { unit: dice.pick([null, "", "-", "furlongs"]), taggedUnit: null };
  const choices = [
    [[stored("Speed", speed)], [stored("VehSpd", speed)], [stored("VehSpd", speed), stored("Speed", speed)]],
    [[stored("wheel", speed)], [{ ...stored("wheel", speed, series.samples, "mph"), ...unitless }]],
    ...["temperature", "torque", "turns", "push", "pedal"].map((name) => [[stored(name, QUANTITIES[name])]]),
    [[stored("fuel", fuel, series.readings)]],
    [[labelled("Lever")], [labelled("PRND")], [labelled("PRND"), labelled("Lever")]],
    [[labelled("mode")]],
  ];
  const cells = Array.from({ length: CELL_COUNT }, (_, index) => stored(`cell ${index + 1}`, cell, series.few));
  return [
    ...choices.filter(() => isPlain || dice.chance(93)).flatMap((each) => dice.pick(each)),
    ...(isPlain || dice.chance(85) ? cells : cells.toSpliced(dice.between(0, CELL_COUNT - 1), 1)),
  ];
}
