import { expect, it } from "vitest";
import { describeOnEngine } from "../../support/environment.js";
import { Workspace } from "../../support/reports.js";
import { recording, writeFleet } from "../../support/silver.js";
import { X_AND_Y } from "./support.js";

describeOnEngine("a second scan whose summaries are inlined", () => {
  it("adds up the samples during an event that needs a result of the first", async () => {
    // The mean of y is 1.6, so the event lasts from 1 s to 5 s.
    const facts = await new Workspace({ data: await writeFleet([recording(1, X_AND_Y)]) }).facts(`
signal x = channel("x")
signal y = channel("y")
event above = y > mean(y)
histogram h of x during above { bins: 0..10 by 5 }`);
    const bins = facts.histogram_fact.toSorted((a, b) => Number(a.bin_id) - Number(b.bin_id));
    expect(bins.map(({ hist_value }) => hist_value)).toEqual([1, 3]);
  });
});
