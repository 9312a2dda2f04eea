import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { over } from "../runtime/reconcile/support.js";
import { folderWith, ROOT } from "../support/environment.js";
import { programAvailable } from "../support/needs.js";

const hasPython = programAvailable("python3");

// Node cannot open a terminal. This closes one as soon as the command shows that its second comparison has begun.
const IN_CLOSING_TERMINAL = `
import fcntl, os, pty, struct, sys, termios
child, terminal = pty.fork()
if child == 0:
    os.execv(sys.argv[1], sys.argv[1:])
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 200, 0, 0))
shown = b""
while b"compare_2" not in shown:
    shown += os.read(terminal, 1024)
os.close(terminal)
os.waitpid(child, 0)
`;

it.runIf(hasPython)("a run whose terminal is closed ends its report, and exports what had finished", () => {
  const endless = over("select sum(hash(i))::varchar as id from range(100000000000) t(i)", "select 'a' as id");
  const cwd = folderWith({
    "r.mda": `${over("select 1 as id", "select 1 as id")}\n${endless.replace(" r ", " slow ")}`,
  });
  const command = [process.execPath, join(ROOT, "dist/src/cli/main.js"), "run", "r.mda", "--export", "export"];
  execFileSync("python3", ["-c", IN_CLOSING_TERMINAL, ...command, "--timeout", "60"], { cwd });
  const runs = join(cwd, "mda-out/runs");
  const reports = readdirSync(runs).map((name) => JSON.parse(readFileSync(join(runs, name), "utf8")));
  expect(reports).toMatchObject([{ status: "cancelled", validations: [{ name: "r", passed: true }] }]);
  expect(readFileSync(join(cwd, "export/metrics.csv"), "utf8")).toContain("left 1 reconciliation unfinished");
});
