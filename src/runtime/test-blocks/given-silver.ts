import type { Snapshot, TableSnapshot } from "../../compiler/snapshot/snapshot.js";
import { codeOf } from "../../language/ir/labels.js";
import { type Given, isPoints, tagOf, type Value } from "../../language/test-blocks/given.js";
import * as S from "../../sql/build.js";
import { kindOfType } from "../../sql/column.js";

/** One container that spans the given samples, as tables written out in the SQL. Its `metrics` have no data. */
export function silverOf(givens: readonly Given[], metrics: readonly string[]): Snapshot {
  const table = (schema: S.Schema, rows: Record<string, S.In | undefined>[] = []): TableSnapshot => ({
    relation: S.typedValues(schema, rows),
    columns: Object.entries(schema).map(([name, type]) => ({ name, kind: kindOfType(type) })),
  });
  const ids = { container_id: "bigint", channel_id: "int" } as const;
  const samples = givens.flatMap(({ samples: own, type }, index) =>
    own.map((sample) => ({ ...sample, isPoint: isPoints(type), ids: { container_id: 1, channel_id: index } })),
  );
  const times = samples.flatMap(({ start, end }) => [start, end]).sort((a, b) => Number(a - b));
  const number = (value: Value): S.In | undefined =>
    value === null ? undefined : S.double(typeof value === "string" ? codeOf(value) : Number(value));
  const tables = {
    container_metrics: table(
      {
        ...Object.fromEntries(metrics.map((name) => [name.toLowerCase(), "string"])),
        container_id: "bigint",
        start_ts: "bigint",
        stop_ts: "bigint",
      },
      [{ container_id: 1, start_ts: times[0], stop_ts: times.at(-1) }],
    ),
    container_tags: table({ container_id: "bigint", key: "string", value: "string" }),
    channel_metrics: table({ ...ids, channel_name: "string", data_key: "string", unit: "string" }),
    channel_mapping: table({ channel_alias: "string", source_channel: "string", data_key: "string", priority: "int" }),
    channel_states: table({ ...ids, value: "double", label: "string" }),
    channel_tags: table(
      { ...ids, key: "string", value: "string" },
      givens.map((given, index) => ({
        container_id: 1,
        channel_id: index,
        key: S.text("given"),
        value: S.text(tagOf(given)),
      })),
    ),
    channels: table(
      { ...ids, tstart: "bigint", tend: "bigint", value: "double" },
      samples
        .filter(({ isPoint }) => !isPoint)
        .map((sample) => ({ ...sample.ids, tstart: sample.start, tend: sample.end, value: number(sample.value) })),
    ),
    poi_channels: table(
      { ...ids, timestamp: "bigint", value_double: "double", value_string: "string" },
      samples
        .filter(({ isPoint }) => isPoint)
        .map(({ ids: own, start, value }) => ({
          ...own,
          timestamp: start,
          value_double: typeof value === "string" ? undefined : number(value),
          value_string: S.text(typeof value === "string" ? value : null),
        })),
    ),
  };
  return { origin: "probed", tables };
}
