import type { StatisticsResult } from "../../results.js";
import { count } from "../../wording.js";
import { figure, type Html, table } from "../html.js";
import { resultCard } from "./parts.js";

const MOST_OUTPUTS = 100;

export function statisticsCard(statistics: StatisticsResult): Html {
  const { outputs, unit } = statistics;
  const rows = outputs
    .slice(0, MOST_OUTPUTS)
    .map((output) => [
      output.input,
      [output.input === output.label ? "" : output.label, unit === null && output.unit ? `in ${output.unit}` : ""]
        .join(" ")
        .trim(),
      count(output.count),
      ...[output.min, output.mean, output.max].map(figure),
    ]);
  const notes = [
    unit !== null && `in ${unit}`,
    "each instance counts once, however long it is; a summary gives figures for the whole fleet",
    outputs.length > MOST_OUTPUTS && `the first ${MOST_OUTPUTS} of ${count(outputs.length)}`,
  ];
  return resultCard(statistics, notes, table(["of", "statistic", "#count", "#lowest", "#average", "#highest"], rows));
}
