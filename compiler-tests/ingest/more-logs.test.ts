import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ingest } from "../../src/ingest/ingest.js";
import { folderWith, ROOT } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { read, refusal, rowsOf, stored } from "./support.js";

const FOLDER = join(ROOT, "compiler-tests/ingest/more-logs");
const contentOf = (name) => readFileSync(join(FOLDER, name));
const CASES = JSON.parse(contentOf("expected.json"));

function optionsOf(flags) {
  const pairs = flags.flatMap((flag, index) => (index % 2 ? [] : [[flag, flags[index + 1]]]));
  const named = pairs.map(([flag, value]) => [
    flag.slice(2).replace(/-(.)/g, (_, letter) => letter.toUpperCase()),
    value,
  ]);
  return Object.fromEntries(named.map(([name, value]) => [name, name === "splitBy" ? value.split(",") : value]));
}

async function ingested(name) {
  const out = folderWith();
  const { flags, together = [name] } = CASES[name];
  const { files } = await ingest(
    together.map((each) => join(FOLDER, each)),
    { out, ...optionsOf(flags) },
  );
  return { out, files };
}

describe("the layout of a real logger", () => {
  it.each(Object.entries(CASES).filter(([, { channels }]) => channels))("%s", async (name, expected) => {
    const { out, files } = await ingested(name);
    const [{ recording, diagnostics }] = files;
    expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
    const [{ start, channels }, ...others] = Object.values(await stored(out));
    expect([others, (recording.stop_ts - recording.start_ts) / 1e6]).toEqual([[], expected.duration_s]);
    const day = expected.start ?? expected.start_day;
    if (day)
      expect([start.slice(0, day.length), diagnostics.some(({ code }) => code === "MDA715")]).toEqual([day, false]);
    for (const [guide, { unit, min, max }] of Object.entries(expected.channels)) {
      // A name keeps a unit that it has without brackets.
      const found = recording.channels.find((each) => each.name === guide || each.name.split(/[,/]/)[0] === guide);
      expect(found, guide).toMatchObject({ unit });
      const values = channels[unit ? `${found.name} [${unit}]` : found.name].map(([, , value]) => value);
      if (min !== null) expect([Math.min(...values), Math.max(...values)], guide).toEqual([min, max]);
    }
  });

  it("with each row in one pair of quotes", async () => {
    const { start, channels } = await read(contentOf("novonix_rows_in_quotes.csv"));
    expect([start, Object.keys(channels), channels["Cycle Number"]]).toEqual([
      "2024-03-05T10:00:00Z",
      ["Cycle Number", "Current [A]", "Potential [V]"],
      [[0, 3, 1]],
    ]);
  });

  it("with 64 flags in a number is warned of", async () => {
    expect((await read(contentOf("uint64_flags.csv"))).messages).toMatch(/lose their last digits in `flags` \(line 3/);
    expect((await read("t,v\n0,9007199254740994\n1,1e300\n2,0\n", { start: "2024-03-05" })).codes).toEqual([]);
  });

  it.each([
    ["maccor_clock_change.txt", /MDA706.*:5: `DPt Time` is set back.*daylight saving.*--time 'Test \(Sec\)'/],
    ["px4_microseconds.csv", /MDA704.*--time-format us/],
    ["many_trips_in_one_file.csv", /MDA706.*--split-by VehId,Trip\./],
  ])("%s is refused without its flags, with the cause", async (name, message) => {
    expect(await refusal(contentOf(name), { dateOrder: "mdy" })).toMatch(message);
  });

  it("with many trips gives a recording for each", async () => {
    const { files } = await ingested("many_trips_in_one_file.csv");
    expect(files.map(({ recording: { tags, start_ts, stop_ts } }) => [tags, stop_ts - start_ts])).toEqual([
      [{ VehId: "1", Trip: "10" }, 2e6],
      [{ VehId: "2", Trip: "20" }, 2.1e6],
    ]);
  });

  it("with a column of text gives states", async () => {
    const { out } = await ingested("text_states.csv");
    const sql = `SELECT label, (tend - tstart) / 1e6 FROM read_parquet($1) JOIN read_parquet($2) USING (container_id, channel_id, value)
      ORDER BY tstart`;
    expect(await rowsOf(sql, [join(out, "channels/*.parquet"), join(out, "channel_states.parquet")])).toEqual([
      ["Park", 2],
      ["Reverse", 2],
      ["Drive", 6],
    ]);
  });

  it("with a file for each group of channels gives one recording", async () => {
    const { out } = await ingested("groups.ChannelGroup_0.csv");
    const { stats_aggregator_fact } = await new Workspace({ data: out }).facts(
      'stats s { measures: { both: integral(if(channel("rpm") > 2000 and channel("speed") > 50, 1, 0)) } }',
    );
    expect(stats_aggregator_fact).toMatchObject([{ container_id: "groups", statistic_value: 1 }]);
  });
});

it("a folder's logs are found by the endings of their loggers", async () => {
  const names = [
    "biologic_late_start.mpt",
    "labview_no_x_column.lvm",
    "tunerstudio_capture_date.msl",
    "vbox_spaces.vbo",
  ];
  const logs = folderWith(Object.fromEntries(names.map((name) => [name, contentOf(name)])));
  expect(await ingest([logs], { out: folderWith() })).toMatchObject({ containers: 4, passed_over: [] });
});

it("AiM's row of sensor numbers is no reading once a spreadsheet has padded the rows", async () => {
  const content = "Time;Distance;RPM;\nsec;km;rpm;\n;;1;\n;;;\n0,0;0;3000;\n0,5;0;3100;\n1,0;0;3100;\n";
  expect((await read(content)).channels["RPM [rpm]"]).toEqual([
    [0, 0.5, 3000],
    [0.5, 1, 3100],
  ]);
});

it.each(['="12"', "'12.5", "[12.5]", "１２"])("a number written as %s gets no state's code", async (cell) => {
  const { channels, messages } = await read(`time,v,w\n0,${cell},1\n1,${cell},1\n`);
  expect([Object.keys(channels), messages]).toEqual([["w"], expect.stringMatching(/only text: `v`/)]);
});
