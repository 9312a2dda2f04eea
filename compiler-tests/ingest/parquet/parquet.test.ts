import { join } from "node:path";
import { expect, it } from "vitest";
import { ingest } from "../../../src/ingest/ingest.js";
import { folderWith } from "../../support/environment.js";
import { DRIVE, read, stored } from "../support.js";
import { expectResultsOrDiagnostics, fileCalled } from "./support.js";

const readFile = (name, options = {}) => read(fileCalled(name), { name: "log [1].parquet", ...options });
const START = { start: "2024-03-05 00:00:00" };

it.each([
  ["pandas-index", {}],
  ["pandas-zone", { timeZone: "America/Detroit" }],
  ["pandas-duration", { start: "2024-03-05 23:59:58" }],
  ["pandas-long", {}],
  ["pyarrow-int96", {}],
  ["pyarrow-units", {}],
])("reads the drive in %s", async (name, options) => {
  const { start, channels, codes } = await readFile(name, options);
  expect({ start, channels, codes }).toEqual({ ...DRIVE, codes: [] });
});

it("takes --time-zone for timestamps that have no zone", async () => {
  expect((await readFile("pandas-index", { timeZone: "+01:00" })).start).toBe("2024-03-05T22:59:58Z");
});

it("reads each type of column, and names those that it leaves out", async () => {
  const { channels, messages } = await readFile("pyarrow-types", START);
  const two = (first, second) => [
    [0, 1, first],
    [1, 2, second],
  ];
  expect(channels).toEqual({
    t2: [[0, 1, 1.125]],
    T2: two(2 ** 63, 1),
    price: two(1.5, -0.001),
    brake: two(1, 0),
    gear: two(0, 1),
    "wait [us]": [[0, 2, 1.5e6]],
  });
  expect(messages).toMatch(/`T2`.*9223372036854775809/);
  const folder = folderWith({ "log.parquet": fileCalled("pyarrow-types") });
  const { files } = await ingest([join(folder, "log.parquet")], { out: join(folder, "silver") });
  expect(files[0].notes[0]).toContain("byte arrays `position`, `raw`, `cells`");
});

it.each([undefined, "comma"])(
  "keeps its numbers beside text with decimal commas, with --decimal %s",
  async (decimal) => {
    const { channels } = await readFile("pyarrow-commas", { ...START, decimal });
    expect([channels.x, channels.typed]).toEqual([[[0, 1, 1.125]], [[0, 1, 1.5]]]);
  },
);

it("reads past the first rows", async () => {
  expect((await readFile("pyarrow-rows", START)).channels.x).toEqual([
    [0, 625, 0],
    [625, 1249.75, 1],
  ]);
});

it("splits a file by a column", async () => {
  const folder = folderWith({ "log.parquet": fileCalled("pyarrow-cars") });
  await ingest([join(folder, "log.parquet")], { out: join(folder, "silver"), splitBy: ["car"], ...START });
  const recordings = Object.values(await stored(join(folder, "silver")));
  expect(recordings.map(({ channels }) => channels)).toEqual([{ x: [[0, 1, 1]] }, { x: [[0, 1, 2]] }]);
});

it("finds logs in a folder, but not the silver that lies among them", async () => {
  const folder = folderWith({ "drive.parquet": fileCalled("pandas-index") });
  await ingest([folder], { out: folder });
  for (const out of [folder, folderWith()])
    expect((await ingest([folder], { out })).files.map(({ path }) => path)).toEqual([join(folder, "drive.parquet")]);
});

it("refuses a row without a time, a file without rows, and one that is cut off", async () => {
  await expect(readFile("pyarrow-no-time")).rejects.toThrow(/MDA702.*parquet:2: .*no time/);
  await expect(readFile("pyarrow-empty")).rejects.toThrow(/MDA703.*no rows/);
  await expect(read(fileCalled("pandas-long").subarray(0, -9))).rejects.toThrow("MDA710");
});

it("gives a result or a diagnostic for a damaged file", () => expectResultsOrDiagnostics("pandas-long", 50));
