import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { mda } from "../support/cli.js";
import { folderWith } from "../support/environment.js";

it("mda test runs the tests in a linked folder, once", async () => {
  const testOf = (expected) =>
    `signal x = channel("x")\ntest "max" {\n given x = [(0s, 1s, 2)]\n expect max(x) = ${expected}\n}`;
  const folder = folderWith({ "reports/good.mda": testOf(2), "elsewhere/bad.mda": testOf(3) });
  symlinkSync("../elsewhere", join(folder, "reports/more"));
  symlinkSync(".", join(folder, "reports/circle"));
  const { status, stdout } = await mda(["test", "reports"], { cwd: folder });
  expect([status, stdout.trim().split("\n").at(-1)]).toEqual([1, expect.stringMatching(/1 passed, 1 failed/)]);
});
