// Loaded with --import. It makes one stage of the compiler compute for ever, and says when that has begun.
import { writeSync } from "node:fs";
import { Evaluator } from "../dist/src/analysis/evaluator.js";
import { RowProgram } from "../dist/src/lowering/rows/row-program.js";

function computeForEver() {
  writeSync(2, "stuck\n");
  for (;;);
}

if (process.env.ENDLESS_STAGE === "analysis") Evaluator.prototype.evaluate = computeForEver;
else RowProgram.prototype.apply = computeForEver;
