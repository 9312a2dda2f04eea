import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";

/** Gold under the keys of the baseline's export. */
function goldQuery(workload) {
  const gold = `mda_gold.${workload}_`;
  const visual = (kind, name, key, value, join = "") =>
    `SELECT concat_ws('|', f.container_id, '${name}', d.name, ${key}) AS id, ${value} AS figure
     FROM ${gold}${kind}_fact f JOIN ${gold}${kind}_dimension d ON d.visual_id = f.visual_id ${join} WHERE ${value} IS NOT NULL`;
  const instances = `LEFT JOIN ${gold}event_instance_fact e ON e.event_instance_id = f.event_instance_id`;
  const statistic = "concat_ws('/', coalesce(CAST(e.start_ts AS STRING), 'all'), f.channel_name, f.aggregation_label)";
  return [
    visual("histogram", "histogram", "f.bin_id", "f.hist_value"),
    visual("histogram2d", "histogram2d", "concat_ws('/', f.x_bin_id, f.y_bin_id)", "f.hist_value"),
    visual("stats_aggregator", "stats", statistic, "f.statistic_value", instances),
    `SELECT concat_ws('|', f.container_id, 'event', d.event_name, f.start_ts), CAST(f.end_ts AS DOUBLE)
     FROM ${gold}event_instance_fact f JOIN ${gold}event_dimension d ON d.event_id = f.event_id`,
  ].join(" UNION ALL ");
}

/** Throws unless gold holds just the baseline's figures, and says how many those are. */
export async function compare(bench, engine, workload, exported) {
  const rows = parse(readFileSync(exported), { from: 2 });
  // `Number` would read an empty cell as 0.
  const theirs = new Map(rows.map((row) => [row.slice(0, 4).join("|"), Number.parseFloat(row[4])]));
  if (rows.length === 0) throw new Error("The baseline has no figure.");
  if (rows.length > theirs.size) throw new Error("The baseline has a figure twice.");
  const ours = await bench.rows(engine, goldQuery(workload));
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
