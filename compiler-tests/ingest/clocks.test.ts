import { describe, expect, it } from "vitest";
import { read, refusal } from "./support.js";

const BERLIN = { timeZone: "Europe/Berlin" };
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

describe("rows without times", () => {
  it.each(["Sample rate: 4 Hz", "Sampling interval [ms],250", "dt = 0.25 s", "Sample Rate (kHz),0.004"])(
    "follow each other by %j",
    async (title) => {
      const { channels } = await read(`${title}\n\na,b\n1,5\n,\n2,5\n3,5\n`);
      expect(channels.a).toEqual([
        [0, 0.5, 1],
        [0.5, 0.75, 2],
      ]);
    },
  );

  it("are refused if the step has no unit", async () => {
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
  });
});

it("a lap's count goes on only where a marker ends the lap", async () => {
  const laps = (markers) => log(`"Beacon Markers","${markers}"\n\nTime [s],v`, 0, 1, 2, 0, 1, 0, 1);
  expect(startsOf(await read(laps("2.5, 4.25, 6")))).toEqual([0, 1, 2, 2.5, 3.5, 4.25]);
  expect(await refusal(laps("30, 60"))).toMatch(/MDA706/);
});
