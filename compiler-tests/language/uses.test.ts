import { join } from "node:path";
import { expect, it } from "vitest";
import { explain } from "../../src/index.js";
import { folderWith } from "../support/environment.js";

const SOURCE = `
import "./parts.mda"
signal raw = channel("raw")
signal scaled = raw * 2
signal stored = scaled + imported { persist: true }

signal site = tag.site
signal is_north = site == "north"
containers where is_north

signal left = channel("left")
signal right = channel("right")
for wheel in [{ name: "l", speed: left }, { name: "r", speed: right }] {
  stats \`wheel_\${wheel.name}\` of wheel.speed { statistics: [mean] }
}

signal spare = channel("spare")
signal spare_too = spare + raw`;

it("a signal is unused only if no result depends on it", async () => {
  const folder = folderWith({ "report.mda": SOURCE, "parts.mda": 'signal imported = channel("imported")' });
  const { steps } = await explain(join(folder, "report.mda"));
  const unused = steps.filter(({ unit_ids }) => unit_ids.length === 0).map(({ step_name }) => step_name);
  expect(unused).toEqual(["spare", "spare_too"]);

  const usesOf = (name) => steps.find(({ step_name }) => step_name === name).uses;
  expect(usesOf("stored")).toEqual(["signal:scaled", "signal:imported", "signal:is_north"]);
  expect(usesOf("wheel_r")).toEqual(["signal:right", "signal:is_north"]);
});
