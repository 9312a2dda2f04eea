import { spawn } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./environment.js";

/** Starts the built command. `done` gives its exit status and output. */
export function start(args, { cwd = ROOT, env = {} } = {}) {
  const child = spawn(process.execPath, [join(ROOT, "dist/src/cli/main.js"), ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  return { child, done: new Promise((resolve) => child.on("close", (status) => resolve({ status, ...output }))) };
}

export const mda = (args, options) => start(args, options).done;
