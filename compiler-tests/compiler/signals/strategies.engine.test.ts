import { beforeAll, expect, it } from "vitest";
import { describeOnEngine, onSpark } from "../../support/environment.js";
import { OPTIMISATIONS } from "../../support/random/cases.js";
import { Workspace } from "../../support/reports.js";
import { expectSameRows, mixedRates, REPORT } from "./support.js";

const [allOn, allOff, ...oneOff] = OPTIMISATIONS;

describeOnEngine("on thousands of samples, the strategies give what the timeline alone gives", () => {
  let data;
  let expected;
  beforeAll(async () => {
    data = await mixedRates();
    expected = await new Workspace({ data, remote: undefined }).facts(REPORT, { optimisations: allOff });
    expect(expected.event_instance_fact.length).toBeGreaterThan(600);
  });

  it.each(onSpark ? [allOn] : [allOn, ...oneOff])("%j", async (optimisations) => {
    expectSameRows(await new Workspace({ data }).facts(REPORT, { optimisations }), expected);
  });
});
