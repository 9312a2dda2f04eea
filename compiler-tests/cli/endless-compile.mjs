// Loaded with --import. It makes one stage of the compiler compute for ever, and says when that has begun.
import { writeSync } from "node:fs";
import { RowProgram } from "../../dist/src/compiler/signals/rows/row-program.js";
import { Evaluator } from "../../dist/src/language/analysis/evaluator.js";

function computeForEver() {
  writeSync(2, "stuck\n");
  for (;;);
}

if (process.env.ENDLESS_STAGE === "analysis") Evaluator.prototype.evaluate = computeForEver;
else RowProgram.prototype.apply = computeForEver;
