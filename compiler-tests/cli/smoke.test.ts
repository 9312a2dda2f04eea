import { describe, expect, it } from "vitest";
import { scriptedBackend } from "../engines/databricks/warehouse.js";
import { wholeWorkspace } from "../engines/databricks/whole-workspace.js";
import { idleSessions } from "../runtime/jobs/sessions.js";
import { mda } from "../support/cli.js";
import { folderWith } from "../support/environment.js";

describe("the smoke test", () => {
  it("says which step failed and why, and drops its own schema and no other", async () => {
    const answer = (sql) => {
      if (sql.startsWith("DESCRIBE")) throw new Error("[INSUFFICIENT_PERMISSIONS] User does not have SELECT.");
      return sql.includes("current_catalog") ? { name: ["my-catalog"] } : [];
    };
    const { server, operations } = await wholeWorkspace(scriptedBackend(answer), idleSessions);
    const { status, stdout, stderr } = await mda(["smoke"], { cwd: folderWith(), env: server.env });
    expect([status, stdout.match(/^\w+ +\w+/gm)]).toEqual([
      2,
      ["ok     connect", "ok     store", "FAILED run", "ok     drop"],
    ]);
    expect(stderr).toContain("MDA523");
    const [schema] = /mda_smoke_\w+/.exec(stdout);
    const statements = [...operations.values()].map(({ sql }) => sql.replaceAll("`", ""));
    expect(statements.slice(1).filter((sql) => !sql.includes(`my-catalog.${schema}`))).toEqual([]);
    expect(statements.at(-1)).toBe(`DROP SCHEMA IF EXISTS my-catalog.${schema} CASCADE`);
  });
});
