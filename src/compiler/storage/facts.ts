import { at, present } from "../../base/support/collections.js";
import { definitionKey } from "../../language/definitions/kinds.js";
import type { Definition } from "../../language/ir/report.js";
import * as S from "../../sql/build.js";
import type { Query } from "../../sql/tree.js";
import type { Lowering } from "../signals/context.js";
import { Relations } from "../signals/rows/relations.js";
import { definitionsIn, keyOfRow, stagedSchema, storedRows } from "./columns.js";
import type { Entity } from "./entity.js";
import type { Descriptor, FactWriter } from "./kinds/descriptor.js";
import { KINDS, partsFor } from "./kinds/index.js";

const writersOf = ({ facts }: Descriptor<Definition>, entity: Entity): FactWriter<Definition>[] =>
  Object.values(facts).filter(({ table }) => table.name === entity.name);

/** The rows of one fact table that the work list asks for. Some are computed, and some are copied from gold. */
export function stagedFacts(lowering: Lowering, entity: Entity): Query {
  const relations = new Relations();
  const schema = stagedSchema(lowering, entity);
  const typed = (query: Query): Query =>
    S.select([S.mapRecord(schema, (type, name) => S.cast(S.column(name), type))], { from: query });
  const computed = partsFor(definitionsIn(lowering, entity), (descriptor) => writersOf(descriptor, entity)).map(
    ([writer, definitions]) => writer.rows(lowering, definitions, relations),
  );
  const copied = lowering.mode.kind === "full" ? [] : [copiedFacts(lowering, entity)];
  return relations.finish(S.unionAll([...computed, ...copied].map(typed)));
}

/** A renamed definition is not computed again. Its rows are copied from gold, and get its new labels. */
function copiedFacts(lowering: Lowering, entity: Entity): Query {
  const definitions = definitionsIn(lowering, entity);
  const writerOf = ({ kind }: Definition): FactWriter<Definition> => present(writersOf(KINDS[kind], entity)[0]);
  const labels = definitions.flatMap((definition) =>
    writerOf(definition)
      .labels(definition)
      .map((own) => ({ new_key: definitionKey(definition), ...own })),
  );
  const columns = S.mapRecord(stagedSchema(lowering, entity), (_, name) =>
    S.column(name, name in at(labels, 0) ? "d" : "g"),
  );
  const { outputColumn } = writerOf(at(definitions, 0));
  return S.select([columns], {
    // Two stored outputs may be the same number under different labels, and each would be copied.
    distinct: outputColumn !== undefined,
    from: [storedRows(lowering, entity), "g"],
    joins: [
      S.join(
        lowering.layout.scratch("work"),
        "w",
        S.matching("w", "g", "container_id"),
        S.eq("w.copy_from", keyOfRow(entity, "g")),
      ),
      S.join(
        S.values(labels),
        "d",
        S.eq("d.new_key", "w.definition_key"),
        outputColumn === undefined ? undefined : S.matching("d", "g", outputColumn),
      ),
    ],
  });
}
