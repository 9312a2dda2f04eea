import { describe, expect, it } from "vitest";
import { read, refusal } from "./support.js";

const BERLIN = { timeZone: "Europe/Berlin" };
const NOON = ["2024-07-01 12:00:00", "2024-07-01 12:00:01"];
/** Each row's value is its number. */
const log = (head, ...times) => `${head}\n${times.map((time, row) => `${time},${row}\n`).join("")}`;
const startsOf = ({ channels }) =>
  Object.values(channels)
    .at(-1)
    .map(([from]) => from);

describe("a local time", () => {
  it.each([
    [log("time,v", "2024-07-01 12:00:00", "2024-07-01 12:00:01"), BERLIN, "2024-07-01T10:00:00Z"],
    [log("time,v", "2024-01-01 12:00:00", "2024-01-01 12:00:01"), { timeZone: "-03:30" }, "2024-01-01T15:30:00Z"],
    [log("time,v", "12:00:00", "12:00:01"), { ...BERLIN, name: "2024-03-31.csv" }, "2024-03-31T10:00:00Z"],
    [log("time,v", 0, 1), { ...BERLIN, name: "2024-01-01_12-00-00.csv" }, "2024-01-01T11:00:00Z"],
    [log("time,v", 0, 1), { ...BERLIN, start: "2024-07-01 12:00" }, "2024-07-01T10:00:00Z"],
    [log("time,v", 45356.5, 45356.6), { ...BERLIN, timeFormat: "excel" }, "2024-03-05T11:00:00Z"],
    [log("time,v", 0, 1), BERLIN, "1970-01-01T00:00:00Z"],
    [log("time,v", 1709632800, 1709632801), BERLIN, "2024-03-05T10:00:00Z"],
    [log("time,v", "2024-07-01T12:00:00Z", "2024-07-01T12:00:01Z"), BERLIN, "2024-07-01T12:00:00Z"],
    [log("time,v", "2024-07-01 12:00:00 PDT", "2024-07-01 12:00:01 PDT"), BERLIN, "2024-07-01T19:00:00Z"],
    [log("Time (UTC),v", "2024-07-01 12:00:00", "2024-07-01 12:00:01"), BERLIN, "2024-07-01T12:00:00Z"],
    [log("Date-Time (EDT),v", "2024-07-01 12:00:00", "2024-07-01 12:00:01"), {}, "2024-07-01T16:00:00Z"],
    [log("Time zone: UTC+05:30\ntime,v", "2024-07-01 12:00:00", "2024-07-01 12:00:01"), BERLIN, "2024-07-01T06:30:00Z"],
    [log("Timezone,Asia/Tokyo\ntime,v", "2024-07-01 12:00:00", "2024-07-01 12:00:01"), {}, "2024-07-01T03:00:00Z"],
    [log("Start: 2024-07-01 12:00:00 +0200\ntime,v", 0, 1), {}, "2024-07-01T10:00:00Z"],
    [log("Start: 2024-07-01 12:00:00+02:00\ntime,v", "12:00:00+02:00", "12:00:01+02:00"), {}, "2024-07-01T10:00:00Z"],
    [log("time,v", ...NOON.map((each) => `${each} Europe/Berlin`)), {}, "2024-07-01T10:00:00Z"],
    [log("time,v", ...NOON.map((each) => `${each} (UTC+2)`)), {}, "2024-07-01T10:00:00Z"],
    [log("time,v", ...NOON.map((each) => `${each} BST`)), { timeZone: "Europe/London" }, "2024-07-01T11:00:00Z"],
    [log("Time (Europe/Berlin),v", ...NOON), {}, "2024-07-01T10:00:00Z"],
    [log("Time (+02:00),v", ...NOON), {}, "2024-07-01T10:00:00Z"],
    [log("Time (UTC+5.5),v", ...NOON), {}, "2024-07-01T06:30:00Z"],
    [log("Time (UTC−04:00),v", ...NOON), {}, "2024-07-01T16:00:00Z"],
    [log("Time (UTC - 4),v", ...NOON), {}, "2024-07-01T16:00:00Z"],
    [log("Time zone: Etc/GMT+5\ntime,v", ...NOON), {}, "2024-07-01T17:00:00Z"],
    [log("Time zone: +00:00\ntime,v", ...NOON), BERLIN, "2024-07-01T12:00:00Z"],
    [log("Time zone: (UTC+01:00) Amsterdam\ntime,v", ...NOON), BERLIN, "2024-07-01T10:00:00Z"],
    [log("Start: 2024-07-01 12:00:00+02:00\ntime,v", ...NOON), {}, "2024-07-01T10:00:00Z"],
    [log("time,v", 0, 1), { ...BERLIN, name: "2024-07-01T12-00-00Z.csv" }, "2024-07-01T12:00:00Z"],
    [log("time,v", 0, 1), { name: "2024-07-01T120000+0200.csv" }, "2024-07-01T10:00:00Z"],
    [log("time,v", "12:00:00", "12:00:01"), { ...BERLIN, name: "2024-07-01T10-00-00Z.csv" }, "2024-07-01T10:00:00Z"],
    [log("Date: 2024-07-01 08:00:00\nTime (UTC),v", "22:00:00", "22:00:01"), {}, "2024-06-30T22:00:00Z"],
    [log("Date: 2024-07-01 18:00:00\nTime (UTC),v", "01:00:00", "01:00:01"), {}, "2024-07-02T01:00:00Z"],
    [
      log("Date: 2024-01-02 12:00:00\nTime (UTC),v", "23:00:00", "23:00:01"),
      { timeZone: "Pacific/Auckland" },
      "2024-01-01T23:00:00Z",
    ],
  ])("in %j, with %j", async (content, options, start) => {
    expect((await read(content, options)).start).toBe(start);
  });

  it.each([
    ["2024-10-27", ["01:50", "02:20", "02:50", "02:20", "02:50", "03:20"], "2024-10-26T23:50:00Z", 1800],
    ["2024-10-27", ["00:00", "01:00", "02:00", "02:00", "03:00", "04:00"], "2024-10-26T22:00:00Z", 3600],
    ["2024-10-27", ["03:20", "02:50", "02:20", "02:50", "02:20", "01:50"], "2024-10-26T23:50:00Z", 1800],
    ["2024-03-31", ["00:50", "01:20", "01:50", "03:20", "03:50", "04:20"], "2024-03-30T23:50:00Z", 1800],
  ])("runs evenly through the clock change of %s: %j", async (day, clocks, start, step) => {
    const result = await read(log("time,v", ...clocks.map((clock) => `${day} ${clock}:00`)), BERLIN);
    expect([result.start, startsOf(result)]).toEqual([start, [0, 1, 2, 3, 4].map((row) => row * step)]);
  });

  it.each([
    log("time,v", ...NOON.map((each) => `${each} BST`)),
    log("time,v", "2024-03-31 00:59:59 GMT", "2024-03-31 02:00:00 BST"),
    log("Time (IST),v", ...NOON),
    log("Capture Date: Tue Mar 05 10:00:00 CST 2024\ntime,v", 0, 1),
    ...["Pacific Standard Time", "(UTC+01:00) Amsterdam", "-60", "-300"].map((zone) =>
      log(`Time zone: ${zone}\ntime,v`, ...NOON),
    ),
  ])("is warned of if its zone gives no sure offset: %j", async (content) => {
    expect((await read(content)).messages).toMatch(/does not settle its offset/);
    expect((await read(content, BERLIN)).messages).not.toMatch(/does not settle/);
  });

  it.each(["BST", "IST", "est", "CET"])("takes no abbreviation such as %s from --time-zone", async (timeZone) => {
    expect(await refusal(log("time,v", ...NOON), { timeZone })).toMatch(/abbreviation.*Europe\/Berlin/);
  });

  it("that the zone's clocks skipped is warned of", async () => {
    const { messages } = await read(log("time,v", "2024-03-31 02:30:00", "2024-03-31 02:30:01"), BERLIN);
    expect(messages).toMatch(/02:30:00, which the zone's clocks skipped/);
  });

  it("is refused if its column's name has lost the offset's sign", async () => {
    expect(await refusal(log("Time GMT 04:00,v", "2024-07-01 12:00:00", "2024-07-01 12:00:01"))).toMatch(
      /MDA704.*no sign/,
    );
  });

  it("that starts in the repeated hour is warned of, unless a later row settles it", async () => {
    const codes = async (...clocks) =>
      (await read(log("time,v", ...clocks.map((each) => `2024-10-27 ${each}`)), BERLIN)).codes;
    expect([await codes("02:30:00", "02:31:00"), await codes("02:59:00", "02:00:00")]).toEqual([["MDA715"], []]);
  });

  it("without a zone is refused at a clock change that shows", async () => {
    const forward = log("time,Run [s],v", "2024-03-31 01:59:58,0", "2024-03-31 01:59:59,1", "2024-03-31 03:00:00,2");
    expect(await refusal(forward)).toMatch(/MDA706.*:4: `time` is set forward.*--time-zone/);
    const back = log("time,v", "2024-10-27 01:59:58", "2024-10-27 02:59:59", "2024-10-27 02:00:00");
    expect(await refusal(back)).toMatch(/MDA706.*daylight saving.*--time-zone/);
    expect(await refusal(back, { timeZone: "Berlin" })).toMatch(/`Berlin` is not a time zone/);
  });
});

describe("the start of a log that counts", () => {
  it.each([
    ["2024-01-02_08-00-00.csv", "Date: 2024-03-05 10:00:00\ntime,v", 0, "2024-03-05T10:00:00Z", ["MDA715"]],
    ["2024-01-02_08-00-00.csv", "Sensor fitted 2020-06-01\ntime,v", 0, "2024-01-02T08:00:00Z", ["MDA715"]],
    ["2024-03-05_10-30-00.csv", "Start time: 03/05/2024 10:00:00\ntime,v", 0, "2024-03-05T10:00:00Z", []],
    ["2024-03-05_10-00-41.csv", "Date: March 5 2024 10:00\ntime,v", 0, "2024-03-05T10:00:41Z", []],
    ["Nov_09__2025_04_20_PM.csv", "time,v", 0, "2025-11-09T16:20:00Z", []],
    ["run_12_2024-03-05.csv", "time,v", 0, "2024-03-05T00:00:00Z", []],
    ["a.csv", "Today's Date 2024-04-01 Date of Test: 2024-03-05\ntime,v", 0, "2024-03-05T00:00:00Z", []],
    ["a.csv", "Start time: 2024-03-05 10:00:00\ntime,v", -2, "2024-03-05T09:59:58Z", []],
    ["a.csv", "Start time: 2024-03-05 10:00:00\ntime,v", 600, "2024-03-05T10:10:00Z", ["MDA715"]],
    ["2024-03-05_10-00-00.csv", "time,v", 600, "2024-03-05T10:00:00Z", ["MDA715"]],
    ["2024-03-05_1500rpm.csv", "time,v", 0, "2024-03-05T00:00:00Z", []],
    ["2024-03-05_12-00-00_AMG.csv", "time,v", 0, "2024-03-05T12:00:00Z", []],
    ["2024-03-05_14-00-00_PMSM.csv", "time,v", 0, "2024-03-05T14:00:00Z", []],
    ["2024-03-05 at 9.05.03 pm.csv", "time,v", 0, "2024-03-05T21:05:03Z", []],
    ["SN20190412_2024-03-05.csv", "time,v", 0, "2024-03-05T00:00:00Z", []],
    ["20240305_100000_map_2019-04-12.csv", "time,v", 0, "2024-03-05T10:00:00Z", []],
    ["a.csv", "Sensor fitted 2020-06-01\ntime,v", 0, "2020-06-01T00:00:00Z", ["MDA715"]],
    ["a.csv", "Last calibration: 2020-06-01\ntime,v", 0, "1970-01-01T00:00:00Z", ["MDA715"]],
    ...[
      "Date: 2024-03-05\nTime step: 00:00:01\nTime: 14:30:00",
      "Date: 2024-03-05\nTime zone: UTC+02:00\nTime: 16:30:00",
      "Date: 2024-03-05; Duration: 00:00:02; Time: 14:30:00",
      "Date of calibration: 2023-01-15\nDate: 2024-03-05 14:30:00",
      "Date: 2024-08-01 09:00:00 Start: 2024-03-05 14:30:00",
      "Export date: 2024-08-01 Start: 2024-03-05 14:30:00",
      "Start: 2024-03-05 16:30:00 +02",
      "Start: 2024-03-05 14.30.00",
      "Start: 2024-03-05_14-30-00",
      "Start: 20240305T143000",
      "Start: 2024-03-05 14:30-14:45",
      "Start: 2024-03-05 14:30:00 -10",
      "Start: 2024-03-05 09:30:00 -0500",
      "Start: 2024-03-05 15:30:00 cet",
      "Step response 14:30:00 2024-03-05",
      "Start: 05-Mar-24 2:30:00 p.m.",
    ].map((title) => ["a.csv", `${title}\ntime,v`, 0, "2024-03-05T14:30:00Z", []]),
  ])("in %s under %j, from %d", async (name, head, first, start, codes) => {
    expect(await read(log(head, first, first + 1), { name })).toMatchObject({ start, codes });
  });

  it.each([
    ["Date,Time,Elapsed [s],v", "2024-03-05,10:00:00,7", "2024-03-05,10:00:00,7.5", "2024-03-05,10:00:01,8"],
    ["Time [s],UTC Time,v", "0,0", "0.5,0", "1,1709632801"],
  ])("is in another column: %s", async (...lines) => {
    expect((await read(log(...lines), { name: "2020-01-01.csv" })).start).toBe("2024-03-05T10:00:00Z");
  });
});

describe("a column that dates a count", () => {
  it("leaves the time of day to the file's name if it has only dates", async () => {
    const content = log("Time [s],Date,v", "0,2024-03-05", "1,2024-03-05");
    expect((await read(content, { name: "2024-03-05_10-00-00.csv" })).start).toBe("2024-03-05T10:00:00Z");
  });

  it("is not believed once a spreadsheet has rounded it", async () => {
    const content = log("Time [s],UTC Time,v", "0,1.71E+09", "1,1.71E+09");
    expect((await read(content, { name: "2024-03-05_10-00-00.csv" })).start).toBe("2024-03-05T10:00:00Z");
  });

  it("is warned of if its epoch may be another than 1970", async () => {
    const content = log("Time [s],GPS Time,v", "0,1403870418", "1,1403870419");
    expect((await read(content, { name: "2024-07-01.csv" })).messages).toMatch(/since 1970, but the file's name/);
  });
});

it.each([
  ["Time", "2024-07-01 23:00:00", ["00:00:00", "00:00:01"], "2024-07-01T21:00:00Z", [0]],
  ["Time", "2024-07-01 01:00:00", ["00:00:00", "00:00:01"], "2024-06-30T23:00:00Z", [0]],
  ["Elapsed time", "2024-07-01 12:00:00", ["00:05:00", "00:05:01"], "2024-07-01T10:05:00Z", [0]],
  ["Elapsed time", "2024-03-31 01:00:00", ["00:00:00", "02:30:00", "03:00:00"], "2024-03-31T00:00:00Z", [0, 9000]],
])("a stopwatch `%s` counts from the start %s", async (name, title, clocks, start, starts) => {
  const result = await read(log(`Start: ${title}\n${name},v`, ...clocks), BERLIN);
  expect([result.start, startsOf(result)]).toEqual([start, starts]);
});

describe("rows without times", () => {
  it.each([
    "Sample rate kHz: 0.004",
    "Sample rate (1/s): 4",
    "Sample rate,ms,250",
    "Sample rate: .25 s",
    "Interval (s),0.25",
    "Interval (ms),250",
    "Interval: 00:00:00.25",
    "Sample rate: 4 Hz",
    "Sampling interval [ms],250",
    "dt = 0.25 s",
    "Sample Rate (kHz),0.004",
  ])("follow each other by %j", async (title) => {
    const { channels } = await read(`${title}\n\na,b\n1,5\n,\n2,5\n3,5\n`);
    expect(channels.a).toEqual([
      [0, 0.5, 1],
      [0.5, 0.75, 2],
    ]);
  });

  it.each([
    [
      "a,b\n1,5\nERR,ERR\n2,5\n3,5\n,\n,\n",
      "a",
      [
        [0, 1, 1],
        [2, 3, 2],
      ],
    ],
    [
      "T,p\n20,5\n20.5,5\n20.5,5\n",
      "T",
      [
        [0, 1, 20],
        [1, 2, 20.5],
      ],
    ],
    [
      "Force [N]\n1\nN/A\n2\n3\n\n",
      "Force [N]",
      [
        [0, 2, 1],
        [2, 3, 2],
      ],
    ],
  ])("each take a step in %j", async (rows, name, samples) => {
    expect((await read(`dt = 1 s\n${rows}`)).channels[name]).toEqual(samples);
  });

  it.each([
    ["Force\n1\n2\n\n3\n4\n", /:5: this empty line may be a missing reading/],
    ["a,b\n1,5\n2,5\ndt = 2 s\na,b\n3,5\n4,5\n", /:5: the rows below this one have another start or step/],
    ["a,b\n1,5\n2,5\nStart: 2024-03-05 10:00\na,b\n3,5\n4,5\n", /:5: .* another start or step/],
    ["dt = 2 s\na,b\n1,5\n2,5\n3,5\n", /no single step with a unit can be read in line 1 and 2/],
  ])("are refused where the step is in doubt: %j", async (rows, message) => {
    expect(await refusal(`dt = 1 s\n${rows}`)).toMatch(message);
  });

  it("take their step beside a column of dates", async () => {
    const result = await read(`dt = 2 s\n${log("Date,v", "2024-03-05", "2024-03-05", "2024-03-05")}`);
    expect([result.start, startsOf(result)]).toEqual(["2024-03-05T00:00:00Z", [0, 2]]);
  });

  it("are refused if the step has no unit", async () => {
    expect(await refusal("Sample rate (per min): 10\n\na,b\n1,5\n2,5\n3,5\n")).toMatch(/no single step/);
    expect(await refusal("Sample interval: 10\n\na,b\n1,5\n2,5\n3,5\n")).toMatch(/no column looks like the time/);
  });

  const segment = (clock, steps, ...values) =>
    [
      ...["Channels\t2\t\t", "Samples\t2\t2\t", "Date\t2024/03/05\t2024/03/05\t", `Time\t${clock}\t${clock}\t`],
      ...["X0\t0\t0\t", `Delta_X\t${steps}\t`, "***End_of_Header***\t\t\t", "X_Value\ta\tb\tComment"],
      ...values.map((value) => `\t${value}\t${value}`),
      "",
    ].join("\n");

  it("of LabVIEW start anew with each segment", async () => {
    const result = await read(segment("10:00:00", "0.5\t0.5", 1, 2) + segment("10:00:05", "0.25\t0.25", 3, 4, 5));
    expect([result.start, startsOf(result)]).toEqual(["2024-03-05T10:00:00Z", [0, 0.5, 5, 5.25]]);
    expect(await refusal(segment("10:00:00", "0.5\t0.1", 1, 2))).toMatch(/`X_Value` is empty/);
    const whole = segment("10:00:00", "0.5\t0.5", 1, 2);
    expect(await refusal(whole.replace("10:00:00", "10:00:07"))).toMatch(/start at different times/);
    expect(await refusal(whole.replace("X0", "X_Dimension\tFrequency\tFrequency\t\nX0"))).toMatch(/a spectrum/);
  });
});

it("a lap's count goes on only where a marker ends the lap", async () => {
  const laps = (markers) => log(`"Beacon Markers","${markers}"\n\nTime [s],v`, 0, 1, 2, 0, 1, 0, 1);
  expect(startsOf(await read(laps("2.5, 4.25, 6")))).toEqual([0, 1, 2, 2.5, 3.5, 4.25]);
  const inMinutes = log('"Beacon Markers","1:00.5"\n\nTime [s],v', 0, 60, 0, 1);
  expect(startsOf(await read(inMinutes))).toEqual([0, 60, 60.5]);
  expect(await refusal(laps("30, 60"))).toMatch(/MDA706/);
});
