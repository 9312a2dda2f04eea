import { expect, it } from "vitest";
import * as S from "../../src/sql/build.js";
import { describeOnEngine } from "../support/environment.js";
import { Workspace } from "../support/reports.js";

const TEXTS = [
  ...["0", "7", "100", "-1", "2.5", "0.1", "0.30000000000000004", "0.0005", "-0.00005", "0.000001"],
  ...[
    "0.0000012345678901234567",
    "12345678.5",
    "4294967296",
    "9007199254740992",
    "1e-7",
    "-1.5e-10",
    "1e+16",
    "1.25e+300",
  ],
];

describeOnEngine("a value without a label", () => {
  it("has the same text on every engine", async () => {
    const rows = [...TEXTS, "-0"].map((text, place) => ({ place, x: S.tryCast(S.text(text), "double") }));
    const query = S.select([{ shown: S.call("double_text", "x") }], {
      from: [S.values(rows), "v"],
      orderBy: ["place"],
    });
    const found = await new Workspace().withSession((session) => session.rows(query));
    expect(found.map(({ shown }) => shown)).toEqual([...TEXTS, "0"]);
  });
});
