import { describe, expect, it } from "vitest";
import { plan, renderText } from "../../src/index.js";
import { Workspace } from "../support/reports.js";
import { table, writeFleet, writeSilver } from "../support/silver.js";
import { byStep, expectValidAndStored, FLEET, pageOf, rowsOf, SMALL_REPORT } from "./support.js";

/** The target lacks order 3, has another price for order 2, and too narrow an id. */
async function withOrders(options) {
  const workspace = new Workspace(options);
  const rows = [
    [1, 10],
    [2, 20],
    [3, 30],
  ];
  await writeSilver(
    { a: table("id BIGINT, price INT", rows), b: table("id INT, price INT", [rows[0], [2, 987654]]) },
    workspace.folder,
  );
  return workspace;
}

const comparing = (name, target) =>
  `reconcile ${name} { source: file("a.parquet"), target: file("${target}.parquet"), keys: [id], aggregates: [sum(price)] }\n`;

describe("a run's report", () => {
  it("is failed by a reconciliation whose step succeeded, and says why without showing a row", async () => {
    const workspace = await withOrders();
    const report = await workspace.run(comparing("same", "a") + comparing("orders", "b"));
    expectValidAndStored(report, workspace.options.out);
    expect(report).toMatchObject({ status: "failed", intent: "validate", state_transitions: [] });
    expect(report.steps).toMatchObject([
      { status: "succeeded", records_in: 6 },
      { status: "succeeded", records_in: 5 },
    ]);
    expect(report.lineage).toContainEqual({ from: expect.stringContaining("b.parquet"), to: "reconcile:orders" });
    expect(report.artifacts).toContainEqual(expect.objectContaining({ consumer: expect.stringMatching(/details$/) }));
    expect(renderText(report).split("\n").slice(2, -1)).toEqual([
      expect.stringMatching(/same +passed +3 source rows, 3 target rows; schema compatible; 1 of 1 aggregate rule/),
      expect.stringMatching(
        /orders +failed +3 source rows, 2 target rows; 1 missing in target, 1 mismatched; schema in/,
      ),
      expect.stringMatching(/ columns: price \(1\)$/),
      expect.stringMatching(/ schema: id: \w/),
      expect.stringMatching(/ sum\(price\): of 1 group, 1 mismatched$/),
    ]);
    expect(rowsOf(pageOf(workspace))).toEqual(expect.arrayContaining(["target rows|2|", "missing in target|1|"]));
    expect(JSON.stringify(report) + pageOf(workspace)).not.toMatch(/987,?654/);
    expect(await plan(workspace.file, workspace.options)).toMatchObject({
      steps: [],
      reconciliations: ["reconcile:same", "reconcile:orders"],
    });
  });

  it.each([
    ["one reconciliation", comparing("good", "a") + comparing("bad", "none"), "reconcile:good", "reconcile:bad"],
    ["the reconciliation beside the signals", comparing("bad", "none") + SMALL_REPORT, "event:e", "reconcile:bad"],
    ["the signal part", comparing("good", "a") + SMALL_REPORT.replace("rpm", "none"), "reconcile:good", "event:e"],
  ])("is partial if only %s is in error", async (_, source, finished, unfinished) => {
    const workspace = await withOrders({ data: await writeFleet(FLEET) });
    const report = await workspace.run(source);
    expectValidAndStored(report, workspace.options.out);
    expect(report.status).toBe("partial");
    expect(byStep(report, "status")).toEqual({
      [finished]: "succeeded",
      [unfinished]: unfinished === "event:e" ? "skipped" : "failed",
    });
  });
});
