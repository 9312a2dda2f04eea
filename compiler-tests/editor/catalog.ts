/** A snapshot as `mda catalog` saves it. */
export const CATALOG = {
  schema: "mda.catalog/1",
  source: "/data/silver",
  tables: {
    container_metrics: {
      format: "csv",
      path: "/data/silver/container_metrics.csv",
      columns: [
        { name: "container_id", kind: "integer" },
        { name: "start_dt", kind: "timestamp" },
      ],
    },
  },
  containers: 3,
  channels: [
    { name: "Engine RPM", unit: "rpm", containers: 3 },
    { name: "Speed", unit: "km/h", containers: 2 },
    { name: "Speed", unit: "mph", containers: 1 },
    { name: 'Öl "T" ${x}', unit: null, containers: 1 },
  ],
  container_tags: { project: ["Nord", "Süd"], "test bench": ["7"] },
  channel_tags: { bus: ["CAN1", "CAN2"] },
  aliases: ["engine_speed"],
};
