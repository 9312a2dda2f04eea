import { describe, expect, it } from "vitest";
import {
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
  mdf4,
  series,
  TYPE,
} from "./builders.js";
import { itSurvivesDamage } from "./damage.js";
import { fileWith, ingested, readingsOf } from "./support.js";

const read = (bytes, options) => ingested(fileWith(bytes), options);
const RECORDS = doubles(0, 5, 1, 6, 2, 7, 3, 8);
const SAMPLES = [
  [0, 1, 5],
  [1, 2, 6],
  [2, 3, 7],
];
const stored = (records, count = 4, name = "x") =>
  dataGroup([group([master(), channel(name, 8, 64, { type: TYPE.float })], 16, count)], records);

describe("an unfinalised MDF file", () => {
  it("has records up to the next block or its end, whatever its counts and lengths say", async () => {
    const open = (name) => stored({ ...data(RECORDS), length: 24 }, 1, name);
    const { samples, codes } = await read(mdf4([open("a"), open("b")], { unfinalised: 5 }));
    expect([samples, codes]).toEqual([{ a: SAMPLES, b: SAMPLES }, []]);
  });

  it("may end in unused links and unused space", async () => {
    const blocks = list([
      data(RECORDS.subarray(0, 20)),
      { ...data(RECORDS.subarray(20), Buffer.alloc(100)), length: 24 },
      0,
    ]);
    const { samples, codes } = await read(mdf4([stored(blocks, 0)], { unfinalised: 0x15 }));
    expect([samples, codes]).toEqual([{ x: SAMPLES }, []]);
  });

  it("may end in half a record", async () => {
    const file = busLog([0, 1, 2].map((second) => [second * 1e6, 0x100, [second + 2, 0]]));
    const { samples, codes, text } = await read(file.subarray(0, -3), { dbc: [fileWith(DBC, "bus.dbc")] });
    expect([samples, codes]).toEqual([
      {
        Speed: [
          [0, 1, 1],
          [1, 2, 1.5],
        ],
      },
      ["MDA735"],
    ]);
    expect(text).toContain("1 incomplete frame");
  });

  it("may not say that it is, and count no records", async () => {
    expect(await read(mdf4([stored(data(RECORDS), 0)]))).toMatchObject({ samples: { x: SAMPLES }, codes: ["MDA735"] });
  });
});

describe("an MDF file that is cut off", () => {
  it("has a gap where a group's records are lost", async () => {
    const file = mdf4([
      series(
        [
          [0, 1],
          [9, 2],
        ],
        { name: "whole" },
      ),
      stored(data(RECORDS)),
    ]);
    const { samples, codes, text } = await read(file.subarray(0, -20));
    expect([samples, codes]).toEqual([{ whole: [[0, 9, 1]], x: SAMPLES.slice(0, 2) }, ["MDA735"]]);
    expect(text).toContain("group 2 has 2 of its 4 records");
  });

  it("gives its whole records with a warning, wherever in the data the cut is", async () => {
    const file = mdf4([
      stored(list([data(RECORDS.subarray(0, 16)), deflated(RECORDS.subarray(16, 32)), data(RECORDS.subarray(32))])),
    ]);
    const lengths = new Set();
    for (let end = file.indexOf("##DZ"); end < file.length; end++) {
      const { channels, warnings } = await readingsOf(fileWith(file.subarray(0, end)));
      expect(warnings.map(({ code }) => code)).toEqual(["MDA735"]);
      expect(channels[0].values.filter(Number.isFinite)).toEqual([5, 6, 7].slice(0, channels[0].values.length));
      lengths.add(channels[0].values.length);
    }
    expect([...lengths]).toEqual([1, 2, 3]);
  });
});

describe("an MDF file is refused", () => {
  /** The first link of each block leads to the next. */
  const looping = (block, link = 0) => {
    block.links[link] = block;
    return block;
  };
  const twice = data(RECORDS);

  it.each([
    ["a list of data loops", () => mdf4([stored(looping(list([data(RECORDS)])))]), "MDA730", "loop"],
    ["a list names a block twice", () => mdf4([stored(list([twice, twice]))]), "MDA730", "loop"],
    [
      "a structure holds itself",
      () => mdf4([dataGroup([group([looping(channel("x", 0, 8), 1)], 1, 0)])]),
      "MDA730",
      "loop",
    ],
    [
      "a conversion holds itself",
      () => mdf4([series([[0, 0]], { conversion: looping(conversion(7, [], [0]), 4) })]),
      "MDA730",
      "loop",
    ],
    [
      "its data lie outside it",
      () =>
        mdf4([
          series([
            [0, 0],
            [1, 1],
          ]),
          stored(2 ** 40),
        ]),
      "MDA730",
      "needs a block at byte 1099511627776",
    ],
    [
      "a conversion lies outside it",
      () => mdf4([series([[0, 0]], { conversion: 99_999 })]),
      "MDA730",
      "needs a block at byte 99999",
    ],
    [
      "a block in its middle is too long",
      () => mdf4([stored({ ...data(RECORDS), length: 9999 }), stored(data(RECORDS))]),
      "MDA730",
      "longer than the file",
    ],
    [
      "a block inflates too far",
      () => mdf4([stored(deflated(Buffer.alloc(1e7), { stated: 64 }))]),
      "MDA730",
      "beyond its stated 64 bytes",
    ],
    [
      "a block inflates too little",
      () => mdf4([stored(deflated(RECORDS, { stated: 80 }))]),
      "MDA730",
      "less than its stated 80 bytes",
    ],
    [
      "a block states an impossible size",
      () => mdf4([stored(deflated(RECORDS, { stated: 2 ** 40 }))]),
      "MDA730",
      "impossible length",
    ],
    ["it ends in its description", () => mdf4([stored(data(RECORDS))]).subarray(0, 100), "MDA730", "cut off"],
    ["it needs Zstandard", () => mdf4([stored(deflated(RECORDS, { method: 2 }))]), "MDA731", "Zstandard"],
    ["its version is unknown", () => mdf4([], { version: "5.00" }), "MDA731", "version 5.00"],
    ["it has no records", () => mdf4([stored(undefined, 0)]), "MDA703", "no records"],
  ])("if %s", async (_, file, code, words) => {
    const { codes, text } = await read(file());
    expect([codes, text]).toEqual([[code], expect.stringContaining(words)]);
  });
});

describe("the MDF reader", () => itSurvivesDamage(150));
