import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ingest } from "../../../src/ingest/ingest.js";
import { folderWith } from "../../support/environment.js";
import { stored } from "../support.js";
import {
  channel,
  conversion,
  data,
  dataGroup,
  doubles,
  group,
  master,
  mdf4,
  packed,
  series,
  TYPE,
} from "./builders.js";
import { fileWith, ingested } from "./support.js";

const read = (bytes, options) => ingested(fileWith(bytes), options);
const at = (times, header) => mdf4([series(times.map((time, index) => [time, index]))], header);
const timedBy = (time, records) =>
  mdf4([dataGroup([group([time, channel("x", 8, 64, { type: TYPE.float })], 16, records.length)], data(...records))]);

describe("the start of an MDF file", () => {
  it.each([
    [
      "UTC, whatever the flags say",
      {},
      { timeZone: "Asia/Tokyo", start: "2020-02-02" },
      "2024-01-01T00:00:00.000Z",
      [],
    ],
    ["a local time in --time-zone", { timeFlags: 1 }, { timeZone: "Asia/Tokyo" }, "2023-12-31T15:00:00.000Z", []],
    ["a local time, taken for UTC", { timeFlags: 1 }, {}, "2024-01-01T00:00:00.000Z", []],
    ["missing", { start: 0n }, {}, "1970-01-01T00:00:00.000Z", ["MDA715"]],
    [
      "missing, and given",
      { start: 0n },
      { start: "2020-02-02 10:00", timeZone: "+02:00" },
      "2020-02-02T08:00:00.000Z",
      [],
    ],
  ])("may be %s", async (_, header, options, start, codes) => {
    expect(await read(at([0, 1], header), options)).toMatchObject({ start, codes, samples: { x: [[0, 1, 0]] } });
  });

  it.each([
    [{}, "1970-01-01T00:00:05.000Z", ["MDA715"]],
    [{ start: "2020-02-02 10:00" }, "2020-02-02T10:00:00.000Z", []],
  ])("is not the header's if the records count back from there to 1970, with %j", async (options, start, codes) => {
    const since1970 = Date.UTC(2024, 0, 1) / 1000;
    const result = await read(at([5 - since1970, 6 - since1970]), options);
    expect(result).toMatchObject({ start, codes, samples: { x: [[0, 1, 0]] } });
  });

  it("may be that of another part of the session", async () => {
    const logs = folderWith({ "van_1.mf4": at([0, 1]), "van_2.mf4": at([100, 101]) });
    const { files } = await ingest([logs], { out: join(folderWith(), "silver") });
    expect(files.map(({ diagnostics }) => diagnostics)).toEqual([[], []]);
    expect(files.map(({ recording }) => (recording.stop_ts - recording.start_ts) / 1e6)).toEqual([1, 101]);
    expect(files[1].notes.join()).toContain("100 s after that start");
    const out = folderWith();
    await ingest([logs], { out, pattern: "{car}_*", joinBy: "car" });
    const x = [
      [0, 1, 0],
      [1, 100, 1],
      [100, 101, 0],
    ];
    expect(Object.values(await stored(out))).toEqual([{ start: "2024-01-01T00:00:00Z", channels: { x } }]);
  });
});

describe("the times of an MDF file", () => {
  const EARLY = {
    start: "2023-12-31T23:59:59.500Z",
    codes: [],
    samples: {
      x: [
        [0, 0.5, 0],
        [0.5, 1.5, 1],
      ],
    },
  };

  it("may come before the start", async () => expect(await read(at([-0.5, 0, 1]))).toMatchObject(EARLY));

  it("are just before the start if they are near 1.8e10 s", async () => {
    const records = [2n ** 64n - 500_000_000n, 0, 1e9].map((time, index) =>
      packed(["BigUInt64LE", time], ["DoubleLE", index]),
    );
    expect(
      await read(timedBy(master({ type: TYPE.unsigned, conversion: conversion(1, [0, 1e-9]) }), records)),
    ).toMatchObject(EARLY);
    expect(await read(at([2 ** 64 / 1e9 - 0.5, 0, 1]))).toMatchObject(EARLY);
  });

  it("may count from 1970", async () => {
    expect(await read(at([1.7e9, 1.7e9 + 1]))).toMatchObject({ start: "2023-11-14T22:13:20.000Z", codes: ["MDA715"] });
  });

  it("may have another unit, which the file or the user names", async () => {
    const stated = await read(timedBy(master({ unit: "ms" }), [doubles(0, 7), doubles(250, 8)]));
    expect(stated).toMatchObject({ samples: { x: [[0, 0.25, 7]] }, codes: ["MDA715"] });
    expect((await read(at([0, 2e9]))).codes).toEqual(["MDA704"]);
    expect((await read(at([0, 2e9]), { timeFormat: "ns" })).samples).toEqual({ x: [[0, 2, 0]] });
    expect((await read(at([0, 2]), { timeFormat: "ns" })).samples).toEqual({ x: [[0, 2, 0]] });
  });

  it("are sorted if they step back a little, and refused if they start again", async () => {
    const samples = {
      x: [
        [0, 1, 0],
        [1, 2, 2],
        [2, 3, 1],
      ],
    };
    expect(await read(at([0, 2, 1, 3]))).toMatchObject({ samples, codes: ["MDA712"] });
    const { codes, text } = await read(at([0, 20, 40, 1]));
    expect([codes, text]).toEqual([["MDA706"], expect.stringContaining("group 1, record 4")]);
  });

  it.each([Number.NaN, 1e300])("are refused if one is %d, unless such records are to be skipped", async (time) => {
    const file = at([0, 1, time, 2, 3]);
    const { codes, text } = await read(file);
    expect([codes, text]).toEqual([["MDA702"], expect.stringContaining("group 1, record 3")]);
    const samples = {
      x: [
        [0, 1, 0],
        [1, 2, 1],
        [2, 3, 3],
      ],
    };
    expect(await read(file, { skipBadRows: true })).toMatchObject({ samples, codes: ["MDA714"] });
  });
});
