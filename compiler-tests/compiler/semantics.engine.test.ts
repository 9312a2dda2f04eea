// Faults that random programs found, each reduced to a case that can be followed on paper.
import { join } from "node:path";
import { expect, it } from "vitest";
import { test } from "../../src/index.js";
import { describeOnEngine, folderWith, remote } from "../support/environment.js";

const SOURCE = `
  signal x = channel("x")
  signal absent = channel("absent")
  // 1 from 8s and 5 from 12s, while the container ends at 10s.
  signal late = delay(x, 8s)
  event recording = container
  stats unclipped of late during recording { statistics: [max] }

  test "corners" {
    given x = [(0s, 4s, 1), (4s, 10s, 5)]

    // A count over nothing is 0, also for functions that see sample bounds.
    expect (previous(if(x > 2, 7, count(absent)))) = [(4s, 10s, 0)]
    expect (diff(x * if(count(absent) == 0, 2, 3))) = [(0s, 4s, 0), (4s, 10s, 8)]
    expect (sum(x + coalesce(max(absent), 10))) = 26

    // Inside a function the container is its span. Only an aggregation during it clips nothing.
    expect (per(container, max(late))) = [(0s, 1)]
    expect (keep(container, max(late) < 2)) = [(0s, 10s)]
    expect unclipped = [{ late: { max: 5 } }]
  }`;

describeOnEngine("the language's corners", () => {
  it("give the results worked out by hand", async () => {
    const results = await test(join(folderWith({ "corners.mda": SOURCE }), "corners.mda"), { remote });
    expect(results.map(({ failures }) => failures.map(({ message }) => message))).toEqual([[]]);
  });
});
