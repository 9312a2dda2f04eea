import { present } from "../../base/support/collections.js";
import { readTracks } from "../../compiler/signals/compute/read.js";
import type { Lowering } from "../../compiler/signals/context.js";
import { KINDS } from "../../compiler/storage/kinds/index.js";
import type { Row } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import type { Plain } from "../../language/test-blocks/compare.js";
import type { Expectation } from "../../language/test-blocks/expectations.js";
import type { Value } from "../../language/test-blocks/given.js";

/** Reads a result from the scratch tables, in the form in which the test wrote what it expects. */
export async function actualResult(
  session: Session,
  lowering: Lowering,
  { subject, expected }: Expectation,
): Promise<Plain> {
  switch (subject.kind) {
    case "aggregation": {
      const { definition } = subject;
      // The type of a descriptor demands a reading of every kind that can be a subject.
      const { queries, resultOf } = present(KINDS[definition.kind].testReading?.(definition, lowering.layout));
      const rows: Row[][] = [];
      for (const query of queries) rows.push(await session.rows(query));
      return resultOf(rows, expected);
    }
    case "track": {
      const rows = await session.rows(readTracks(lowering, [subject.track]));
      return subject.resultOf(
        rows.map((row) => ({
          start: row.tstart as bigint,
          end: row.tend as bigint,
          value: (row.value ?? row.text_value ?? null) as Value,
        })),
      );
    }
  }
}
