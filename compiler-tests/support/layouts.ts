import { table } from "./silver.js";

/** Seconds since the epoch. */
export const ORIGIN = 1_700_000_000;

/** Times are seconds after ORIGIN. Container 3 is at another site. */
const RECORDINGS = [
  {
    id: 1,
    site: "north",
    span: [0, 10],
    rpm: [
      [0, 2, 1000],
      [2, 4.5, 2000],
      [4.5, 5, 3000],
      [7, 9, 2000],
      [9, 10, 500],
    ],
  },
  {
    id: 2,
    site: "north",
    span: [100, 104],
    rpm: [
      [100, 103, 2500],
      [103, 104, 1000],
    ],
  },
  { id: 3, site: "south", span: [200, 201], rpm: [[200, 201, 2500]] },
];

const whole = (perSecond) => (seconds) => (BigInt((ORIGIN + seconds) * 2) * BigInt(perSecond)) / 2n;
const stamp = (seconds) => new Date((ORIGIN + seconds) * 1000).toISOString();
const each = (rowsOf) => RECORDINGS.flatMap(rowsOf);

/** The reference layout, with what is given changed. Channel 1 is a decoy, and channel 2 is rpm. */
function layout({
  idType = "BIGINT",
  timeType = "BIGINT",
  time = whole(1e6),
  spanType = timeType,
  spanTime = time,
  spanSuffix = "ts",
  scale = 1,
} = {}) {
  const id = `container_id ${idType}`;
  return {
    container_metrics: table(
      `${id}, start_${spanSuffix} ${spanType}, stop_${spanSuffix} ${spanType}`,
      each(({ id, span }) => [[id, ...span.map((seconds) => spanTime(seconds))]]),
    ),
    container_tags: table(
      `${id}, key VARCHAR, value VARCHAR`,
      each(({ id, site }) => [[id, "site", site]]),
    ),
    channel_metrics: table(
      `${id}, channel_id INT, channel_name VARCHAR`,
      each(({ id }) => [
        [id, 1, "decoy"],
        [id, 2, "rpm"],
      ]),
    ),
    channels: table(
      `${id}, channel_id INT, tstart ${timeType}, tend ${timeType}, value FLOAT`,
      each(({ id, span, rpm }) => [
        [id, 1, time(span[0], span), time(span[1], span), 2999],
        ...rpm.map(([start, end, value]) => [id, 2, time(start, span), time(end, span), value * scale]),
      ]),
    ),
  };
}

const reference = layout();
const renamed = ({ rows }, columns) => table(columns, rows);

/** A point at each start, a repeat within each sample, and an implausible point at each gap. */
const rawPoints = each(({ id, rpm }) =>
  rpm.flatMap(([start, end, value], index) => [
    [id, 2, whole(1e6)(start), value, true],
    [id, 2, whole(1e6)(start) + 7n, value, true],
    ...(rpm[index + 1]?.[0] === end ? [] : [[id, 2, whole(1e6)(end), 1, false]]),
  ]),
);

const store = (rows) =>
  table("entity_id VARCHAR, project_id VARCHAR, element_id VARCHAR, value VARCHAR, parent_id VARCHAR", rows);

/** `perSecond` is how many units of gold's times make a second. */
export const LAYOUTS = {
  "BasicNarrowSolver, microseconds": { tables: reference, query_engine: {} },
  "DeltaSolver, nanoseconds, spans in milliseconds, string ids": {
    tables: {
      ...layout({ idType: "VARCHAR", time: whole(1e9), spanTime: whole(1e3) }),
      channel_metrics: table("container_id VARCHAR, channel_id INT", []),
      channel_tags: table(
        "container_id VARCHAR, channel_id INT, key VARCHAR, value VARCHAR",
        each(({ id }) => [
          [id, 1, "name", "rpm"],
          [id, 2, "name", "rpm"],
          [id, 2, "bus", "A"],
        ]),
      ),
    },
    query_engine: { solver: "DeltaSolver", time_unit: "ns", container_time_unit: "ms" },
    select: (name) => `channel(name: "${name}", bus: "A")`,
    perSecond: 1e9,
  },
  "DefaultSolver, timestamps with and without a zone, spans as start_dt": {
    tables: layout({ idType: "INT", timeType: "TIMESTAMP", time: stamp, spanType: "TIMESTAMPTZ", spanSuffix: "dt" }),
    query_engine: { solver: "DefaultSolver" },
  },
  "double seconds from the container's start": {
    tables: layout({
      timeType: "DOUBLE",
      time: (seconds, span) => seconds - span[0],
      spanType: "TIMESTAMPTZ",
      spanTime: stamp,
    }),
    query_engine: { time_unit: "s", time_origin: "container_start" },
    perSecond: 1,
  },
  "KeyValueStoreSolver by unit under test, milliseconds": {
    tables: {
      ...layout({ time: whole(1e3) }),
      container_metrics: table(
        "container_id BIGINT, start_ts BIGINT, stop_ts BIGINT, uut_id VARCHAR, project VARCHAR",
        [
          ...each(({ id, span, site }) => [[id, ...span.map(whole(1e3)), `car ${site}`, "P"]]),
          [4, whole(1e3)(0), whole(1e3)(1), "car north", "Q"],
        ],
      ),
      container_tags: store([
        ["car north", "P", "site", "north", "uut"],
        ["car south", "P", "site", "south", "uut"],
        ["car south", "Q", "site", "north", "uut"],
        ["car south", "P", "site", "north", "bench"],
      ]),
    },
    query_engine: {
      solver: "KeyValueStoreSolver",
      project_id: "P",
      parent_id: "uut",
      time_unit: "ms",
      solver_config: { container_meta_data_mapping: { project_id: "project" } },
    },
    perSecond: 1e3,
  },
  "KeyValueStoreSolver by container, renamed columns, a channel key of two": {
    tables: {
      container_metrics: renamed(reference.container_metrics, "Run BIGINT, START_TS BIGINT, STOP_TS BIGINT"),
      container_tags: renamed(
        store(each(({ id, site }) => [[id, "P", "site", site, "x"]])),
        "owner BIGINT, project_id VARCHAR, element_id VARCHAR, value VARCHAR, kin VARCHAR",
      ),
      channel_metrics: table(
        "run BIGINT, bus VARCHAR, channel_name VARCHAR, slot INT",
        reference.channel_metrics.rows.map((row) => [...row, 0]),
      ),
      channels: table(
        'run BIGINT, bus VARCHAR, "from" BIGINT, "until then" BIGINT, reading DOUBLE, slot INT',
        reference.channels.rows.flatMap((row) => [
          [...row, 0],
          [...row, 1],
        ]),
      ),
    },
    query_engine: {
      solver: "KeyValueStoreSolver",
      project_id: "P",
      parent_id: "x",
      entity_maps_to: "container_id",
      solver_config: {
        container_id_col: "run",
        channel_id_cols: ["run", "bus", "slot"],
        entity_id_col: "owner",
        parent_id_col: "kin",
        channel_data_mapping: { tstart: "from", tend: "until then", value: "reading" },
      },
    },
  },
  "RAW points with implausible ones": {
    tables: {
      ...reference,
      channels: table(
        'container_id BIGINT, channel_id INT, "timestamp" BIGINT, value DOUBLE, is_plausible BOOLEAN',
        rawPoints,
      ),
    },
    query_engine: { data_type: "RAW", drop_implausible_data: true },
  },
  "aliases with priorities and unit conversion": {
    tables: {
      ...layout({ scale: 1 / 4 }),
      channel_metrics: table(
        "container_id BIGINT, channel_id INT, channel_name VARCHAR, data_key VARCHAR, unit VARCHAR",
        each(({ id }) => [
          [id, 1, "n_old", "ecu", "rpm"],
          [id, 2, `n_${id}`, "ecu", id === 1 ? "quad" : null],
        ]),
      ),
      channel_mapping: table(
        "channel_alias VARCHAR, source_channel VARCHAR, data_key VARCHAR, priority INT, source_unit VARCHAR, target_unit VARCHAR",
        [
          ["rpm", "n_old", "ecu", null, null, "rpm"],
          ["rpm", "n_old", "bench", 0, null, "rpm"],
          ["rpm", "n_1", "ecu", 2, "rpm", "rpm"],
          ["rpm", "n_2", "ecu", 1, "quad", "rpm"],
        ],
      ),
      unit_conversion: table("group_id VARCHAR, unit VARCHAR, conversion_factor DOUBLE", [
        ["turns", "quad", 2],
        ["turns", "rpm", 0.5],
        ["other", "rpm", 9],
      ]),
    },
    query_engine: {},
    select: (name) => `alias("${name}")`,
  },
};
