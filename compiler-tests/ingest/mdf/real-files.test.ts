import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { describeWithShared, SHARED } from "../../support/environment.js";
import { ingested, readingsOf, valuesAt } from "./support.js";

const FOLDER = join(SHARED, "data/recordings");
const EXPECTED = join(FOLDER, "expected.json");
const FILES = Object.entries(existsSync(EXPECTED) ? JSON.parse(readFileSync(EXPECTED, "utf8")).files : {}).filter(
  ([, { format }]) => format?.startsWith("MDF"),
);

/** The files of which nothing can be stored, and what the user is told that they hold. docs/mdf.md lists them. */
const REFUSED = {
  "Vector_ArrayWithFixedAxes.MF4": "arrays",
  "Vector_MeasurementArrays.mf4": "arrays",
  "dSPACE_MeasurementArrays.mf4": "arrays",
  "Vector_ByteArrayFixedLength.mf4": "byte arrays",
  "Vector_CANOpenDate.mf4": "CANopen dates",
  "Vector_CANOpenTime.mf4": "CANopen times",
};

/** asammdf misreads the zones of these two. The MDF 4 files of the same recordings have the right starts. */
const SAME_START = {
  "asammdf/ASAP2_Demo_V161_3.20.mdf": "asammdf/ASAP2_Demo_V161_4.10.mf4",
  "asammdf/test_meas_3.20.mdf": "asammdf/test_meas_4.10.mf4",
};

/**
 * Where the file's own blocks overrule asammdf. It misses a unit that only the conversion has, and it cuts the ends of
 * ranges to whole numbers. The figures come from applying each file's rule to its raw values in NumPy.
 */
const CORRECTIONS = {
  "sample3.mf4": { unit: "km/h" },
  "test_meas_4.10.mf4": { unit: "Loop" },
  "dSPACE_LinearConversion.mf4": { unit: "Feet" },
  "Vector_PartialConversionLinearIdentityAlgebraic.mf4": { max: 10.584, mean: -3.476693069306927 },
  "Vector_PartialConversionValueRange2TextRational.mf4": { mean: 18.53828017960246 },
  "Vector_StatusStringTableConversionAlgebraic.mf4": {
    min: -99.99999999998082,
    max: 50.000000000005066,
    mean: -0.5101010101007888,
    not_finite: 102,
  },
};

/** Its times are nanoseconds, though it calls them seconds. */
const IN_NANOSECONDS = "asam_ods_exd_api_mdf4/simple.mf4";

function corrected(name, channel) {
  if (name === IN_NANOSECONDS) return { ...channel, last_time: channel.last_time / 1e9 };
  return { ...channel, ...CORRECTIONS[name.split("/")[1]] };
}

function startOf(name) {
  const [, { start_time }] = FILES.find(([other]) => other === (SAME_START[name] ?? name));
  const [, seconds, fraction = "0", zone = "Z"] = /^(.{19})(\.\d+)?(.+)?$/.exec(start_time);
  return Date.parse(seconds + zone) * 1000 + Math.round(Number(fraction) * 1e6);
}

function expectNumbers(values, { min, max, mean }, title) {
  const finite = values.filter(Number.isFinite).sort((a, b) => a - b);
  const actual = [finite[0], finite.at(-1), finite.reduce((sum, value) => sum + value / finite.length, 0)];
  const scale = Math.max(Math.abs(min), Math.abs(max));
  for (const [index, figure] of [min, max, mean].entries())
    expect(Math.abs(actual[index] - figure), `${title}: ${actual} for ${[min, max, mean]}`).toBeLessThanOrEqual(
      1e-9 * scale,
    );
}

/** Compares a channel's readings with the figures. Silver must have each of them, up to the recording's last time. */
function expectChannel(expected, read, stop, silver, start) {
  const { name, unit, count, records, first_time, last_time, texts, raw, not_finite = 0 } = expected;
  const isValid = (_, index) => records === undefined || !Number.isNaN(read.values[index]);
  const times = read.times.filter(isValid);
  expect({ name, unit: read.unit ?? "", count: times.length }).toEqual({ name, unit, count });
  expect(Math.abs((times[0] - start) / 1e6 - first_time), name).toBeLessThan(1.5e-6);
  expect(Math.abs((times.at(-1) - start) / 1e6 - last_time), name).toBeLessThan(1.5e-6);
  expect(read.values.filter(isValid).filter(Number.isNaN).length, name).toBe(not_finite);
  if (raw ?? !texts) expectNumbers(read.values, raw ?? expected, name);

  const stored = silver.channels.find(({ id }) => id === read.id);
  if (texts)
    expect([...new Set(read.values.map((value) => stored.states[value] ?? ""))].sort().slice(0, 50), name).toEqual(
      texts,
    );
  const holds = (_, index) => read.times[index] < stop && read.times[index] !== read.times[index + 1];
  const seconds = read.times.filter(holds).map((time) => (time - silver.startMicros) / 1e6);
  expect(valuesAt(stored?.samples ?? [], seconds).join(), name).toBe(read.values.filter(holds).join());
}

describeWithShared("real MDF files", () => {
  it("are all here", () => expect(FILES.length).toBeGreaterThanOrEqual(73));

  it("asks for the unit of times that would span centuries", async () => {
    const { codes, text } = await ingested(join(FOLDER, IN_NANOSECONDS));
    expect(codes).toEqual(["MDA704"]);
    expect(text).toContain("--time-format ns");
  });

  it.each(FILES)(
    "%s gives its expected values",
    async (name, { channels, dbc, signals, signal_total, data_frames }) => {
      const path = join(FOLDER, name);
      const options = { dbc: dbc?.map((file) => join(FOLDER, file)), timeFormat: "ns" };
      const silver = await ingested(path, options);
      const feature = REFUSED[name.split("/")[1]];
      if (feature) {
        expect(silver.codes).toEqual(["MDA731"]);
        expect(silver.text).toContain(`${feature} (\`${channels[0].name}\``);
        return;
      }
      const start = startOf(name);
      expect(Math.abs(silver.startMicros - start), silver.text).toBeLessThanOrEqual(1);
      const read = await readingsOf(path, options);
      if (signals) {
        expect(silver.text).toContain(`${data_frames.count.toLocaleString("en-US")} CAN frames`);
        // The OBD file declares J1939, so mda also decodes a second controller's answers, which cantools was not asked for.
        expect(
          read.channels.filter(({ tags }) => !name.includes("obd2") || tags.source_address !== "0x18").length,
        ).toBe(signal_total);
        for (const signal of signals) {
          const found = read.channels.find(({ name, tags }) => name === signal.name && isFrom(tags, signal));
          expectChannel(signal, found, read.stop, silver, start);
        }
        return;
      }
      for (const channel of channels) {
        if (channel.not_scalar) {
          expect(silver.text).toMatch(new RegExp(`does not read .*\`${channel.name}\``));
          continue;
        }
        const found = read.channels.find(
          ({ name, tags }) => name === channel.name && tags.group_number === `${channel.group + 1}`,
        );
        expect(found, channel.name).toBeDefined();
        expectChannel(corrected(name, channel), found, read.stop, silver, start);
      }
    },
  );
});

const isFrom = (tags, { bus, id, message }) =>
  tags.bus === `${bus}` &&
  tags.message === message &&
  (tags.can_id ? Number(tags.can_id) === id : Number(tags.source_address) === id % 256);
