import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, it } from "vitest";
import { indexes } from "../../../src/base/support/collections.js";
import { folderWith } from "../../support/environment.js";
import { available, succeeds } from "../../support/needs.js";
import { installCanPeers } from "./peers.mjs";
import { damageTests, expectAsCantools } from "./support.js";

describe.runIf(available("Python 3 with pip", succeeds("python3", "-m", "pip", "--version")))(
  "random DBC files",
  () => {
    it.each(indexes(30))("decode as with cantools, for seed %i", async (seed) => {
      const folder = folderWith();
      // The first has more frames than one batch, and than one of BLF's containers.
      const frames = seed === 0 ? 20_000 : 500;
      const script = join(import.meta.dirname, "write-random.py");
      execFileSync("python3", [script, folder, String(seed), String(frames)], { env: installCanPeers() });
      for (const ending of ["asc", "blf", "log"]) await expectAsCantools(folder, ending);
    });
  },
);

it.each(damageTests(3000))("gives a result or a diagnostic for damaged %s", (_, test) => test());
