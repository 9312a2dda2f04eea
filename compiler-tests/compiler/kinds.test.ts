import { describe, expect, it } from "vitest";
import { FACTS } from "../../src/compiler/storage/entities.js";
import { ALL_KINDS, KINDS } from "../../src/compiler/storage/kinds/index.js";
import { definitionKey } from "../../src/language/definitions/kinds.js";

// These are the rules for a descriptor that its type cannot express.

const columnsOf = ({ columns, extraColumns }) => Object.keys({ ...columns, ...extraColumns });

describe.each(ALL_KINDS)("the descriptor of %s", (kind) => {
  const { facts, dimension, rowTypes } = KINDS[kind];
  const tables = [...Object.values(facts), ...(dimension ? [dimension] : [])].map(({ table }) => table);

  it("has fact tables that are each staged once, with this kind's rows", () => {
    expect(Object.keys(facts)).not.toEqual([]);
    for (const { table } of Object.values(facts)) {
      const staged = Object.values(FACTS).filter(({ name }) => name === table.name);
      expect(staged).toEqual([{ ...table, kinds: expect.arrayContaining([kind]) }]);
    }
  });

  it("names only columns that its tables have", () => {
    for (const table of tables)
      expect(columnsOf(table)).toEqual(expect.arrayContaining([table.idColumn, ...table.keys]));
    const named = [...(rowTypes?.neverNull ?? []), ...(rowTypes?.nameColumn ? [rowTypes.nameColumn] : [])];
    expect(tables.flatMap(columnsOf)).toEqual(expect.arrayContaining(named));
  });
});

it("shares an id column only between kinds whose ids give the same definition keys", () => {
  for (const { name, kinds } of Object.values(FACTS).filter(({ idColumn }) => idColumn !== "definition_key"))
    expect(new Set(kinds.map((kind) => definitionKey({ kind, id: 1 }))).size, name).toBe(1);
});
