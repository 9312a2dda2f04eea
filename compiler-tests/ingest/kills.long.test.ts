import { join } from "node:path";
import { it } from "vitest";
import { ingest } from "../../src/ingest/ingest.js";
import { folderWith } from "../support/environment.js";
import { killAtEachStep } from "./kills.js";

it.each([
  [
    { "logs/a_1.csv": "t,v\n0,1\n2,1\n", "logs/a_2.csv": "t,v\n2,5\n3,5\n" },
    {
      flags: ["--pattern", "{drive}_*", "--join-by", "drive"],
      options: { pattern: "{drive}_*", joinBy: "drive" },
      before: "a_1 seconds 2,a_1 v 2,a_2 seconds 1,a_2 v 5",
      after: "a seconds 3,a v 7",
    },
  ],
  [
    { "logs/a.csv": "t,lap,v\n0,1,1\n1,1,1\n2,2,5\n4,2,5\n" },
    {
      flags: ["--split-by", "lap"],
      options: { splitBy: ["lap"] },
      before: "a seconds 4,a v 12",
      after: "a/lap=1 seconds 1,a/lap=1 v 1,a/lap=2 seconds 2,a/lap=2 v 10",
    },
  ],
])("a killed ingest never counts a file twice, or not at all, when it regroups %j", async (files, how) => {
  const template = folderWith(files);
  await ingest([join(template, "logs")], { out: join(template, "silver") });
  await killAtEachStep(template, how);
});
