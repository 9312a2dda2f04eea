import { at, groupBy } from "../../base/support/collections.js";
import { readTracks } from "../../compiler/signals/compute/read.js";
import type { Lowering } from "../../compiler/signals/context.js";
import { FACTS } from "../../compiler/storage/entities.js";
import type { Session } from "../../engines/session.js";
import type { Histogram, Statistics } from "../../language/ir/report.js";
import type { Plain } from "../../language/test-blocks/compare.js";
import type { Expectation } from "../../language/test-blocks/expectations.js";
import type { Value } from "../../language/test-blocks/given.js";
import * as S from "../../sql/build.js";

/** Reads a result from the scratch tables, in the form of what is expected. */
export async function actualResult(
  session: Session,
  lowering: Lowering,
  { subject, expected }: Expectation,
): Promise<Plain> {
  if (subject.kind === "aggregation") {
    const { definition } = subject;
    return "axes" in definition
      ? histogramValues(session, lowering, definition)
      : statisticsValues(session, lowering, definition, expected);
  }
  const rows = await session.rows(readTracks(lowering, [subject.track]));
  return subject.resultOf(
    rows.map((row) => ({
      start: row.tstart as bigint,
      end: row.tend as bigint,
      value: (row.value ?? row.text_value ?? null) as Value,
    })),
  );
}

async function histogramValues(session: Session, { layout }: Lowering, { kind, id }: Histogram): Promise<Plain> {
  const entity = kind === "histogram" ? FACTS.histograms : FACTS.histograms2d;
  const rows = await session.rows(
    S.select(["*"], { from: layout.staged(entity), where: S.eq("visual_id", id), orderBy: entity.keys }),
  );
  const values = (group: typeof rows): Plain => group.map(({ hist_value }) => hist_value as Value);
  return kind === "histogram" ? values(rows) : [...groupBy(rows, ({ x_bin_id }) => x_bin_id).values()].map(values);
}

async function statisticsValues(
  session: Session,
  { layout }: Lowering,
  { id, event, outputs, inputs, kind }: Statistics,
  expected: Plain,
): Promise<Plain> {
  const rows = await session.rows(S.selectAll(layout.staged(FACTS.statistics), S.eq("visual_id", id)));
  const instances = event
    ? await session.rows(
        S.select(["*"], {
          from: layout.staged(FACTS.events),
          where: S.eq("event_id", event.id),
          orderBy: ["start_ts", "end_ts"],
        }),
      )
    : rows.slice(0, 1);
  const records = instances.map(({ event_instance_id: instance }) => {
    const entries = [...groupBy(outputs, ({ channelName }) => channelName)].map(([name, group]): [string, Plain] => {
      const values = group.map(({ label }): [string, Plain] => {
        const row = rows.find(
          (each) =>
            each.event_instance_id === instance && each.channel_name === name && each.aggregation_label === label,
        );
        return [label, (row?.statistic_value ?? row?.string_value ?? null) as Value];
      });
      return [
        name,
        kind === "stats" && inputs.some(({ label }) => label === name) ? Object.fromEntries(values) : at(values, 0)[1],
      ];
    });
    return Object.fromEntries(entries);
  });
  return onlyListed(records, expected);
}

/** A record that leaves a statistic out says nothing about it. */
function onlyListed(actual: Plain, expected: Plain | undefined): Plain {
  if (Array.isArray(actual))
    return actual.map((item, index) => onlyListed(item, Array.isArray(expected) ? expected[index] : undefined));
  if (
    typeof actual !== "object" ||
    actual === null ||
    typeof expected !== "object" ||
    expected === null ||
    Array.isArray(expected)
  )
    return actual;
  const isKnown = Object.keys(expected).every((key) => Object.hasOwn(actual, key));
  const keys = isKnown ? Object.keys(expected) : Object.keys(actual);
  return Object.fromEntries(keys.map((key) => [key, onlyListed(actual[key] ?? null, expected[key])]));
}
