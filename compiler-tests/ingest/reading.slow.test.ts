import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { read, refusal } from "./support.js";

const DATED = { name: "2024-03-05.csv" };
const timed = (first, second, head = "time") => `${head},v\n${first},1\n${second},2\n`;
const seconds = (...values) =>
  `time;v\n${values.map((value, index) => `${index};${value}\n`).join("")}${values.length};\n`;

/** A clock in whole seconds, beside one in milliseconds without a unit. */
const withCounter = (name, clock) =>
  `${name},Elapsed,v\n${Array.from({ length: 1001 }, (_, row) => `${clock(Math.floor(row / 500))},${2 * row},1\n`).join("")}`;

describe("times", () => {
  it.each([
    ["2024-03-05T10:00:00.25+01:00", "2024-03-05T09:00:01Z", {}, "2024-03-05T09:00:00.250Z", 0.75],
    ["2024-03-05 10:00:00 -0330", "2024-03-05 10:00:01 -0330", {}, "2024-03-05T13:30:00Z", 1],
    ["3/15/2024 11:59:59 AM", "3/15/2024 12:00:01 PM", {}, "2024-03-15T11:59:59Z", 2],
    ["3/15/2024 11:59:59 PM", "3/16/2024 12:00:01 AM", {}, "2024-03-15T23:59:59Z", 2],
    ["12/03/2024 23:59", "13/03/2024", {}, "2024-03-12T23:59:00Z", 60],
    ["03/04/2024 10:00", "03/04/2024 10:01", { dateOrder: "mdy" }, "2024-03-04T10:00:00Z", 60],
    ["03/04/2024 10:00", "03/04/2024 10:01", { name: "20240403.csv" }, "2024-04-03T10:00:00Z", 60],
    ["04/04/2024 10:00", "04/04/2024 10:01", {}, "2024-04-04T10:00:00Z", 60],
    ["24/03/05 10:00", "24/03/05 10:01", { dateOrder: "ymd" }, "2024-03-05T10:00:00Z", 60],
    ["5. Okt. 2024 10:00:00:500", "5. Okt. 2024 10:00:01:000", {}, "2024-10-05T10:00:00.500Z", 0.5],
    ["20240305T100000", "20240305T100001.5", {}, "2024-03-05T10:00:00Z", 1.5],
    ["20240305100059", "20240305100100", {}, "2024-03-05T10:00:59Z", 1],
    ["1709632800.000001", "1709632800.000003", {}, "2024-03-05T10:00:00Z", 2e-6],
    ["1709632800000", "1709632800500", {}, "2024-03-05T10:00:00Z", 0.5],
    ["1709632800000000000", "1709632801000000000", {}, "2024-03-05T10:00:00Z", 1],
    ["45356.5", "45356.50001157", { timeFormat: "excel" }, "2024-03-05T12:00:00Z", 1],
    ["00:00:01", "00:00:02", { name: "2024-03-05 23-59-58.csv" }, "2024-03-06T00:00:01Z", 1],
    ["00:00:00", "00:00:02", { name: "2024-03-05 14-30-00.csv" }, "2024-03-05T14:30:00Z", 2],
    ["59:59.5", "00:00.5", { timeFormat: "mm:ss", start: "2024-03-05 14:00" }, "2024-03-05T14:59:59.500Z", 1],
    ["23:59", "00:01", { timeFormat: "hh:mm", ...DATED }, "2024-03-05T23:59:00Z", 120],
    ["-0.5", "0.5", { start: "2024-03-05T10:00:00+01:00" }, "2024-03-05T09:00:00Z", 1],
    ["0", "100", { timeFormat: "ms", ...DATED }, "2024-03-05T00:00:00Z", 0.1],
  ])("%s and %s, with %j", async (first, second, options, start, length) => {
    expect(await read(timed(first, second), options)).toMatchObject({ start, channels: { v: [[0, length, 1]] } });
  });

  it.each([
    [timed("03/04/2024 10:00", "03/04/2024 10:01"), {}, /MDA704.*:2: the date `03\/04\/2024 10:00`.*--date-order dmy/],
    [timed("10:00:00", "10:00:01"), { name: "03-04-2024.csv" }, /MDA704.*file's name.*--date-order/],
    [timed("59:58.0", "59:59.0"), DATED, /MDA704.*only minutes and seconds.*--time-format mm:ss/],
    [timed("10:00", "10:01"), DATED, /MDA704.*--time-format hh:mm/],
    [timed(0, 100), DATED, /MDA704.*milliseconds.*--time-format ms/],
    [timed(45356.5, 45356.50001), DATED, /MDA704.*--time-format excel/],
    [timed("093059.9", "093100.0"), DATED, /MDA704.*--time-format hhmmss/],
    [timed("2024-02-30 10:00", "2024-02-31 10:00"), {}, /MDA703/],
    [timed(1, 2, "depth"), {}, /MDA703.*no column looks like the time.*--time/],
    [timed(1, 2), { time: "tme" }, /MDA703.*Did you mean `time`/],
    [timed(1, 1), {}, /MDA703.*covers no time/],
    ["0,1\n1,2\n", {}, /MDA703.*no header/],
    [timed(0, 1, "time [ticks]"), {}, /MDA704.*`ticks`.*--time-format/],
    ["time,a,b\n0,1,2\nZeit,b,a\n1,2,1\n", {}, /MDA703.*:3: this header has no column `time`/],
    ['time,v\n0,1\n1,1\n2,"1\n3,1\n4,1', {}, /MDA702.*:4: a quote opens/],
    ["time,v\n", {}, /MDA703.*no rows/],
    ["", {}, /MDA703.*empty/],
    ["time,v\n0,1\n1,1\n2,1\n0,5\n1,5\n", {}, /MDA706.*:5: the clock steps back by 2 s, to its start.*--sort/],
    ["time,v\n01:00:00,1\n02:59:59,1\n02:00:00,5\n", {}, /MDA706.*:4:.* 3599 s/],
    ["time,v [m]\n0,1\ntime,v [ft]\n1,3\n", {}, /MDA703.*:3: `v` is in ft/],
    ["time [s],v\n0,1\ntime [ms],v\n1000,3\n", {}, /MDA703.*:3: `time` is in ms/],
    ["time [ms],a,time [s],b\n0,1,0,1\n1000,1,1,1\n", {}, /MDA703.*`time` are in ms and in s/],
    ["time,node,signal,value\n0,1,t,20\n1,2,t,80\n2,1,t,21\n", {}, /MDA703.*one `signal` differ in `node`/],
    ["time,sensor,parameter,value\n0,a,t,20\n1,a,p,80\n2,a,t,21\n", {}, /MDA703.*differ in `parameter`/],
    [withCounter("Timestamp", (second) => `2024-03-05 08:00:0${second}`), {}, /MDA704.*`Elapsed`.*by `Timestamp`/],
    [withCounter("Time [s]", String), {}, /MDA704.*`Elapsed`.*by `Time`/],
  ])("refuses %j", async (content, options, message) => {
    expect(await refusal(content, options)).toMatch(message);
  });

  it("count back from the first row that has a date", async () => {
    const content = "Time [s],UTC,v\n0,,1\n3,2024-05-02 08:00:03,1\n4,2024-05-02 08:00:04,1\n";
    expect((await read(content)).start).toBe("2024-05-02T08:00:00Z");
  });

  it("warns of what it assumes", async () => {
    expect(await read(timed(0, 0.5))).toMatchObject({ start: "1970-01-01T00:00:00Z", codes: ["MDA715"] });
    expect((await read(timed(0, 5), DATED)).messages).toMatch(/could be seconds or milliseconds/);
  });

  it("settles the order of dates by a row far below", async () => {
    const rows = Array.from(
      { length: 6000 },
      (_, index) => `03/12/2024 10:00:00.${String(index).padStart(4, "0")},1\n`,
    );
    expect((await read(`time,v\n${rows.join("")}03/13/2024 10:00:00,1\n`)).start).toBe("2024-03-12T10:00:00Z");
  });

  it("are not taken from a measurement with a like name", async () => {
    const rows = "10:00:00,20,3\n10:00:00,21,1\n10:00:01,22,2\n";
    expect((await read(`Timestamp,T,Interval\n${rows}`, DATED)).channels).toEqual({
      T: [[0, 1, 21]],
      Interval: [[0, 1, 1]],
    });
  });

  it("of each group date that group's columns", async () => {
    const { channels } = await read("Time,a,Time,b\n0,1,0.5,5\n1,2,3,6\n2,3,,\n4,3,,\n");
    expect(channels).toEqual({
      a: [
        [0, 1, 1],
        [1, 2, 2],
        [2, 4, 3],
      ],
      b: [
        [0.5, 3, 5],
        [3, 4, 6],
      ],
    });
  });
});

describe("values", () => {
  it.each([
    [["1.234,5", "2.000", "-0,5", "1,5E+3"], {}, [1234.5, 2000, -0.5, 1500]],
    [["2,000", "7", "1,234.5"], {}, [2000, 7, 1234.5]],
    [["2 500,125", "3'500.125"], {}, [2500.125, 3500.125]],
    [["1,234", "0,5"], {}, [1.234, 0.5]],
    [["1,234", "2,345", "-12,345", "1.000.000", "0,5"], {}, [1.234, 2.345, -12.345, 1e6, 0.5]],
    [["1.234", "2.345", "-12.345", "1.000.000"], {}, [1234, 2345, -12345, 1e6]],
    [["1.234", "2.345"], { decimal: "point" }, [1.234, 2.345]],
    [["800", "1.500"], { decimal: "comma" }, [800, 1500]],
    [["800", "1.500"], { decimal: "point" }, [800, 1.5]],
    [["0.5", "1.500"], { decimal: "comma" }, [0.5, 1.5]],
    [["1 500", " +7 ", "0x1F", "ON", "false", "−2"], {}, [1500, 7, 31, 1, 0, -2]],
  ])("%j, with %j", async (cells, options, values) => {
    expect((await read(seconds(...cells), options)).channels.v.map(([, , value]) => value)).toEqual(values);
  });

  it.each([
    seconds("800", "1.500"),
    seconds("1.500", "2.300"),
    "time,a,b\n0,900,0.5\n1,1.500,0.5\n2,1.600,0.5\n",
    "time\tv\n0\t800\n1\t1.500\n",
    'time,v\n0,"1,500"\n1,2\n',
    "time;a;b\n0;1.500;0,5\n1;2.500;1,5\n",
  ])("are refused where they could be a thousand times more: %j", async (content) =>
    expect(await refusal(content)).toMatch(/MDA705.*could be 1.5 or 1500.*--decimal/),
  );

  it("hold through what is missing, and end at other text", async () => {
    const { channels, messages } = await read(seconds(1, "N/A", "-", "ERR", "", 1, "NaN", 2), DATED);
    expect(channels.v).toEqual([
      [0, 3, 1],
      [5, 6, 1],
      [7, 8, 2],
    ]);
    expect(messages).toMatch(/no number in 2 cells.*line 5: `ERR`/);
  });

  it("of columns that share a name, or hold text, are accounted for", async () => {
    const content = "time,v (OBD),x [m],x [ft],Cell[3],T [Â°C],note\n0,1,2,3,4,5,12 V\n1,1,2,3,4,5,\n";
    const { channels, messages } = await read(content, DATED);
    expect(Object.keys(channels)).toEqual(["v (OBD)", "x [m]", "x #2 [ft]", "Cell[3]", "T [°C]"]);
    expect(messages).toMatch(/only text: `note`[\s\S]*`x #2` \(ft\)/);
  });

  it("belong to the channel that an id names, unless it numbers the rows", async () => {
    const names = async (...ids) =>
      Object.keys((await read(`time,id,value\n${ids.map((id, row) => `${row},${id},5\n`).join("")}`)).channels);
    expect([await names(1, 2, 1, 2), await names(1, 2, 3, 4)]).toEqual([
      ["1", "2"],
      ["id", "value"],
    ]);
  });

  it("of a long layout are found under any names", async () => {
    const { channels } = await read("what,when,x\na,0,1\na,2,1\nb,1,5\n", {
      time: "when",
      channelColumn: "what",
      valueColumn: "x",
    });
    expect(channels).toEqual({ a: [[0, 2, 1]], b: [[1, 2, 5]] });
  });
});

describe("rows", () => {
  it.each([
    ["time,a,b\n0,1,1\n1,2\n2,3,3\n", /:3: .*2 cells, but the header has 3/],
    ["time,a,b\n0,1,1\n1,2,5,2\n2,3,3\n", /:3: .*4 cells/],
    ["time,a,b\n0,1,1\n,2,2\n2,3,3\n", /:3: .*values but no time/],
    ["time,a,b\n0,1,1\n2,3,3\nTotal,4,4\n", /:4: .*`Total` is not a time/],
  ])("that cannot be read are refused, or left out on request: %j", async (content, message) => {
    expect(await refusal(content)).toMatch(new RegExp(`MDA702.*${message.source}.*--skip-bad-rows`));
    expect(await read(content, { ...DATED, skipBadRows: true })).toMatchObject({
      channels: { a: [[0, 2, 1]] },
      codes: ["MDA714"],
    });
  });

  it.each(["3,4", '3,4,"5', "3,4,4\0\0\0", "# stopped\n", "End of log\n"])(
    "may end in %j, with a warning",
    async (end) => {
      expect(await read(`time,a,b\n0,1,1\n2,3,3\n${end}`, DATED)).toMatchObject({
        channels: { a: [[0, 2, 1]] },
        codes: ["MDA714"],
      });
    },
  );

  it("follow a repeated header with its units, in another order", async () => {
    const { channels, codes } = await read("time,a,b\ns,V,A\n0,1,5\nTIME,B,c,a\ns,A,W,V\n1,6,9,2\n2,6,9,2\n", DATED);
    expect(codes).toEqual([]);
    expect(channels).toEqual({
      "a [V]": [
        [0, 1, 1],
        [1, 2, 2],
      ],
      "b [A]": [
        [0, 1, 5],
        [1, 2, 6],
      ],
      "c [W]": [[1, 2, 9]],
    });
  });

  it.each(["time,v\n3,3\n2,3\n1,2\n0,1\n", "time,v\n0,1\n2,3\n1,2\n3,3\n", "time,v\n0,1\n1,9\n1,2\n2,3\n3,3\n"])(
    "are put in order, with a warning: %j",
    async (content) => {
      expect(await read(content, DATED)).toMatchObject({
        channels: {
          v: [
            [0, 1, 1],
            [1, 2, 2],
            [2, 3, 3],
          ],
        },
        codes: ["MDA712"],
      });
    },
  );

  it("with a long silence between them are reported, or give a gap", async () => {
    const content = "time,speed\n0,110\n1,111\n525,111\n526,112\n527,112\n";
    const held = await read(content, DATED);
    expect(held.channels.speed).toEqual([
      [0, 1, 110],
      [1, 526, 111],
      [526, 527, 112],
    ]);
    expect(held.messages).toMatch(/silence of 524 s from 2024-03-05 00:00:01/);
    const cut = await read(content, { ...DATED, maxGapSeconds: 5 });
    expect([cut.channels.speed, cut.codes]).toEqual([
      [
        [0, 1, 110],
        [1, 6, 111],
        [525, 526, 111],
        [526, 527, 112],
      ],
      [],
    ]);
    expect((await read("time [s],v\n0,1\n60,2\n120,3\n180,3\n", DATED)).codes).toEqual([]);
  });

  it("give, in any order, the value of the latest reading at each second", async () => {
    const rows = fc.array(fc.tuple(fc.nat(20), fc.option(fc.nat(2))), { maxLength: 15 });
    const property = fc.asyncProperty(rows, fc.integer({ min: 1, max: 25 }), async (random, maxGapSeconds) => {
      const all = [[0, 0], ...random, [21, 0]];
      const content = `time [s],v\n${all.map(([time, value]) => `${time},${value ?? ""}\n`).join("")}`;
      const { v } = (await read(content, { sort: true, maxGapSeconds })).channels;
      for (let now = 0; now < 22; now++) {
        const [time, value] = all
          .filter((row) => row[0] <= now && row[1] !== null)
          .sort((a, b) => a[0] - b[0])
          .at(-1);
        const found = v.filter(([from, until]) => from <= now && now < until).map((sample) => sample[2]);
        expect(found).toEqual(now < 21 && now - time < maxGapSeconds ? [value] : []);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});
