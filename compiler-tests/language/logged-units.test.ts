import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { unitNamed } from "../../src/base/units/spelling.js";
import { conversionFrom, isKnownUnit } from "../../src/base/units/stored.js";
import { ROOT } from "../support/environment.js";

// Every text that stands in the place of a unit in the shared logs, MDF files and DBC files.

/** The spellings, another unit of their dimension, and what a reading of 1 is in that unit. */
const UNITS = [
  [["%"], "1", 0.01],
  [["count", "ratio"], "1", 1],
  [["m"], "km", 0.001],
  [["mm"], "m", 0.001],
  [["km"], "m", 1000],
  [["Feet"], "m", 0.3048],
  [["ns"], "s", 1e-9],
  [["us"], "s", 1e-6],
  [["ms"], "s", 0.001],
  [["s", "sec", "Sec", "seconds"], "ms", 1000],
  [["minutes"], "s", 60],
  [["hours"], "s", 3600],
  [["km/h", "Km/h", "kph", "kmh"], "m/s", 1 / 3.6],
  [["MPH"], "km/h", 1.609344],
  [["m/s"], "km/h", 3.6],
  [["m/s^2"], "km/h/s", 3.6],
  [["m/s^3"], "mm/s³", 1000],
  [["g"], "m/s²", 9.80665],
  [["mg"], "m/s²", 0.00980665],
  [["deg", "degrees", "deg before TDC"], "rad", Math.PI / 180],
  [["degrees/s"], "rpm", 1 / 6],
  [["rpm", "RPM", "U/  min"], "rad/s", Math.PI / 30],
  [["g/s", "grams/sec"], "kg/h", 3.6],
  [["L/h"], "ml/min", 1000 / 60],
  [["mpg"], "km/l", 1.609344 / 3.785411784],
  [["Newtons"], "kN", 0.001],
  [["Nm"], "N*mm", 1000],
  [["eV"], "J", 1.602176634e-19],
  [["Pa"], "bar", 1e-5],
  [["kPa", "kpa"], "bar", 0.01],
  [["mbar"], "Pa", 100],
  [["V", "volts", "Volts"], "mV", 1000],
  [["A", "Amps"], "mA", 1000],
  [["mA"], "A", 0.001],
  [["nT"], "T", 1e-9],
  [["°C", "Â°C", "degC", "C"], "K", 274.15],
  [["degK"], "°C", -272.15],
];

const OTHER_TEXTS = [
  "-",
  "speed",
  "order",
  "Loop",
  "violet",
  "hundredfive",
  "out of range value",
  "unknown signal type",
  "HBUNLOS",
];

describe("the units of real logs", () => {
  it.each(UNITS)("%j convert to %s", (spellings, target, expected) => {
    for (const stored of spellings) {
      const { times, over, plus } = conversionFrom(stored, unitNamed(target));
      expect((times / over + plus) / expected, stored).toBeCloseTo(1, 12);
    }
  });

  it("leave other texts unknown, and the manual lists those", () => {
    const manual = readFileSync(join(ROOT, "docs/units.md"), "utf8");
    const [section] = manual.split("### Texts that are not units")[1].split("\n#");
    expect(OTHER_TEXTS.filter(isKnownUnit)).toEqual([]);
    expect(OTHER_TEXTS.filter((text) => !section.includes(`\`${text}\``))).toEqual([]);
  });

  it("do not take an angle after top dead centre for one before it", () => {
    expect(isKnownUnit("deg after TDC")).toBe(false);
  });
});
