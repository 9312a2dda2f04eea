import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ingest } from "../../../src/ingest/ingest.js";
import { folderWith } from "../../support/environment.js";
import { rowsOf } from "../support.js";
import { BYTES_DBC, candump, decode } from "./support.js";

const signal = (name, layout, rest = '(1,0) [0|0] ""') => ` SG_ ${name} : ${layout} ${rest} X\n`;
const message = (id, name, ...signals) => `BO_ ${id} ${name}: 8 Ecu\n${signals.join("")}`;
const A = signal("A", "0|8@1+");
const B = signal("B", "8|8@1+");
const J1939 = 'BA_ "ProtocolType" "J1939";\n';

describe("signals", () => {
  it("have either byte order, a sign or none, or are floats", async () => {
    const dbc = `${message(
      256,
      "M",
      signal("Little", "4|12@1+", '(0.5,-1) [0|0] ""'),
      signal("Big", "3|12@0+"),
      signal("Signed", "16|8@1-"),
      signal("Float", "39|32@0-"),
    )}SIG_VALTYPE_ 256 Float : 1;`;
    const { values, codes } = await decode(candump("100#1234FE003FC00000", "100#000000007FC00000"), dbc);
    expect(values).toEqual({ Little: [0x341 / 2 - 1, -1], Big: [0x234, 0], Signed: [-2, 0], Float: [1.5, Number.NaN] });
    expect(codes).toEqual(["MDA747"]);
  });

  it("get a warning if a double cannot hold their integers, and only then", async () => {
    const dbc = message(256, "Exact", signal("Even", "7|64@0+")) + message(257, "M", signal("Odd", "7|64@0-"));
    const { values, said } = await decode(
      candump("100#8000000000000800", "101#0020000000000001", "101#FFFFFFFFFFFFFFFF"),
      dbc,
    );
    expect(values).toEqual({ Even: [2 ** 63 + 2048], Odd: [2 ** 53, -1] });
    expect(said).toMatch(/are rounded in `Odd` of M\./);
  });

  it("are named if they are too wide, or if frames end before them", async () => {
    const dbc = message(256, "M", A, B, signal("Vin", "16|136@1+"));
    const { values, said } = await decode(candump("100#0102", "100#03"), dbc);
    expect(values).toEqual({ A: [1, 3], B: [2] });
    expect(said).toContain("byte arrays of more than 64 bits: `Vin` of M");
    expect(said).toContain("too short to hold `B` of M (1 frame)");
  });

  it("keep values outside their limits, with a note", async () => {
    const { values, said } = await decode(
      candump("100#FA", "100#FF"),
      message(256, "M", signal("A", "0|8@1+", '(1,0) [0|250] ""')),
    );
    expect(values).toEqual({ A: [250, 255] });
    expect(said).toContain("outside the limits that the DBC gives: `A` of M (1 value)");
  });

  it("are stored with their tags, and with the labels of their scaled values", async () => {
    const dbc = `VAL_TABLE_ Gears 1 "D" 255 "R";\n${message(256, "M", signal("Gear", "0|8@1-", '(2,10) [0|0] "°"'))}
      CM_ SG_ 256 Gear "The \\"lever\\";\nsecond line";
      VAL_ 256 Gear Gears;
      BA_ "SystemSignalLongSymbol" SG_ 256 Gear "GearLever";
      BA_ "SystemMessageLongSymbol" BO_ 256 "Gearbox";`;
    const folder = folderWith({ "a.log": candump("100#FF", "100#01", "100#01"), "a.dbc": Buffer.from(dbc, "latin1") });
    await ingest([join(folder, "a.log")], { out: join(folder, "out"), dbc: [join(folder, "a.dbc")] });
    const table = (columns, name) =>
      rowsOf(`SELECT ${columns} FROM read_parquet($1) ORDER BY 1`, [join(folder, "out", name)]);
    expect(await table("value", "channels/*.parquet")).toEqual([[8], [12]]);
    expect(await table("value, label", "channel_states.parquet")).toEqual([
      [8, "R"],
      [12, "D"],
    ]);
    expect(Object.fromEntries(await table("key, value", "channel_tags.parquet"))).toEqual({
      channel_name: "GearLever",
      unit: "°",
      bus: "1",
      message: "Gearbox",
      can_id: "0x100",
      source: "Ecu",
      comment: 'The "lever";\nsecond line',
    });
  });

  it("that share a name in one message are told apart by their start bits, and get no long name", async () => {
    const dbc = `${message(256, "M", A, signal("A", "8|8@1+"))}BA_ "SystemSignalLongSymbol" SG_ 256 A "Right";`;
    const { channels, codes } = await decode(candump("100#0102"), dbc);
    expect(channels.map(({ name, tags }) => `${name} ${tags.start_bit}`)).toEqual(["A 0", "A 8"]);
    expect(codes).toEqual(["MDA745"]);
  });
});

describe("multiplexing", () => {
  const signals = [
    signal("Top M", "0|8@1+"),
    signal("Sub m1M", "8|8@1+"),
    signal("X m2", "16|8@1+"),
    signal("Y m5", "16|8@1+"),
  ];
  const nested = message(256, "M", ...signals);
  const conditions = "SG_MUL_VAL_ 256 Sub Top 1-1;\nSG_MUL_VAL_ 256 X Top 2-3, 7-7;\nSG_MUL_VAL_ 256 Y Sub 5-5;\n";
  const trace = candump("100#01050A", "100#07050B", "100#01060C", "100#04050D", "100#02000E");

  it("follows ranges and nested multiplexers, and counts the values that select nothing", async () => {
    const { values, said } = await decode(trace, nested + conditions);
    expect(values).toEqual({ Top: [1, 7, 1, 4, 2], Sub: [5, 6], X: [11, 14], Y: [10] });
    expect(said).toContain("`Top` of M (1 frame), `Sub` of M (1 frame)");
  });

  it("knows a multiplexer by its long name too, as cantools writes it", async () => {
    const longName = 'BA_ "SystemSignalLongSymbol" SG_ 256 Sub "Second";';
    const { values, codes } = await decode(trace, nested + conditions.replace("Y Sub", "Y Second") + longName);
    expect([values.Second, values.Y, codes]).toEqual([[5, 6], [10], []]);
  });

  it("needs no multiplexer to be among --channels", async () => {
    expect((await decode(trace, nested + conditions, { channels: ["y"] })).values).toEqual({ Y: [10] });
  });

  it.each([
    ["is not stated", ""],
    [
      "is missing or goes in a circle",
      "SG_MUL_VAL_ 256 Sub Y 1-1;\nSG_MUL_VAL_ 256 Y Sub 5-5;\nSG_MUL_VAL_ 256 X Gone 2-2;",
    ],
  ])("leaves out a signal whose multiplexer %s", async (_, lines) => {
    const { values, said } = await decode(trace, nested + lines);
    expect(Object.keys(values)).toEqual(["Top"]);
    expect(said).toContain("line 5 (it is unclear which multiplexer selects `Y`)");
  });
});

describe("the message of a frame", () => {
  const seen = ({ channels }, ...keys) =>
    channels.map(({ name, tags, readings }) => [
      name,
      ...keys.map((key) => tags[key]),
      ...readings.map(([, value]) => value),
    ]);

  it("goes by the id and its width, and unknown ids are counted and named", async () => {
    const dbc = message(256, "Narrow", A) + message(2 ** 31 + 256, "Wide", A) + message(0x1234, "Unflagged", A);
    const result = await decode(candump("100#01", "00000100#02", "00001234#03", "7FF#", "7FF#", "100#R"), dbc);
    expect(seen(result, "message", "can_id")).toEqual([
      ["A", "Narrow", "0x100", 1],
      ["A", "Wide", "0x00000100", 2],
      ["A", "Unflagged", "0x00001234", 3],
    ]);
    expect(result.said).toContain(
      "Left out 2 frames that no DBC knows: 0x7FF on bus 1 (2 frames)\nLeft out: 1 remote frame",
    );
  });

  it("goes by the PGN in J1939, with a channel for each sender and receiver", async () => {
    const dbc = message(0x8cf004fe, "EEC1", A) + message(0x8c00fefe, "TSC1", B);
    const trace = candump(
      "0CF00400#01",
      "18F00400#02",
      "0CF00401#03",
      "0CF00500#04",
      "0DF00400#05",
      "0C000F03#0006",
      "1CEBFF00#00",
    );
    const result = await decode(trace, dbc + J1939);
    expect(seen(result, "pgn", "source_address", "destination_address")).toEqual([
      ["A", "61444", "0x00", undefined, 1, 2],
      ["A", "61444", "0x01", undefined, 3],
      ["B", "0", "0x03", "0x0F", 6],
    ]);
    expect(result.said).toContain("J1939 transport protocol");
    await expect(decode(trace, dbc)).rejects.toThrow(/MDA703.*no frame that a DBC knows.*0x0CF00400 on bus 1/);
  });

  it("is the one for the frame's own sender, where a DBC has several of one PGN", async () => {
    const dbc = message(0x98ff0001, "One", A) + message(0x98ff0002, "Two", B) + J1939;
    const result = await decode(candump("0CFF0002#0102"), dbc);
    expect([seen(result, "message"), result.codes]).toEqual([[["B", "Two", 2]], []]);
  });

  it("comes from the bus's own DBC first, and rivals get a warning", async () => {
    const [general, own] = [message(256, "General", A), message(256, "Own", B)];
    const trace = candump("100#0102", "can1 100#0304");
    const apart = await decode(trace, [general, general, `2=${own}`, `3=${own}`]);
    expect(seen(apart, "bus")).toEqual([
      ["A", "1", 1],
      ["B", "2", 4],
    ]);
    expect(apart.codes).toEqual([]);
    expect(apart.said).toContain("--dbc names bus 3, which has no frames");
    expect((await decode(trace, [general, own])).said).toMatch(/decodes 0x100 as General .* and not as Own/);
  });

  it("cannot be found without --dbc", async () => {
    await expect(decode(candump("100#01"), [])).rejects.toThrow(/MDA740.*--dbc/);
  });
});

describe("a DBC file", () => {
  const trace = candump("100#0102");
  const labels = 'VAL_ 256 A 1 "On";\n';

  it.each([
    ["no semicolon", 'CM_ SG_ 256 B "x"\n'],
    ["a stray quote", 'CM_ SG_ 256 B "a 5" screen";\n'],
    ["a last backslash", 'CM_ SG_ 256 B "C:\\";\n'],
    ["a definition in a comment", 'CM_ "was:\nBO_ 256 Old: 8 X\n";\n'],
    ["two statements in a line", 'CM_ "x"; '],
    ["remarks", '// a remark\nBA_ "x" 1; // another\n'],
    ["a statement over several lines", 'VAL_ 256 B\n 1 "x"\n 2 "y"\n;\n'],
    ["lists of keywords and nodes", "NS_ :\n\tCM_\n\tVAL_\nBS_:\nBU_:\n\tEcu\n\tX\n"],
  ])("may have %s", async (_, text) => {
    const { channels, values, codes } = await decode(trace, message(256, "M", A, B) + text + labels);
    expect([values, [...channels[0].states], codes]).toEqual([{ A: [1], B: [2] }, [[1, "On"]], []]);
  });

  it.each([
    ["a broken signal", " SG_ B : 8|8@2+ (1,0)\n", "line 3 (`SG_ B : 8|8@2+ (1,0)` is not understood)"],
    ["a broken message", `BO_ 0x200 N: 8 X\n${B}`, "left out 2 lines: line 3"],
    ["a mistyped keyword", `BO 512 N: 8 X\n${B}`, "follows no message"],
    ["an open quote", 'CM_ SG_ 256 A "open\n', "left out 1 line: line 3"],
    ["labels of no signal", 'VAL_ 256 Z 1 "x";\n', "names a signal that the file lacks"],
  ])("gives the rest if it has %s, and says so", async (_, text, warning) => {
    const { channels, values, codes, said } = await decode(trace, message(256, "M", A) + text + labels);
    expect([values, channels[0].states.size, codes]).toEqual([{ A: [1] }, 1, ["MDA745"]]);
    expect(said).toContain(warning);
  });

  it.each([
    [`${BYTES_DBC}SIG_VALTYPE_ 256 A : float;`, /MDA741.*:8: `SIG_VALTYPE_/],
    [`${BYTES_DBC}SG_MUL_VAL_ 256 A B 1..2;`, /MDA741.*:8: `SG_MUL_VAL_/],
    ["<AUTOSAR>\n</AUTOSAR>", /MDA741.*is not a DBC file/],
  ])("is refused if values would be wrong, or if it is none", (dbc, error) =>
    expect(decode(trace, dbc)).rejects.toThrow(error),
  );
});
