import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";

/** Gold under the keys of the baseline's export. It reads only the tables that these kinds of result need. */
function goldQuery(gold, kinds) {
  const visual = (kind, name, key, value, join = "") =>
    `SELECT concat_ws('|', f.container_id, '${name}', d.name, ${key}) AS id, ${value} AS figure
     FROM ${gold}${kind}_fact f JOIN ${gold}${kind}_dimension d ON d.visual_id = f.visual_id ${join} WHERE ${value} IS NOT NULL`;
  const [instance, instances] = kinds.has("event")
    ? [
        "coalesce(CAST(e.start_ts AS STRING), 'all')",
        `LEFT JOIN ${gold}event_instance_fact e ON e.event_instance_id = f.event_instance_id AND e.event_id = f.event_id`,
      ]
    : ["'all'", ""];
  const statistic = `concat_ws('/', ${instance}, f.channel_name, f.aggregation_label)`;
  const queries = {
    histogram: visual("histogram", "histogram", "f.bin_id", "f.hist_value"),
    histogram2d: visual("histogram2d", "histogram2d", "concat_ws('/', f.x_bin_id, f.y_bin_id)", "f.hist_value"),
    stats: visual("stats_aggregator", "stats", statistic, "f.statistic_value", instances),
    event: `SELECT concat_ws('|', f.container_id, 'event', d.event_name, f.start_ts) AS id, CAST(f.end_ts AS DOUBLE) AS figure
     FROM ${gold}event_instance_fact f JOIN ${gold}event_dimension d ON d.event_id = f.event_id`,
  };
  return [...kinds].flatMap((kind) => queries[kind] ?? []).join(" UNION ALL ");
}

function baselineFigures(rows) {
  const figures = new Map();
  for (const [container, kind, name, key, cell] of rows) {
    // `Number` would read an empty cell as 0.
    const value = Number.parseFloat(cell);
    // A run reports a check's seconds for all containers together.
    const id = [kind === "check" ? "all" : container, kind, name, key].join("|");
    if (figures.has(id) && kind !== "check") throw new Error("The baseline has a figure twice.");
    figures.set(id, (figures.get(id) ?? 0) + value);
  }
  if (figures.size === 0) throw new Error("The baseline has no figure.");
  return figures;
}

const checkFigures = ({ name, valid_seconds, invalid_seconds }) => [
  { id: `all|check|${name}|true`, figure: valid_seconds },
  { id: `all|check|${name}|false`, figure: invalid_seconds },
];

/** Throws unless gold and the run's checks hold just the baseline's figures, and says how many those are. */
export async function compare(bench, engine, workload, exported, checks = []) {
  const rows = parse(readFileSync(exported), { from: 2 });
  const theirs = baselineFigures(rows);
  const query = goldQuery(`${bench.schema}.${workload}_`, new Set(rows.map((row) => row[1])));
  const ours = [...(await bench.rows(engine, query)), ...checks.flatMap(checkFigures)];
  // The baseline's bins are differences of running sums. The ends of events must be exact.
  const agrees = ({ id, figure }) =>
    Number.isFinite(figure) && Math.abs(figure - theirs.get(id)) <= Math.min(0.5, 1e-8 + 1e-9 * Math.abs(figure));
  const wrong = ours.find((row) => !agrees(row));
  if (wrong)
    throw new Error(`${engine} has ${wrong.figure} for ${wrong.id}, and the baseline ${theirs.get(wrong.id)}.`);
  const distinct = new Set(ours.map(({ id }) => id)).size;
  if (ours.length !== theirs.size || distinct !== theirs.size)
    throw new Error(`${engine} has ${ours.length} figures, and the baseline ${theirs.size}.`);
  return ours.length;
}
