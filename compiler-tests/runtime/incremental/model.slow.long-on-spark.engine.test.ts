import fc from "fast-check";
import { it } from "vitest";
import { describeOnEngine, folderWith, onSpark } from "../../support/environment.js";
import { Workspace } from "../../support/reports.js";
import { CHANGES, expectAsFresh, fresh, World } from "./world.js";

const change = fc.tuple(fc.constantFrom(...Object.keys(CHANGES)), fc.nat(1000));
const flags = fc.constantFrom({}, {}, {}, { prune: true }, { batchSize: 2 }, { refreshFirst: true });
const step = fc.record({ changes: fc.array(change, { minLength: 1, maxLength: 5 }), flags });

/** MDA_MODEL_SEQUENCES and MDA_SEED make a longer or another run. */
const sequences = Number(process.env.MDA_MODEL_SEQUENCES ?? (onSpark ? 1 : 5));
const seed = Number(process.env.MDA_SEED ?? 7);
const length = onSpark ? 2 : 5;
const histories = fc.sample(fc.array(step, { minLength: length, maxLength: length }), {
  seed,
  numRuns: sequences,
  unbiased: true,
});

async function follow(history) {
  const world = new World(onSpark ? ["event", "histogram", "stats", "check"] : undefined);
  const data = folderWith();
  const workspace = new Workspace({ data, incremental: true });
  await world.write(data);
  await workspace.succeed(world.source);
  for (const [index, { changes, flags }] of history.entries()) {
    for (const [name, n] of changes) CHANGES[name](world, n);
    await world.write(data);
    if (flags.refreshFirst)
      await workspace.succeed(world.source, { refresh: [(world.definitions[0] ?? world.moving).name] });
    const report = await workspace.succeed(world.source, flags);
    const context = `seed ${seed}: ${JSON.stringify(history.slice(0, index + 1))}`;
    await expectAsFresh(workspace, report, world, await fresh(world, data), { pruned: flags.prune, context });
  }
}

describeOnEngine("incremental gold equals that of a fresh full run", () => {
  it.each(histories.map((history, index) => [index + 1, history]))("after random changes, sequence %i", (_, history) =>
    follow(history),
  );

  it("after every kind of change at once", () => {
    const changes = Object.keys(CHANGES).map((name, index) => [name, 7 * index + 3]);
    return follow([{ changes, flags: {} }]);
  });
});
