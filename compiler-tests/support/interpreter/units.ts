// The interpreter's own units. One is `{ size, powers, zero, isLevel }`: its size in SI units, the exponents of metre,
// kilogram, second, ampere and kelvin, and the kelvins at its zero. `isLevel` is true of a temperature, false of a
// difference of temperatures, and undefined for all else.

const DIMENSIONS = [
  [[0, 0, 0, 0, 0], { 1: 1, "%": 0.01, rad: 1, deg: Math.PI / 180, rev: 2 * Math.PI }],
  [[1, 0, 0, 0, 0], { m: 1, km: 1000, mi: 1609.344, ft: 0.3048 }],
  [[3, 0, 0, 0, 0], { l: 0.001, ml: 1e-6, gal: 0.003785411784 }],
  [[0, 1, 0, 0, 0], { kg: 1, g: 0.001, t: 1000 }],
  [[0, 0, 1, 0, 0], { ns: 1e-9, us: 1e-6, ms: 0.001, s: 1, min: 60, h: 3600, d: 86400 }],
  [[0, 0, -1, 0, 0], { rpm: Math.PI / 30, "rad/s": 1, "rev/s": 2 * Math.PI }],
  [[1, 0, -1, 0, 0], { "m/s": 1, "km/h": 1 / 3.6, kph: 1 / 3.6, mph: 0.44704 }],
  [[1, 0, -2, 0, 0], { "m/s²": 1, "m/s^2": 1, "km/h/s": 1 / 3.6, g0: 9.80665 }],
  [[2, 1, -2, 0, 0], { Nm: 1, N·m: 1, "lb-ft": 1.3558179483314003, J: 1, kJ: 1000, Wh: 3600, kWh: 3.6e6 }],
  [[2, 1, -3, 0, 0], { W: 1, kW: 1000, hp: 745.6998715822702, PS: 735.49875 }],
  [[2, 1, -3, -1, 0], { V: 1, mV: 0.001 }],
  [[0, 0, 0, 0, 1], { K: 1 }],
  [[0, 0, -1, 0, 1], { "K/s": 1, "K/min": 1 / 60 }],
];

const UNITS = new Map(
  DIMENSIONS.flatMap(([powers, sizes]) =>
    Object.entries(sizes).map(([name, size]) => [name, { size, powers, zero: 0 }]),
  ),
);
UNITS.set("°C", { ...UNITS.get("K"), zero: 273.15, isLevel: true });
UNITS.set("°F", { ...UNITS.get("K"), size: 5 / 9, zero: 273.15 - 160 / 9, isLevel: true });

/** What loggers mean by these. No channel of the tests is a mass. */
const LOGGED = {
  ...Object.fromEntries(["RPM", "1/min", "/min", "U/min", "min^-1"].map((text) => [text, "rpm"])),
  ...{ degC: "°C", "Â°C": "°C", degF: "°F", g: "g0" },
};

export function unitNamed(name) {
  if (!UNITS.has(name)) throw new Error(`The interpreter does not know the unit ${name}.`);
  return UNITS.get(name);
}

/** Undefined if the stored text is missing or no unit. */
export const storedUnit = (text) => UNITS.get(LOGGED[text] ?? text);

export const isRatio = ({ powers }) => powers.every((power) => power === 0);
export const isTemperature = ({ powers }) => String(powers) === String(unitNamed("K").powers);
export const asDifference = (unit) => (isTemperature(unit) ? { ...unit, zero: 0, isLevel: false } : unit);

export const raised = ({ size, powers }, exponent) => ({
  size: size ** exponent,
  powers: powers.map((power) => power * exponent),
  zero: 0,
});

export const multiplied = (a, b) => ({
  size: a.size * b.size,
  powers: a.powers.map((power, index) => power + b.powers[index]),
  zero: 0,
});

/** With all the noise of its arithmetic. */
export function roughlyConverted(value, from, to) {
  if (String(from.powers) !== String(to.powers))
    throw new Error(`The dimensions ${from.powers} and ${to.powers} differ.`);
  const shift = from.isLevel === false || to.isLevel === false ? 0 : (from.zero - to.zero) / to.size;
  return value * (from.size / to.size) + shift;
}

/** A result that is a short decimal on paper is that decimal here. */
export function converted(value, from, to) {
  const rough = roughlyConverted(value, from, to);
  if (from.size === to.size && from.zero === to.zero) return value;
  const short = Number(rough.toFixed(6));
  return Math.abs(rough - short) <= 1e-13 * Math.max(Math.abs(rough), from.zero, to.zero) ? short : rough;
}
