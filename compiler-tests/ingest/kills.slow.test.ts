import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "vitest";
import { ingest } from "../../src/ingest/ingest.js";
import { folderWith } from "../support/environment.js";
import { killAtEachStep } from "./kills.js";

const [BEFORE, AFTER] = ["a seconds 2,a v 2,gone seconds 1,gone v 9", "a seconds 3,a v 15,b seconds 1,b v 7"];

it("an ingest that is killed at any step leaves all as before or as after, and the next one ends it", async () => {
  const template = folderWith({ "logs/a.csv": "t,v,w\n0,1,8\n2,1,8\n", "logs/gone.csv": "t,v\n0,9\n1,9\n" });
  await ingest([join(template, "logs")], { out: join(template, "silver") });
  // The channels swap their ids, so new samples under old names would give another number.
  writeFileSync(join(template, "logs/a.csv"), "t,w,v\n0,4,5\n3,4,5\n");
  writeFileSync(join(template, "logs/b.csv"), "t,v\n0,7\n1,7\n");
  rmSync(join(template, "logs/gone.csv"));

  await killAtEachStep(template, { flags: ["--prune"], options: { prune: true }, before: BEFORE, after: AFTER });
});
