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

/** A snapshot of a fleet whose loggers differ in their names, units and labels. */
export const FLEET_CATALOG = {
  ...CATALOG,
  channels: [
    ...CATALOG.channels,
    { name: "Acc", unit: "g", containers: 3 },
    { name: "Cell 1", unit: "V", containers: 3 },
    { name: "Cell 2", unit: "V", containers: 3 },
    { name: "Gang", unit: null, containers: 1 },
    { name: "Gear", unit: null, containers: 2 },
    { name: "Level", unit: "digits", containers: 3 },
    { name: "Load", unit: "%", containers: 2 },
    { name: "Load", unit: "Nm", containers: 1 },
    { name: "Torque", unit: "Nm", containers: 3 },
  ],
  states: { Gear: ["D", "P", "Reverse"], Gang: ["N"] },
};
