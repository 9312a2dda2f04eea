import { histogramKind } from "./binning.js";

/** `histogram name of x [during e]` */
export const HISTOGRAM = histogramKind(
  "histogram",
  [{ prefix: "", described: "the" }],
  ({ inputCount }) => inputCount < 2,
);
