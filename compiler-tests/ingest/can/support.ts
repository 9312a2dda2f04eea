import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect } from "vitest";
import { formatOf } from "../../../src/ingest/formats.js";
import { folderWith } from "../../support/environment.js";
import { readDamagedCopies, readWithoutStoring } from "../../support/mutation.js";

/** The summary of a log, in which each channel has its `readings` as `[time, value]`. */
export async function readingsOf(path, options) {
  const readings = new Map();
  const sink = {
    add({ channel, times, values }) {
      if (!readings.has(channel.id)) readings.set(channel.id, []);
      for (const [index, time] of times.entries()) readings.get(channel.id).push([time, values[index]]);
    },
    clear: async () => readings.clear(),
  };
  const summary = await (await (await formatOf(path)).open(path, options)).read(sink, () => {});
  return { ...summary, channels: summary.channels.map((each) => ({ ...each, readings: readings.get(each.id) ?? [] })) };
}

export const BYTES_DBC = `BO_ 256 Short: 2 Ecu
 SG_ A : 0|8@1+ (1,0) [0|0] "" X
 SG_ B : 8|8@1+ (1,0) [0|0] "" X
BO_ ${0x8cf00400} EEC1: 8 Ecu
 SG_ C : 56|8@1+ (1,0) [0|0] "" X
BO_ 512 Long: 12 Ecu
 SG_ D : 88|8@1+ (1,0) [0|0] "" X
`;

/** Reads a trace by the texts of DBC files, which may start with `2=`. Times are in seconds from the start. */
export async function decode(trace, dbcs = BYTES_DBC, options = {}) {
  const parts = [dbcs].flat().map((text) => (typeof text === "string" ? /^(\d+=)?(.*)$/s.exec(text) : [0, "", text]));
  const folder = folderWith({ trace, ...Object.fromEntries(parts.map(([, , text], index) => [`${index}.dbc`, text])) });
  const dbc = parts.map(([, bus = ""], index) => bus + join(folder, `${index}.dbc`));
  const { start, channels, notes, warnings, tags } = await readingsOf(join(folder, "trace"), { dbc, ...options });
  const byName = (contentOf) =>
    Object.fromEntries(channels.map(({ name, readings }) => [name, readings.map(contentOf)]));
  return {
    start: new Date(Math.floor(start / 1000)).toISOString(),
    channels,
    tags,
    values: byName(([, value]) => value),
    times: byName(([time]) => (time - start) / 1e6),
    codes: warnings.map(({ code }) => code),
    said: [...notes, ...warnings.map(({ message }) => message)].join("\n"),
  };
}

/** A candump log with a frame each second. A frame is `100#01`, or `can1 100#01`. */
export const candump = (...frames) =>
  frames.map((frame, index) => `(${1.7e9 + index}.000000) ${frame.includes(" ") ? "" : "can0 "}${frame}\n`).join("");

/** Little-endian numbers, each given as `[bytes, value]`. */
export const packed = (...numbers) =>
  Buffer.concat(
    numbers.map(([size, value]) => {
      const bytes = Buffer.alloc(Math.max(8, size));
      bytes.writeBigUInt64LE(BigInt(value));
      return bytes.subarray(0, size);
    }),
  );

export function blfObject(type, ticks, body, { headerSize = 32, timeUnit = 2 } = {}) {
  const version = headerSize === 32 ? 1 : 2;
  const base = packed([2, headerSize], [2, version], [4, headerSize + body.length], [4, type]);
  return Buffer.concat([Buffer.from("LOBJ"), base, packed([8, timeUnit], [headerSize - 24, ticks]), body]);
}

export const blfFrame = (ticks, first, options) =>
  blfObject(1, ticks, packed([2, 1], [1, 0], [1, 2], [4, 0x100], [8, first]), options);

export function blfContainer(content, { isDeflated = true, statedSize = content.length } = {}) {
  const data = isDeflated ? deflateSync(content) : content;
  const header = packed([2, 16], [2, 1], [4, 32 + data.length], [4, 10], [8, isDeflated ? 2 : 0], [8, statedSize]);
  return Buffer.concat([Buffer.from("LOBJ"), header, data, Buffer.alloc(data.length % 4)]);
}

/** It starts at 2024-03-05 14:30:00.250. */
export function blfFile(...objects) {
  const start = [2024, 3, 2, 5, 14, 30, 0, 250].map((part) => [2, part]);
  return Buffer.concat([Buffer.from("LOGG"), packed([36, 144], ...start, [88, 0]), ...objects]);
}

export const RANDOM = join(import.meta.dirname, "random");

/** Compares a trace that write-random.py wrote with what cantools decoded. */
export async function expectAsCantools(folder, ending) {
  const lines = readFileSync(join(folder, "readings.txt"), "utf8").trim().split("\n");
  const { channels } = await readingsOf(join(folder, `trace.${ending}`), { dbc: [join(folder, "bus.dbc")] });
  const found = new Map(
    channels.map(({ name, unit, tags, readings }) => [
      `${tags.bus} ${tags.message} ${name} ${unit ?? ""}`.trim(),
      readings,
    ]),
  );
  const expected = lines.map((line) => JSON.parse(line));
  expect([...found.keys()].sort()).toEqual(expected.map(([label]) => label).sort());
  // Python scales an integer of more than 53 bits before it rounds it, which may change the last bit.
  const isNear = (value, wanted) => Math.abs(value - wanted) <= Math.abs(wanted) * 2 ** -51;
  for (const [label, readings] of expected) {
    const ours = found.get(label).map(([time, value], index) => {
      const wanted = readings[index]?.[1];
      return [time - 1709683198084000, Number.isNaN(value) ? null : isNear(value, wanted) ? wanted : value];
    });
    expect(ours, label).toEqual(readings);
  }
}

/** Damages a small file of each kind `runs` times. */
export function damageTests(runs) {
  const start = (name, lines) => readFileSync(join(RANDOM, name), "latin1").split("\n").slice(0, lines).join("\n");
  const bytesDbc = () => join(folderWith({ "bytes.dbc": BYTES_DBC }), "bytes.dbc");
  const frames = Buffer.concat([1, 2, 3, 4].map((each) => blfFrame(each * 1e6, each)));
  const fd = blfObject(101, 9e6, packed([1, 1], [1, 9], [2, 12], [32, 512], [4, 0], [12, 7]));
  const ofRandom = (path) => readWithoutStoring(path, { dbc: [join(RANDOM, "bus.dbc")] });
  const cases = {
    ASC: [start("trace.asc", 20), ofRandom],
    candump: [start("trace.log", 20), ofRandom],
    "deflated BLF": [readFileSync(join(RANDOM, "trace.blf")), ofRandom],
    "plain BLF": [
      blfFile(frames, blfContainer(Buffer.concat([frames, fd]), { isDeflated: false })),
      (path) => readWithoutStoring(path, { dbc: [bytesDbc()] }),
    ],
    DBC: [
      readFileSync(join(RANDOM, "bus.dbc")),
      (path) => readWithoutStoring(join(RANDOM, "trace.log"), { dbc: [path] }),
    ],
  };
  return Object.entries(cases).map(([kind, [content, read]]) => [
    kind,
    async () => expect((await readDamagedCopies(content, { name: "damaged", runs, read })).read).toBeGreaterThan(0),
  ]);
}
