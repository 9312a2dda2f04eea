import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseFormula } from "../../../src/ingest/mdf/formula.js";
import { Workspace } from "../../support/reports.js";
import {
  block,
  busLog,
  channel,
  conversion,
  DBC,
  data,
  dataGroup,
  deflated,
  doubles,
  group,
  list,
  master,
  mdf3,
  mdf4,
  packed,
  series,
  sized,
  TYPE,
} from "./builders.js";
import { fileWith, ingested, readingsOf } from "./support.js";

const read = (bytes, options) => ingested(fileWith(bytes), options);
const counting = (...values) => [...values, 0].map((value, index) => [index, value]);
const valuesOf = async (bytes) => (await readingsOf(fileWith(bytes))).channels.map(({ values }) => values);
const held = (...values) => values.map((value, index) => [index, index + 1, value]);

describe("values in MDF 4", () => {
  it("are the bits that their field names, at any offset and in both byte orders", async () => {
    const fields = [];
    for (let type = 0; type < 4; type++)
      for (let bit = 0; bit < 8; bit++) for (let bits = 1; bits <= 64; bits++) fields.push({ type, bit, bits });
    const records = fc.sample(fc.noBias(fc.uint8Array({ minLength: 9, maxLength: 9 })), { seed: 1, numRuns: 6 });
    const channels = fields.map(({ bits, ...options }, index) => channel(`c${index}`, 0, bits, options));
    const file = mdf4([dataGroup([group([master({ kind: 3 }), ...channels], 9, 6)], data(...records))]);
    const expected = fields.map(({ type, bit, bits }) =>
      records.map((record) => {
        const touched = Buffer.from(record.subarray(0, Math.ceil((bit + bits) / 8)));
        const whole = BigInt(`0x${(type % 2 === 1 ? touched : touched.reverse()).toString("hex")}`) >> BigInt(bit);
        return Number(type < 2 ? BigInt.asUintN(bits, whole) : BigInt.asIntN(bits, whole));
      }),
    );
    expect(await valuesOf(file)).toEqual(expected);
  });

  it("get a warning only if a double cannot hold them", async () => {
    const record = (time) => packed(["DoubleLE", time], ["BigUInt64LE", 2n ** 60n], ["BigInt64LE", -(2n ** 53n) - 1n]);
    const channels = [master(), channel("round", 8, 64), channel("odd", 16, 64, { type: TYPE.signed })];
    const { codes, text } = await read(mdf4([dataGroup([group(channels, 24, 2)], data(record(0), record(1)))]));
    expect(codes).toEqual(["MDA737"]);
    expect(text).toContain("integers of `odd` are");
  });

  it("are gaps where they are invalid, in a structure too, or not finite", async () => {
    const members = [channel("member", 8, 8)];
    const channels = [
      master(),
      channel("pair", 8, 8, { type: TYPE.bytes, members, flags: 2, invalidationBit: 9 }),
      channel("never", 8, 8, { flags: 1 }),
      channel("inverse", 8, 8, { conversion: conversion(3, [], ["1/(X-4)"]) }),
    ];
    const records = [0, 2, 1, 0].map((flags, time) => Buffer.concat([doubles(time), Buffer.of(time + 2, 255, flags)]));
    const { samples, text } = await read(
      mdf4([dataGroup([group(channels, 9, 4, { invalidationBytes: 2 })], data(...records))]),
    );
    expect(samples).toEqual({
      member: [
        [0, 1, 2],
        [2, 3, 4],
      ],
      inverse: held(-0.5, -1),
    });
    expect(text).toContain("5 invalid values in `member`, `never`");
  });

  it("may straddle the blocks of several lists, some of them compressed", async () => {
    const bytes = doubles(...counting(5, 6, 7).flat());
    const blocks = list(
      [data(bytes.subarray(0, 5)), deflated(bytes.subarray(5, 30))],
      list([data(), data(bytes.subarray(30))]),
    );
    const file = mdf4([
      dataGroup(
        [group([master(), channel("x", 8, 64, { type: TYPE.float })], 16, 4)],
        block("HL", [blocks], Buffer.alloc(8)),
      ),
    ]);
    expect((await read(file)).samples).toEqual({ x: held(5, 6, 7) });
  });

  it.each([1, 2, 4, 8])("may be unsorted, with ids of %i bytes", async (idBytes) => {
    const record = (id, ...numbers) => Buffer.concat([Buffer.concat([Buffer.of(id)], idBytes), doubles(...numbers)]);
    const groups = [
      group([master(), channel("a", 8, 64, { type: TYPE.float })], 16, 2, { id: 7 }),
      group(
        [master({ kind: 3, conversion: conversion(1, [0.5, 1]) }), channel("b", 0, 64, { type: TYPE.float })],
        8,
        3,
        { id: 9 },
      ),
    ];
    const records = data(record(7, 0, 10), record(9, 1), record(9, 2), record(7, 2, 20), record(9, 3));
    expect((await read(mdf4([dataGroup(groups, records, idBytes)]))).samples).toEqual({
      a: [
        [0, 2, 10],
        [2, 2.5, 20],
      ],
      b: [
        [0.5, 1.5, 1],
        [1.5, 2.5, 2],
      ],
    });
  });

  it("may be stored by columns, with the times and the invalidation bits apart", async () => {
    const column = (values, flags = []) =>
      block(
        "LD",
        [0, ...values.map((bytes) => block("DV", [], bytes)), ...flags],
        packed(["UInt32LE", flags.length ? 2 ** 31 : 0], ["UInt32LE", values.length]),
      );
    const times = group([master()], 8, 4);
    const values = group([channel("x", 0, 8, { flags: 2 })], 1, 4, { flags: 8, timedBy: times, invalidationBytes: 1 });
    const stored = column([Buffer.of(5, 6), Buffer.of(7, 8)], [block("DI", [], Buffer.of(0, 1)), 0]);
    const file = mdf4([dataGroup([values], stored), dataGroup([times], column([doubles(0, 1, 2, 3)]))], {
      version: "4.20",
    });
    expect((await read(file)).samples).toEqual({
      x: [
        [0, 1, 5],
        [2, 3, 7],
      ],
    });
  });

  it("are left out by name if mda cannot read them, or --channels does not take them", async () => {
    const channels = [
      master(),
      channel("kept", 8, 8),
      channel("other", 8, 8),
      channel("map", 8, 8, { array: block("CA") }),
      channel("blob", 8, 64, { type: TYPE.bytes }),
      channel("far", 16, 8),
      channel("script", 8, 8, { conversion: conversion(3, [], ["process.exit(1)"]) }),
    ];
    const byAngle = dataGroup([group([master({ sync: 2 }), channel("pressure", 8, 8)], 16, 1)], data(doubles(0, 1)));
    const file = mdf4([dataGroup([group(channels, 16, 2)], data(doubles(0, 0, 1, 0))), byAngle]);
    const { samples, codes, text } = await read(file);
    expect([Object.keys(samples), codes]).toEqual([["kept", "other"], ["MDA736"]]);
    for (const part of [
      "5 channels",
      "arrays (`map`)",
      "byte arrays (`blob`)",
      "record (`far`)",
      "exit(1)` (`script`)",
      "angle (`pressure`)",
    ])
      expect(text).toContain(part);
    const chosen = await read(file, { channels: ["oth*"] });
    expect([chosen.channels.map(({ id, name }) => [id, name]), chosen.codes]).toEqual([[[2, "other"]], []]);
  });
});

describe("texts in MDF 4", () => {
  it("label the values of a list of states, even those that the recording lacks", async () => {
    const gears = conversion(7, [0, 1, 2], ["P", "R", "D", conversion(1, [0, 1])]);
    const { named } = await read(mdf4([series(counting(2, 9, 0), { conversion: gears })]));
    expect(named.x).toMatchObject({ samples: held(2, 9, 0), states: { 0: "P", 1: "R", 2: "D" } });
  });

  it.each([
    ["enum", 0],
    [undefined, -1],
  ])("label a list of states that has the unit %s and the offset %d", async (unit, offset) => {
    const gears = conversion(7, [0, 1], ["R", "N", conversion(1, [offset, 1])]);
    const { named, codes } = await read(mdf4([series(counting(1, 5, 0), { conversion: gears, unit })]));
    const [samples, states] = [held(1 + offset, 5 + offset, offset), { [offset]: "R", [1 + offset]: "N" }];
    expect([named.x, codes]).toMatchObject([{ samples, states }, []]);
  });

  it.each([
    [1, "°C"],
    [0.5, undefined],
  ])("start a gap in a quantity with the factor %d and the unit %s", async (factor, unit) => {
    const rule = conversion(7, [255], ["not available", conversion(1, [0, factor])]);
    const { samples, codes, text } = await read(mdf4([series(counting(10, 255, 20), { conversion: rule, unit })]));
    expect([samples.x, codes]).toEqual([
      [
        [0, 1, 10 * factor],
        [2, 3, 20 * factor],
      ],
      ["MDA713"],
    ]);
    expect(text).toContain("`not available`");
  });

  it("name each bit field of a value", async () => {
    const parts = [conversion(7, [0, 1], ["shut", "open", 0], "Door"), conversion(7, [4], ["on", 0], "Light")];
    const rule = conversion(11, packed(["BigUInt64LE", 1], ["BigUInt64LE", 4]), parts);
    const { named } = await read(mdf4([series(counting(5, 0), { conversion: rule })]));
    expect(named.x.states).toEqual({ 0: "Door=shut", 5: "Door=open|Light=on" });
  });

  it("give 0 the label of its range, and not the default that CANape writes before it", async () => {
    const rule = conversion(8, [0, 0, 0, 1], ["out of range", "low", 0]);
    expect((await read(mdf4([series(counting(0, 0.5), { conversion: rule })]))).named.x.states).toEqual({
      0: "low",
      0.5: "low",
    });
  });

  it("may have their length in another channel, or lie anywhere in a block of their own", async () => {
    const size = channel("size", 8, 8);
    const pool = block("SD", [], sized("für"), sized("a\0junk"));
    const channels = [
      master(),
      size,
      channel("bounded", 9, 24, { kind: 5, type: TYPE.utf8, data: size }),
      channel("pooled", 12, 64, { kind: 1, type: TYPE.utf8, data: pool }),
    ];
    const records = [8, 0, 8, 999].map((offset, time) =>
      Buffer.concat([doubles(time), Buffer.of(time), Buffer.from("abc"), packed(["BigUInt64LE", offset])]),
    );
    const { named, codes } = await read(mdf4([dataGroup([group(channels, 20, 4)], data(...records))]));
    expect(named.bounded).toMatchObject({ samples: held(0, 1, 2), states: { 0: "", 1: "a", 2: "ab" } });
    expect(named.pooled).toMatchObject({ samples: held(0, 1, 0), states: { 0: "a", 1: "für" } });
    expect(codes).toEqual(["MDA735"]);
  });

  it("are kept up to a limit", async () => {
    const records = Array.from({ length: 10_002 }, (_, index) => Buffer.from(String(index).padEnd(5, "\0")));
    const channels = [master({ kind: 3 }), channel("line", 0, 40, { type: TYPE.utf8 })];
    const { samples, codes } = await read(
      mdf4([dataGroup([group(channels, 5, records.length)], data(Buffer.concat(records)))]),
    );
    expect([samples.line.length, codes]).toEqual([10_000, ["MDA738"]]);
  });
});

describe("a formula", () => {
  it.each([
    ["2 + X * 3 - 8 / X1", 12],
    ["-x + 1.5e1", 11],
    ["pow(X, 2) + SQRT(X) + 2 ** 3 ** 2", 530],
    ["(X >> 1) + (X & 0x0C) + (1 << X)", 22],
    ["X > 3 && X != 5 ? log10(100) : 7", 2],
    ["((X & 1) == 0) + (X > 1 & X < 5 & X != 2)", 2],
    ["log(exp(X)) - abs(-X)", 0],
  ])("%s gives %d for 4", (formula, value) => expect(parseFormula(formula)(4)).toBeCloseTo(value, 12));

  it.each([
    "",
    "X & 1 == 0",
    "X ^ 2",
    "-X ** 2",
    "X2",
    "sin(X, 1)",
    "X; 1",
    "constructor(X)",
    "X.length",
    "'1'",
    "(".repeat(50_000),
  ])("is not taken if it is unknown or doubtful: %#", (formula) => expect(parseFormula(formula)).toBeUndefined());
});

describe("names in MDF 4", () => {
  it("may repeat, even the master's, and a report tells the channels apart by their tags", async () => {
    const twins = [master(), channel("t", 8, 8), channel("t", 9, 8)];
    const records = [0, 1].map((time) => Buffer.concat([doubles(time), Buffer.of(3, 4)]));
    const file = mdf4([
      series(counting(1), { groupName: "10 ms" }),
      series(counting(2), { groupName: "1 s" }),
      dataGroup([group(twins, 10, 2)], data(...records)),
    ]);
    const { out, codes, text } = await read(file);
    expect(codes).toEqual(["MDA716"]);
    expect(text).toContain('channel(channel_name: "x", group: "10 ms")');
    const facts = await new Workspace({ data: out }).facts(`
      signal slow = channel(channel_name: "x", group: "1 s")
      signal second = channel(channel_name: "t", occurrence: "2")
      stats both of slow, second { statistics: [max] }`);
    expect(facts.stats_aggregator_fact.map((row) => row.statistic_value).sort()).toEqual([2, 4]);
  });

  it("of the header's properties become tags, which --tag overrules", async () => {
    const comment = `<HDcomment><TX>Cold &amp; wet</TX><common_properties><e name="car">van</e><e name="site">north</e>
      <tree name="Device"><e name="serial"> 42 </e></tree></common_properties></HDcomment>`;
    const { tags } = await read(mdf4([series(counting(1))], { comment }), { tags: { site: "south" } });
    expect(tags).toEqual({ comment: "Cold & wet", car: "van", site: "south", "Device.serial": "42" });
  });

  it("of the header's properties are found before a history that follows the XML", async () => {
    const comment = '<HDcomment><TX/><common_properties><e name="car">van</e></common_properties></HDcomment>\nupdated';
    expect((await read(mdf4([series(counting(1))], { comment }))).tags).toEqual({ car: "van" });
  });
});

describe("bus logging", () => {
  const dbc = () => [`2=${fileWith(DBC, "bus.dbc")}`];
  const FRAMES = [
    [0, 0x100, [10, 0]],
    [5e5, 0x80000100, [7]],
    [1e6, 0x100, [0, 1]],
    [2 ** 32 + 1e6, 0x7ff, []],
  ];
  const END = 2 ** 32 / 1e6 + 1;

  it.each([true, false])(
    "has six-byte times and small 29-bit ids, with offsets that are written: %s",
    async (offsets) => {
      const { samples, named, text } = await read(busLog(FRAMES, { offsets }), { dbc: dbc() });
      expect(samples).toEqual({
        Speed: [
          [0, 1, 5],
          [1, END, 128],
        ],
        Load: [[0.5, END, 7]],
      });
      expect(named.Load.tags).toMatchObject({ bus: "2", message: "Trailer" });
      expect(text).toContain("1 frame that no DBC knows: 0x7FF");
    },
  );

  it("finds each payload in a log of many chunks", async () => {
    const frames = Array.from({ length: 20_000 }, (_, index) => [index * 1000, 0x100, [index % 256, index >> 8]]);
    const [{ values }] = (await readingsOf(fileWith(busLog(frames)), { dbc: dbc() })).channels;
    expect(values.join()).toBe(frames.map((_, index) => index / 2).join());
  });

  it("is refused without --dbc, unless the file also has signals", async () => {
    const refused = await read(busLog(FRAMES));
    expect([refused.codes, refused.text]).toEqual([["MDA740"], expect.stringContaining("--dbc")]);
    const mixed = busLog(FRAMES.slice(0, 3), { others: [series([[0.25, 1]])] });
    const { samples, codes, text } = await read(mixed);
    expect([samples, codes]).toEqual([{ x: [[0.25, 1, 1]] }, ["MDA736"]]);
    expect(text).toContain("3 CAN frames, which need --dbc");
    expect(Object.keys((await read(mixed, { dbc: dbc() })).samples)).toEqual(["x", "Speed", "Load"]);
  });

  it("blames a DBC for the wrong bus, and not --channels", async () => {
    const { text } = await read(busLog(FRAMES), { dbc: [`1=${fileWith(DBC, "bus.dbc")}`], channels: ["Speed"] });
    expect(text).toMatch(/no frame that a DBC knows.*--dbc names bus 1, which has no frames/);
  });

  it("merges the frames of one id from several groups, and counts other events", async () => {
    const events = (name, rows) => {
      const members = [
        channel("BusChannel", 8, 8),
        channel("ID", 9, 16),
        channel("DLC", 11, 8),
        channel("DataBytes", 12, 16, { type: TYPE.bytes }),
      ];
      const records = rows.map(([time, value]) => Buffer.concat([doubles(time), Buffer.of(2, 0, 1, 2, value, 0)]));
      return dataGroup(
        [group([master(), channel(name, 8, 48, { type: TYPE.bytes, members })], 14, rows.length, { flags: 2 })],
        data(...records),
      );
    };
    const file = mdf4([
      events("CAN_DataFrame", [
        [0, 2],
        [2, 6],
      ]),
      events("CAN_DataFrame", [
        [1, 4],
        [3, 8],
      ]),
      events("CAN_ErrorFrame", [[1, 0]]),
      events("LIN_Frame", [
        [1, 0],
        [2, 0],
      ]),
    ]);
    const { samples, codes, text } = await read(file, { dbc: dbc() });
    expect([samples, codes]).toEqual([{ Speed: held(1, 2, 3) }, []]);
    expect(text).toContain("1 error frame, 2 LIN frames");
  });
});

describe("MDF 3", () => {
  const time = (type) => ({ name: "t", bit: 0, bits: 64, type, isMaster: true });

  it.each([1, 2])("may be unsorted, with %i ids for each record", async (ids) => {
    const record = (id, ...bytes) => Buffer.concat([Buffer.of(id), ...bytes, ...(ids === 2 ? [Buffer.of(id)] : [])]);
    const groups = [
      { id: 1, bytes: 9, count: 2, channels: [time(3), { name: "a", bit: 2, bits: 3, extraBytes: 8 }] },
      {
        id: 2,
        bytes: 1,
        count: 2,
        channels: [
          { ...time(3), bits: 0, interval: 0.5 },
          { name: "b", bit: 0, bits: 8, type: 1 },
        ],
      },
    ];
    const records = Buffer.concat([
      record(1, doubles(0), Buffer.of(0b11110100)),
      record(2, Buffer.of(255)),
      record(2, Buffer.of(3)),
      record(1, doubles(1), Buffer.of(0)),
    ]);
    const { samples, codes } = await read(mdf3(groups, records, { ids }));
    expect([samples, codes]).toEqual([
      {
        a: held(5),
        b: [
          [0, 0.5, -1],
          [0.5, 1, 3],
        ],
      },
      [],
    ]);
  });

  it("may be big-endian, unfinalised, and in the code page that it names", async () => {
    const channels = [time(3), { name: "\xd2", bit: 64, bits: 16 }, { name: "intel", bit: 64, bits: 16, type: 13 }];
    const records = packed(["DoubleBE", 0], ["UInt16BE", 0x102], ["DoubleBE", 1], ["UInt16BE", 0]);
    const file = mdf3([{ bytes: 10, count: 0, channels }], records, {
      isBigEndian: true,
      isUnfinalised: true,
      codePage: 1251,
    });
    expect((await read(file)).samples).toEqual({ Т: held(0x102), intel: held(0x201) });
  });

  it("takes the last parameter of a polynomial for a two's complement, and says so", async () => {
    const channels = [time(3), { name: "x", bit: 64, bits: 8, rule: { type: 6, numbers: [1, 0, 0, 2, 0, 256] } }];
    const records = Buffer.concat([127, 128, 0].flatMap((raw, second) => [doubles(second), Buffer.of(raw)]));
    const { samples, codes } = await read(mdf3([{ bytes: 9, count: 3, channels }], records));
    expect([samples, codes]).toEqual([{ x: held(254, -256) }, ["MDA739"]]);
  });

  it("gives what is whole if it is cut off", async () => {
    const groups = [{ bytes: 16, count: 9, channels: [time(3), { name: "x", bit: 64, bits: 64, type: 3 }] }];
    const { samples, codes } = await read(mdf3(groups, doubles(0, 5, 1, 6, 2)));
    expect([samples, codes]).toEqual([{ x: held(5) }, ["MDA735"]]);
  });
});
