import { histogramKind } from "./binning.js";

/** `histogram name of x, y [during e]` */
export const HISTOGRAM_2D = histogramKind(
  "histogram2d",
  [
    { prefix: "x_", described: "the first" },
    { prefix: "y_", described: "the second" },
  ],
  ({ inputCount }) => inputCount >= 2,
);
