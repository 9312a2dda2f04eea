import { it } from "vitest";
import { describeOnEngine, onSpark } from "../../support/environment.js";
import { CORRECTIONS_ALONE, EVERY_CHANGE_AT_ONCE, follow, randomHistories } from "./histories.js";

/** MDA_MODEL_SEQUENCES and MDA_SEED make a longer or another run. */
const count = Number(process.env.MDA_MODEL_SEQUENCES ?? (onSpark ? 1 : 4));
const seed = Number(process.env.MDA_SEED ?? 7);
const histories = randomHistories({ seed, count, length: onSpark ? 2 : 5 });

describeOnEngine("incremental gold equals that of a fresh full run", () => {
  it.each(histories.map((history, index) => [index + 1, history]))(
    `after random changes, seed ${seed}, sequence %i`,
    (_, history) => follow(history),
  );

  it("after a stored unit and labels alone are corrected", () => follow(CORRECTIONS_ALONE, ["converted", "byState"]));

  // delta.spark.test.ts does this on Spark.
  it.skipIf(onSpark)("after every kind of change at once", () => follow(EVERY_CHANGE_AT_ONCE));
});
