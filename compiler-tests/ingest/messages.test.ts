import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ingest } from "../../src/ingest/ingest.js";
import { dbcArgumentOf } from "../../src/ingest/options.js";
import { mixedUnits } from "../../src/ingest/store/recording-warnings.js";
import { folderWith } from "../support/environment.js";
import { refusal, rowsOf } from "./support.js";

const withUnits = (...units) => mixedUnits(units.map((unit) => ({ id: unit, channels: [{ name: "v", unit }] })));

it("warns of different units, and not of different spellings", () => {
  expect([...withUnits("Nm", "N·m"), ...withUnits("deg", "°"), ...withUnits("rpm", "1/min")]).toEqual([]);
  expect(withUnits("km/h", "mph")).toMatchObject([{ code: "MDA716", fix: expect.stringContaining(".to(") }]);
});

it("says that a bus is given by its number", () => {
  expect(() => dbcArgumentOf("can0=car.dbc")).toThrow("`can0` is not the number of a bus");
});

it("names no line for the header of a Parquet file, and no folder for a file beside its namesake", async () => {
  const logs = folderWith({ "z.csv": "time,v\n0,1\n1,2\n" });
  const [out, parquet] = [folderWith(), join(logs, "z.parquet")];
  await rowsOf(`COPY (SELECT range AS time, 5 AS v FROM range(3)) TO '${parquet}'`);
  expect(await refusal(readFileSync(parquet), { name: "z.parquet", time: "x" })).toContain(
    "z.parquet: there is no column",
  );
  await ingest([join(logs, "z.csv")], { out });
  expect((await ingest([parquet], { out })).files[0].recording.container_id).toBe("z.parquet");
});
