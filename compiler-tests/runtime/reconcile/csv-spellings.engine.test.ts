import { beforeAll, expect, it } from "vitest";
import { describeOnEngine, onSpark } from "../../support/environment.js";
import { Sides, tableOf } from "./support.js";

/** Each entry is a column: its type in a Parquet file, then CSV cells beside the values that they do and do not equal. */
const COLUMNS = {
  doubles: {
    type: "DOUBLE",
    same: [
      ["0.1", "0.1"],
      ["0.10000000000000001", "0.1"],
      ["1.000000000000000056e-01", "0.1"],
      ["1234567890123456768", "1234567890123456768"],
      ["1.2345678901234568E18", "1234567890123456768"],
      ["5e-324", "5e-324"],
      ["NaN", "nan"],
      ["-Infinity", "-inf"],
      ["", null],
    ],
    other: [
      ["1234567890123456789", "1234567890123456768"],
      ["9007199254740993", "9007199254740992"],
      ["0.10000000000000000001", "0.1"],
      ["1e400", "inf"],
      ["1e-400", "0"],
    ],
  },
  floats: {
    type: "FLOAT",
    same: [
      ["0.1", "0.1"],
      ["0.100000001", "0.1"],
      ["0.10000000149011612", "0.1"],
      ["1234567.9", "1234567.875"],
      ["3e10", "3e10"],
      ["3.4028235e38", "3.4028235e38"],
    ],
    other: [
      ["1234567.89", "1234567.875"],
      ["16777217", "16777216"],
      ["1e39", "inf"],
    ],
  },
  tolerated: {
    type: "DOUBLE",
    tolerance: "-10..10",
    same: [
      ["1234567890123456778", "1234567890123456768"],
      ["0.10000000000000000001", "10"],
    ],
    other: [
      ["1234567890123456779", "1234567890123456768"],
      ["1000000000000000000000000000020", "1e30"],
    ],
  },
  days: {
    type: "DATE",
    same: [
      ["infinity", "infinity"],
      ["-infinity", "-infinity"],
      ["0044-03-15 BC", "0044-03-15 (BC)"],
      ["0001-02-29 BC", "0001-02-29 (BC)"],
      ["0044-03-15 (BC)", "0044-03-15 (BC)"],
      ["-0043-03-15", "0044-03-15 (BC)"],
      ["12345-01-01", "12345-01-01"],
      ["1582-10-10", "1582-10-10"],
    ],
    other: [
      ["infinity", "9999-12-31"],
      ["infinity", "-infinity"],
      ["", "infinity"],
      ["0044-03-15 BC", "0044-03-15"],
      ["1582-10-10", "1582-10-20"],
    ],
  },
  instants: {
    type: "TIMESTAMPTZ",
    same: [
      ["infinity", "infinity"],
      ["-infinity", "-infinity"],
      ["0044-03-15 10:53:28.5+00:53:28 BC", "0044-03-15 (BC) 10:00:00.5"],
      ["12345-01-01 00:00:00+00", "12345-01-01"],
    ],
    other: [
      ["infinity", "2024-01-01"],
      ["0044-03-15 10:00:00+00 BC", "0044-03-15 10:00:00"],
    ],
  },
  clocks: {
    type: "TIMESTAMP",
    same: [
      ["infinity", "infinity"],
      ["-infinity", "-infinity"],
      ["2024-01-31 11:00:00+00", "2024-01-31 12:00:00"],
    ],
    other: [["-infinity", "infinity"]],
  },
  integers: {
    type: "INT[]",
    same: [
      ['"{1,NULL,-2}"', [1, null, -2]],
      ["{}", []],
      ["", null],
    ],
    other: [
      ['"{1,2}"', [2, 1]],
      ["{1.4}", [1]],
      ["{}", null],
    ],
  },
  words: {
    type: "VARCHAR[]",
    same: [[String.raw`"{a,""b, {c}"",""NULL"",NULL,"""",""\""\\""}"`, ["a", "b, {c}", "NULL", null, "", '"\\']]],
    other: [
      ["{NULL}", ["NULL"]],
      ['"{""a,b""}"', ["a", "b"]],
    ],
  },
  grid: {
    type: "DOUBLE[][]",
    same: [
      [
        '"{{1,0.1},{NaN,NULL}}"',
        [
          ["1", "0.1"],
          ["nan", null],
        ],
      ],
    ],
    other: [
      ['"{{1},{2}}"', [["1", "2"]]],
      ["{{9007199254740993}}", [["9007199254740992"]]],
    ],
  },
  dates: { type: "DATE[]", same: [['"{infinity,""0044-03-15 BC""}"', ["infinity", "0044-03-15 (BC)"]]], other: [] },
  truths: { type: "BOOLEAN[]", same: [['"{t,f}"', ["true", "false"]]], other: [["{t}", ["false"]]] },
  bytes: {
    type: "BLOB",
    same: [
      ["\\x0aff", "\\x0A\\xFF"],
      ["\\x", ""],
    ],
    other: [
      ["\\x0afe", "\\x0A\\xFF"],
      ["\\x", null],
    ],
  },
  hex: { type: "BLOB", same: [["0AFF", "\\x0A\\xFF"]], other: [] },
  json: { type: "INT[]", same: [['"[1,2]"', [1, 2]]], other: [] },
  padded: { type: "VARCHAR", same: [["a  ", "a"]], other: [[" a ", "a"]] },
};

describeOnEngine("the cells of a CSV side", () => {
  // Each pair has a row of its own, in which the other columns are NULL. Those that differ have negative ids.
  const pairs = Object.entries(COLUMNS).flatMap(([column, { same, other }]) =>
    [...same, ...other].map(([cell, value], index) => ({ column, cell, value, sign: index < same.length ? 1 : -1 })),
  );
  const rowsOf = (pick, absent) =>
    pairs.map((pair, index) => [
      pair.sign * (index + 1),
      ...Object.keys(COLUMNS).map((column) => (column === pair.column ? pair[pick] : absent)),
    ]);
  const types = { id: "INT", ...Object.fromEntries(Object.entries(COLUMNS).map(([name, { type }]) => [name, type])) };
  let sides, results;

  beforeAll(async () => {
    sides = new Sides({ "cells.csv": [Object.keys(types), ...rowsOf("cell", "")].join("\n") });
    await sides.write({ values: tableOf(types, rowsOf("value", null)) });
    results = await sides.reconcile(
      `reconcile r {
         source: file("cells.csv"), target: file("values.parquet"), keys: [id], report: data, time_zone: "Europe/Berlin"
         types: { padded: "char(3)" }, tolerance: { tolerated: ${COLUMNS.tolerated.tolerance} }
         filter: { source: "coalesce(floats, 0) >= 0 AND coalesce(integers, '') <> '{9}'" }
         aggregates: [count(), sum(tolerated)]
       }`,
      // Storing the results would take most of the time on Spark.
      { dryRun: onSpark },
    );
  });

  it("finds as many differences in each column as it has", () => {
    const expected = Object.entries(COLUMNS).flatMap(([name, { other }]) =>
      other.length ? [[name, other.length]] : [],
    );
    expect(results.r.columns).toEqual(Object.fromEntries(expected));
  });

  it.skipIf(onSpark)("finds them in the rows that differ, and shows the digits that were written", async () => {
    const { mismatch, threshold_mismatch } = (await sides.samples()).cells;
    const samples = [...mismatch, ...threshold_mismatch];
    expect(samples.map(({ id }) => Number(id) < 0)).toEqual(pairs.filter(({ sign }) => sign < 0).map(() => true));
    expect(samples).toContainEqual(
      expect.objectContaining({ floats_base: "1234567.89", floats_compare: "1234567.875" }),
    );
  });
});
