import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { FILES, ingested, valuesAt } from "./support.js";

const EXPECTED = JSON.parse(readFileSync(join(FILES, "expected.json"), "utf8"));

describe("files that asammdf wrote", () => {
  it.each(readdirSync(FILES).filter((name) => /\.(mdf|mf4)$/.test(name)))("%s gives what was put in", async (name) => {
    const isOld = name.endsWith(".mdf");
    const { named, start, tags, codes, text } = await ingested(join(FILES, name), { timeZone: "Europe/Berlin" });
    expect(codes, text).toEqual(isOld ? ["MDA739", "MDA739"] : []);
    expect(start).toBe("2024-07-01T12:30:00.000Z");
    expect(tags).toMatchObject({ author: "Test bench 3", project: "Brakes & tyres" });
    expect(named["<f8"].unit).toBe("V");
    expect(named["latin-1"].tags).toMatchObject({ source: "ECU 1", source_path: "Powertrain", comment: "A word" });
    const isWritten = ([channel]) => !(name.includes("columns") && channel.startsWith("valid"));
    const expected = Object.fromEntries(Object.entries(EXPECTED[isOld ? 3 : 4]).filter(isWritten));
    expect(Object.keys(named).sort()).toEqual(Object.keys(expected).sort());
    for (const [channel, { first, values }] of Object.entries(expected)) {
      // The readings at 5.875 s end the recording, and so hold for no time.
      const times = values.map((_, index) => first + index / 4).filter((time) => time < 5.875);
      const { samples, states } = named[channel];
      const actual = valuesAt(samples, times).map((value) =>
        typeof values[0] === "string" ? (states[value] ?? "") : value,
      );
      const like = (value) => (typeof value === "number" ? expect.closeTo(value, 10) : (value ?? Number.NaN));
      expect(actual, channel).toEqual(values.slice(0, times.length).map(like));
    }
  });
});
