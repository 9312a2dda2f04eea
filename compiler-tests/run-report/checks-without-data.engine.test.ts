import { expect, it } from "vitest";
import { evidenceOf } from "../../src/run-report/wording.js";
import { describeOnEngine } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { writeFleet } from "../support/silver.js";
import { FLEET } from "./support.js";

describeOnEngine("a per-container check", () => {
  it("says which container has no data", async () => {
    // Container 3 has no speed. Container 1 has 10 for 1 s and 30 for 3 s, and container 2 has 10 for 5 s.
    const source = `signal speed = channel("speed")
      check moving = speed > 0 { per_container: true }
      check slow = speed < 20 { per_container: true }
      check overall = speed < 20`;
    const report = await new Workspace({ data: await writeFleet(FLEET) }).run(source, { dryRun: true });
    expect(report.diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message)).toEqual([
      "The check `moving` needs 100% in every container, but it has no data in container 3.",
      "The check `slow` needs 100% in every container, but it has no data in container 3, and it is false for 3 of 9 s. Of the others, the worst container is 1.",
      "The check `overall` needs 100%, but it is false for 3 of 9 s. The worst container is 1.",
    ]);
    expect(report.validations.map((check) => check.containers_without_data)).toEqual([["3"], ["3"], undefined]);
    expect(evidenceOf(report.validations[0])).toBe(
      "no data in container 3; elsewhere true for 100% of the time, needs 100% in every container",
    );
  });
});
