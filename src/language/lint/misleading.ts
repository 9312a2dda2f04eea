import type { Analysis } from "../analysis/analyse.js";
import { conversionFactors } from "./conversion-factors.js";
import type { Finding } from "./finding.js";
import { wholeRecordings } from "./whole-recordings.js";

/** Unlike the lints in editor/, these are also shown by a run, because the numbers would mislead without them. */
export const misleadingFigures = (analysis: Analysis): Finding[] => [
  ...wholeRecordings(analysis),
  ...conversionFactors(analysis),
];
