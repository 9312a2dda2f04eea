import type { Row } from "../../engines/engine.js";
import * as S from "../../sql/build.js";
import type { Query } from "../../sql/tree.js";

const SECOND = 1_000_000;
/** A double cannot tell these ids apart. */
const idOf = (drive: number): bigint => 2n ** 60n + BigInt(drive);

export const REPORT = `
signal speed = channel("speed")
event fast = speed > 100
histogram speeds of speed { bins: [0, 100, 200] }
stats when_fast of speed during fast { statistics: [mean] }
check moving = speed > 0
`;

export const reconciliation = (channels: string): string => `
reconcile samples {
  source: table(${JSON.stringify(channels)})
  target: table(${JSON.stringify(channels)})
  keys: [container_id, tstart]
}
`;

/** Drive n goes at 50 for 10 s, and then at 100 + n for n s. */
export function silverRows(drives: readonly number[]): Record<string, Query> {
  const end = (n: number): number => (10 + n) * SECOND;
  const ids = { container_id: "bigint", channel_id: "int" } as const;
  const channel = (n: number): Record<string, S.In> => ({ container_id: idOf(n), channel_id: 1 });
  return {
    container_metrics: S.typedValues(
      { container_id: "bigint", start_ts: "bigint", stop_ts: "bigint", timestamp: "bigint" },
      drives.map((n) => ({ container_id: idOf(n), start_ts: 0, stop_ts: end(n), timestamp: 1 })),
    ),
    channel_metrics: S.typedValues(
      { ...ids, channel_name: "string" },
      drives.map((n) => ({ ...channel(n), channel_name: S.text("speed") })),
    ),
    channels: S.typedValues(
      { ...ids, tstart: "bigint", tend: "bigint", value: "double" },
      drives.flatMap((n) => [
        { ...channel(n), tstart: 0, tend: 10 * SECOND, value: 50 },
        { ...channel(n), tstart: 10 * SECOND, tend: end(n), value: 100 + n },
      ]),
    ),
  };
}

/** The rows that each gold table must hold for these drives, sorted by their columns. */
export const expectedGold = (drives: readonly number[]): Record<string, Row[]> => ({
  event_instance_fact: drives.map((n) => ({
    container_id: idOf(n),
    start_ts: BigInt(10 * SECOND),
    end_ts: BigInt((10 + n) * SECOND),
  })),
  histogram_fact: drives.flatMap((n) => [
    { container_id: idOf(n), bin_id: 0, hist_value: 10 },
    { container_id: idOf(n), bin_id: 1, hist_value: n },
  ]),
  stats_aggregator_fact: drives.map((n) => ({ container_id: idOf(n), statistic_value: 100 + n })),
});
