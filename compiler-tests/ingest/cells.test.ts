import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { NumberColumn } from "../../src/ingest/csv/number-column.js";
import { parseStamp } from "../../src/ingest/delimited/dates.js";
import { RecordParser } from "../../src/ingest/delimited/records.js";
import { stampReader } from "../../src/ingest/delimited/stamp-reader.js";
import { read, refusal } from "./support.js";

const DATED = { name: "2024-03-05.csv" };
const column = (cells) => `time;v;w\n${[...cells, ""].map((cell, row) => `${row};${cell};0\n`).join("")}`;

describe("the fast ways to read give what the general ones give, for", () => {
  it("lines, however they are cut into pieces", async () => {
    const texts = fc.string({
      unit: fc.constantFrom("a", "ö", ",", ",", '"b"', '"', "\n", "\r", "\r\n", " "),
      maxLength: 25,
    });
    const options = { record_delimiter: ["\r\n", "\n", "\r"], relax_column_count: true, relax_quotes: true };
    const property = fc.asyncProperty(texts, fc.integer({ min: 1, max: 30 }), async (text, size) => {
      const parser = new RecordParser("a.csv", ",", { line: 1, offset: 0 });
      const records = [];
      for (let from = 0; from < text.length; from += size)
        records.push(...(await parser.parsePiece(Buffer.from(text.slice(from, from + size)))));
      records.push(...(await parser.parsePiece()));
      try {
        parser.check();
      } catch {
        expect(text).toContain('"');
        return;
      }
      expect(records.map(({ cells }) => cells)).toEqual(parse(text, options));
      for (const { cells, offset } of records)
        expect(parse(Buffer.from(text).subarray(offset), options)[0]).toEqual(cells);
    });
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it("numbers", () => {
    const property = fc.property(
      fc.stringMatching(/^-?\d{1,10}(\.\d{1,9})?$/),
      fc.constantFrom(".", ","),
      (text, mark) => {
        const numbers = new NumberColumn(undefined);
        for (const known of ["1", `0${mark}5`]) numbers.read(known, 1);
        expect(numbers.read(text.replace(".", mark), 1)).toBe(Number(text));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  it("times", () => {
    const [before, after] = [
      ["2024-03-05T10:00:", "10:00:", "Mar 5 1:59:"],
      ["", "Z", " PM", "+01:00", " CET 2024", ":500"],
    ];
    const seconds = fc.array(fc.stringMatching(/^[0-6]\d?([.,]\d{0,14})?$/), { maxLength: 6 });
    const property = fc.property(fc.constantFrom(...before), seconds, fc.constantFrom(...after), (start, all, end) => {
      const texts = all.map((each) => start + each + end);
      expect(texts.map(stampReader())).toEqual(texts.map(parseStamp));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("a column of text", () => {
  it.each([
    [["Park", "Drive", "", "-", "Park"], [0, 1, 0], ["Park", "Drive"], []],
    [["None", "Overheat", "None"], [0, 1, 0], ["None", "Overheat"], []],
    [["Off", "Low", "High", "Off"], [0, -1, -2, 0], ["High", "Low", "Off"], []],
    [["1st", "2nd", "NaN", "2nd"], [0, 1, 1], ["1st", "2nd"], []],
    [["on", "off", "ERR", "BAD", "on"], [1, 0, 1], ["off", "on"], ["MDA713"]],
    [["Off", "Off", "Eco", "Off"], [0, -1, 0], ["Eco", "Off"], []],
    [["Auto", "On", "Auto"], [-1, 1, -1], ["Auto", "On"], []],
    [["Off", "Off"], [0], ["Off"], []],
    [["Off", 1, 2], [0, 1, 2], ["Off"], []],
    [["Off", 2, 0], [0, 2, 0], undefined, []],
    [["P", "R", "N", 1, "D"], [-1, -2, -3, 1, -4], ["D", "N", "R", "P"], ["MDA713"]],
    [[1, "ERR", 2, "OVL", 3], [1, 2, 3], undefined, ["MDA713"]],
    [[1, "LOW", 2], [1, 2], undefined, ["MDA713"]],
    [[1, "M", 2], [1, 2], undefined, ["MDA713"]],
    [["N", 1.5, 2], [1.5, 2], undefined, ["MDA713"]],
    [["wait", "init", 7, 8], [7, 8], undefined, ["MDA713"]],
    [["NaN", "∞", "#DIV/0!"], undefined, undefined, ["MDA713"]],
    [["ok", "12 V", "13 V"], undefined, undefined, ["MDA713"]],
    [Array.from({ length: 1001 }, (_, row) => `note ${row}`), undefined, undefined, ["MDA713"]],
  ])("%#", async (cells, values, labels, codes) => {
    const result = await read(column(cells), DATED);
    expect([result.channels.v?.map(([, , value]) => value), result.states.v, result.codes]).toEqual([
      values,
      labels,
      codes,
    ]);
  });

  it("keeps every text with --states", async () => {
    const cells = ["wait", -1, "n/a", 0, "Off", "on", "ON"];
    const { channels, states, codes } = await read(column(cells), { ...DATED, states: ["V"] });
    expect(channels.v.map(([, , value]) => value)).toEqual([-2, -1, -3, 0, -4, 1, -5]);
    expect([states.v, codes]).toEqual([["ON", "Off", "n/a", "wait", "on"], []]);
  });

  it("is not said to hold text if it has only NaN", async () => {
    expect((await read(column(["NaN", "NaN"]), DATED)).messages).toContain("holding no finite number: `v`");
  });

  it("may come first, and stand in a long layout", async () => {
    expect((await read("mode,time\nidle,0\nrun,1\nrun,2\n")).states).toEqual({ mode: ["idle", "run"] });
    const { states, channels } = await read("time,signal,value\n0,gear,P\n0,v,5\n1,gear,D\n2,v,5\n");
    expect([states, channels.v]).toEqual([{ gear: ["P", "D"] }, [[0, 2, 5]]]);
  });
});

describe("columns between spaces", () => {
  it.each([
    "time  v [m/s]   w\n  0.0   1.5  7\n  2.0  -1.5  7\n  3.0  0  7\n",
    "# time v (m/s) w\n0 1,5 7\n2 -1,5 7\n3 0 7\n",
    '"time" "v [m/s]" "w"\n0 1.5 7\n2 -1.5 7\n3 0 7\n',
  ])("%j", async (content) => {
    expect((await read(content)).channels).toEqual({
      "v [m/s]": [
        [0, 2, 1.5],
        [2, 3, -1.5],
      ],
      w: [[0, 3, 7]],
    });
  });

  it("are refused if the names have spaces too", async () => {
    expect(await refusal("time engine speed\n0 800\n1 900\n2 900\n")).toMatch(/MDA702.*2 cells, but the header has 3/);
  });
});

describe("a gzipped log", () => {
  const text = `time [s],v\n${Array.from({ length: 20_000 }, (_, row) => `${row},${1e6 + row}\n`).join("")}`;
  const zipped = gzipSync(text);

  it("gives what the plain one gives, in any encoding", async () => {
    expect(await read(zipped, DATED)).toEqual(await read(text, DATED));
    expect(Object.keys((await read(gzipSync(Buffer.from("t;T [°C]\n0;1\n1;2\n", "latin1")))).channels)).toEqual([
      "T [°C]",
    ]);
  });

  it("that is cut off gives its whole rows, with a warning", async () => {
    const { channels, codes } = await read(zipped.subarray(0, -40), DATED);
    expect([codes, channels.v.length > 19_950]).toEqual([["MDA714"], true]);
    expect(channels.v.filter(([from, until, value]) => until !== from + 1 || value !== 1e6 + from)).toEqual([]);
  });

  it("is refused if it is damaged, or holds no text", async () => {
    const wrongSum = Buffer.concat([zipped.subarray(0, -8), Buffer.alloc(8)]);
    expect(await refusal(wrongSum)).toMatch(/its gzip is damaged/);
    expect(await refusal(gzipSync("PK\x03\x04"))).toMatch(/MDA701.*ZIP/);
  });
});

it("a row of dashes does not hide the row of units below it", async () => {
  expect(Object.keys((await read("time,v\n-,-\ns,rpm\n0,1\n1,1\n")).channels)).toEqual(["v [rpm]"]);
});

it("--channels takes only the channels that match, under their usual names", async () => {
  const content = "time,EngSpd,Veh [m],Veh [ft],Oil\n0,1,2,3,12 V\n1,1,2,3,12 V\n";
  const { channels, codes } = await read(content, { ...DATED, channels: ["eng*", "*#2"] });
  expect([Object.keys(channels), codes]).toEqual([["EngSpd", "Veh #2 [ft]"], ["MDA716"]]);
  expect(await refusal(content, { channels: ["Eng"] })).toMatch(/no channel that --channels Eng takes.*EngSpd/);
});
