import { beforeAll, expect, it } from "vitest";
import { describeOnEngine, onSpark } from "../../support/environment.js";
import { block, Sides } from "./support.js";

const NINES = "9".repeat(37);

/** Each entry is a column: the two sides' types, its tolerance, and pairs of values that agree and that do not. */
const SCALARS = {
  wide_integers: [
    "BIGINT",
    "BIGINT",
    { same: [["9223372036854775807", "9223372036854775807"]], other: [["9007199254740993", "9007199254740992"]] },
  ],
  integer_and_decimal: [
    "INT",
    "DECIMAL(9,2)",
    {
      same: [["7", "7.00"]],
      other: [
        ["7", "7.01"],
        ["0", null],
      ],
    },
  ],
  wide_decimals: [
    "DECIMAL(38,0)",
    "DECIMAL(38,0)",
    { same: [[`${NINES}9`, `${NINES}9`]], other: [[`${NINES}9`, `${NINES}8`]] },
  ],
  no_common_decimal: [
    "DECIMAL(38,10)",
    "DECIMAL(38,0)",
    {
      same: [
        ["100", "100"],
        ["0", "0"],
        ["-3", "-3"],
      ],
      other: [
        ["1.4", "1"],
        ["0.0000000001", "0"],
        ["10", "1"],
      ],
    },
  ],
  only_fractions: [
    "DECIMAL(38,38)",
    "DECIMAL(20,2)",
    {
      same: [
        ["0.5", "0.5"],
        ["-0.5", "-0.5"],
        ["0", "0"],
      ],
      other: [["0.5", "-0.5"]],
    },
  ],
  integer_and_double: [
    "BIGINT",
    "DOUBLE",
    {
      same: [
        ["3", "3"],
        ["1152921504606846976", "1152921504606846976"],
        ["0", "-0.0"],
      ],
      other: [
        ["9007199254740993", "9007199254740992"],
        ["3", "3.5"],
        ["0", "nan"],
        ["9223372036854775807", "9223372036854775808"],
      ],
    },
  ],
  decimal_and_double: [
    "DECIMAL(38,20)",
    "DOUBLE",
    {
      same: [
        ["0.1", "0.1"],
        ["0.30000000000000004", "0.30000000000000004"],
        ["0.00000001", "1e-8"],
        ["100", "100"],
      ],
      other: [
        ["0.10000000000000000001", "0.1"],
        ["1", "inf"],
      ],
    },
  ],
  decimal_and_float: ["DECIMAL(5,2)", "FLOAT", { same: [["0.1", "0.1"]], other: [["0.1", "0.11"]] }],
  doubles: [
    "DOUBLE",
    "DOUBLE",
    {
      same: [
        ["nan", "nan"],
        ["0.0", "-0.0"],
        ["inf", "inf"],
      ],
      other: [
        ["nan", null],
        ["0.3", "0.30000000000000004"],
        ["inf", "-inf"],
      ],
    },
  ],
  truth_and_number: [
    "BOOLEAN",
    "DECIMAL(1,0)",
    {
      same: [
        ["true", "1"],
        ["false", "0"],
      ],
      other: [["true", "2"]],
    },
  ],
  texts: [
    "VARCHAR",
    "VARCHAR",
    {
      same: [
        [" a ", "a"],
        ["", "  "],
      ],
      other: [
        ["a", "A"],
        ["a\u00a0", "a"],
        ["a\t", "a"],
        ["é", "e\u0301"],
        ["", null],
      ],
    },
  ],
  text_and_number: [
    "VARCHAR",
    "INT",
    {
      same: [["7", "7"]],
      other: [
        ["007", "7"],
        ["x", null],
      ],
    },
  ],
  text_and_decimal: [
    "VARCHAR",
    "DECIMAL(5,2)",
    {
      same: [
        ["1.50", "1.5"],
        ["100", "100"],
      ],
      other: [
        ["1.501", "1.5"],
        ["01.5", "1.5"],
        ["10", "1"],
      ],
    },
  ],
  double_and_text: [
    "DOUBLE",
    "VARCHAR",
    {
      same: [
        ["1e10", "10000000000"],
        ["1e10", "1.0E10"],
        ["0.0001", "0.0001"],
        ["1e-7", "1e-07"],
        ["100", "100.00"],
        ["nan", "NaN"],
        ["-inf", "-inf"],
      ],
      other: [
        ["9007199254740992", "9007199254740993"],
        ["inf", "1e999"],
        ["1.5", "1.5\n"],
        [null, "x"],
      ],
    },
  ],
  bytes: ["BLOB", "BLOB", { same: [["ab", "ab"]], other: [["ab", "ab\\x00"]] }],
  clocks: [
    "TIMESTAMP",
    "TIMESTAMP",
    {
      same: [["2024-03-31 02:30:00", "2024-03-31 02:30:00"]],
      other: [
        ["2024-03-31 02:30:00", "2024-03-31 03:30:00"],
        ["2024-01-01 00:00:00.000001", "2024-01-01"],
      ],
    },
  ],
  clock_and_instant: [
    "TIMESTAMP",
    "TIMESTAMPTZ",
    {
      same: [
        ["2024-01-01 01:00:00", "2024-01-01 00:00:00+00"],
        ["2024-07-01 02:00:00", "2024-07-01 00:00:00+00"],
        ["2024-10-27 02:30:00", "2024-10-27 00:30:00+00"],
      ],
      other: [["2024-01-01 00:00:00", "2024-01-01 00:00:00+00"]],
    },
  ],
  date_and_clock: [
    "DATE",
    "TIMESTAMP",
    {
      same: [
        ["2024-01-01", "2024-01-01 00:00:00"],
        ["9999-12-31", "9999-12-31"],
      ],
      other: [["2024-01-01", "2024-01-01 00:00:01"]],
    },
  ],

  within_one: [
    "BIGINT",
    "BIGINT",
    {
      within: "-1..1",
      same: [
        ["9007199254740993", "9007199254740992"],
        [null, null],
      ],
      other: [
        ["9007199254740994", "9007199254740992"],
        ["9223372036854775807", "-9223372036854775808"],
        [null, "0"],
      ],
    },
  ],
  one_sided: [
    "INT",
    "INT",
    {
      within: "0..inf",
      same: [["9", "1"]],
      other: [
        ["1", "2"],
        ["1", null],
      ],
    },
  ],
  finer_bound: [
    "INT",
    "INT",
    {
      within: "-1.5..0.5",
      same: [["1", "2"]],
      other: [
        ["2", "1"],
        ["0", "2"],
      ],
    },
  ],
  wide_within_one: [
    "DECIMAL(38,0)",
    "DECIMAL(38,0)",
    {
      within: "-1..1",
      same: [[`${NINES}9`, `${NINES}8`]],
      other: [
        [`${NINES}9`, `${NINES}7`],
        [`${NINES}9`, `-${NINES}9`],
      ],
    },
  ],
  last_place: [
    "DECIMAL(38,18)",
    "DECIMAL(38,18)",
    {
      within: "-0.01..0.01",
      same: [
        ["1.005", "0.995"],
        ["-0.005", "0.005"],
      ],
      other: [
        ["1.010000000000000001", "1"],
        ["-2.010000000000000001", "-2"],
      ],
    },
  ],
  mixed_within: [
    "DECIMAL(38,10)",
    "DECIMAL(38,0)",
    {
      within: "-0.5..0.5",
      same: [["1.5", "1"]],
      other: [
        ["1.5000000001", "1"],
        ["1", `${NINES}9`],
      ],
    },
  ],
  tenths: [
    "DOUBLE",
    "DOUBLE",
    {
      within: "-0.1..0.1",
      same: [
        ["1.1", "1.0"],
        ["nan", "nan"],
      ],
      other: [
        ["1.100000001", "1.0"],
        ["nan", "1"],
        ["inf", "1"],
      ],
    },
  ],
  percent: [
    "DECIMAL(9,2)",
    "DECIMAL(9,2)",
    {
      within: "-5%..10%",
      same: [
        ["110", "100"],
        ["-105", "-100"],
        ["0.19", "0.20"],
      ],
      other: [
        ["110.01", "100"],
        ["-105.01", "-100"],
        ["0.01", "0"],
      ],
    },
  ],
  percent_of_doubles: [
    "DOUBLE",
    "DOUBLE",
    {
      within: "-5%..inf",
      same: [
        ["0.95", "1"],
        ["1e300", "1"],
      ],
      other: [
        ["1", "inf"],
        ["nan", "1"],
        ["0.94", "1"],
      ],
    },
  ],
  seconds: [
    "TIMESTAMP",
    "TIMESTAMP",
    {
      within: "-2s..1ms",
      same: [
        ["2024-01-01 00:00:00", "2024-01-01 00:00:02"],
        ["2024-01-01 00:00:00.001", "2024-01-01"],
      ],
      other: [["2024-01-01 00:00:00.001001", "2024-01-01"]],
    },
  ],
  days: [
    "DATE",
    "DATE",
    { within: "-1d..1d", same: [["2024-03-31", "2024-04-01"]], other: [["2024-03-30", "2024-04-01"]] },
  ],
};

const NESTED = {
  arrays: [
    "INT[]",
    "BIGINT[]",
    {
      same: [
        ["[1, NULL]", "[1, NULL]"],
        ["[]", "[]"],
      ],
      other: [
        ["[1, NULL]", "[NULL, 1]"],
        ["[]", null],
        ["[1, 2]", "[2, 1]"],
      ],
    },
  ],
  maps: [
    "MAP(VARCHAR, DECIMAL(3,1))",
    "MAP(VARCHAR, DECIMAL(38,10))",
    {
      same: [["{a=1.5, b=2}", "{b=2, a=1.50}"]],
      other: [
        ["{a=1}", "{a=1, b=NULL}"],
        ["{a=1, b=2}", "{a=2, b=1}"],
      ],
    },
  ],
  structs: [
    'STRUCT(a INT, "b c" TIMESTAMP)',
    'STRUCT("B C" TIMESTAMP, a BIGINT)',
    {
      same: [["{a: 1, 'b c': 2024-01-01}", "{a: 1, 'B C': 2024-01-01}"]],
      other: [
        ["{a: NULL, 'b c': NULL}", null],
        ["{a: 1, 'b c': '2024-01-01 00:00:00.000001'}", "{a: 1, 'B C': 2024-01-01}"],
      ],
    },
  ],
  deep: [
    "STRUCT(m MAP(INT, VARCHAR[]))[]",
    "STRUCT(m MAP(INT, VARCHAR[]))[]",
    {
      same: [["[{m: {1=[a], 2=[b]}}]", "[{m: {2=[b], 1=[a]}}]"]],
      other: [["[{m: {1=['a, b']}}]", "[{m: {1=[a, b]}}]"]],
    },
  ],
  ...(onSpark
    ? {}
    : {
        nanos: [
          "TIMESTAMP_NS",
          "TIMESTAMP",
          {
            same: [["1969-12-31 23:59:59.999999", "1969-12-31 23:59:59.999999"]],
            other: [
              ["2024-01-01 00:00:00.000000999", "2024-01-01 00:00:00.000001"],
              ["2024-01-01 00:00:00.000000001", "2024-01-01"],
            ],
          },
        ],
        endless: [
          "TIMESTAMP",
          "DATE",
          {
            same: [["infinity", "infinity"]],
            other: [
              ["infinity", null],
              ["infinity", "-infinity"],
            ],
          },
        ],
      }),
};

/** A row for each pair of values, whose other columns are NULL. `always` differs, so that no row cancels. */
function tablesOf(name, columns) {
  const rows = Object.entries(columns).flatMap(([column, [, , { same, other }]]) =>
    [...same, ...other].map((values, index) => ({ id: `${column} ${index}`, column, values })),
  );
  const side = (at) => {
    const values = rows.map(
      ({ id, column, values: pair }) => `('${id}', '${column}', ${pair[at] === null ? "NULL" : `$$${pair[at]}$$`})`,
    );
    const typed = Object.entries(columns).map(
      ([column, types]) => `CAST(CASE WHEN of_column = '${column}' THEN cell END AS ${types[at]}) AS ${column}`,
    );
    return `SELECT id, ${at} AS always, ${typed.join(", ")} FROM (VALUES ${values.join(", ")}) t(id, of_column, cell)`;
  };
  return { [`${name}_s`]: side(0), [`${name}_t`]: side(1) };
}

describeOnEngine("typed values", () => {
  const GROUPS = { scalars: SCALARS, nested: NESTED };
  let results, samples, sides;
  beforeAll(async () => {
    sides = await new Sides().write({ ...tablesOf("scalars", SCALARS), ...tablesOf("nested", NESTED) });
    const blocks = Object.entries(GROUPS).map(([name, columns]) => {
      const tolerances = Object.entries(columns).flatMap(([column, [, , { within }]]) =>
        within ? `${column}: ${within}` : [],
      );
      return block(
        name,
        `report: data, keys: [id], trim: true, time_zone: "Europe/Berlin", samples: 500, tolerance: { ${tolerances} }`,
      );
    });
    results = await sides.reconcile(blocks.join(""));
    samples = await sides.samples();
  });

  const cases = Object.entries(GROUPS).flatMap(([group, columns]) =>
    Object.keys(columns).map((column) => [column, group]),
  );
  it.each(cases)("%s", (column, group) => {
    const { same, other } = GROUPS[group][column][2];
    const counted = results[group].columns[column];
    const atFault = samples[group].mismatch.filter((row) => row[`${column}_match`] === "false").map(({ id }) => id);
    expect(atFault).toEqual(other.map((_, index) => `${column} ${same.length + index}`).sort());
    expect(counted).toBe(other.length);
  });

  it("shows values as they are", () => {
    const shown = (group, column, index) => {
      const row = samples[group].mismatch.find(({ id }) => id === `${column} ${index}`);
      return [row[`${column}_base`], row[`${column}_compare`]];
    };
    expect(shown("scalars", "no_common_decimal", 4)).toEqual(["0.0000000001", "0"]);
    expect(shown("scalars", "clocks", 2)).toEqual(["2024-01-01 00:00:00.000001", "2024-01-01 00:00:00"]);
    expect(shown("scalars", "days", 1)).toEqual(["2024-03-30", "2024-04-01"]);
    expect(shown("scalars", "texts", 6)).toEqual(["", null]);
    expect(shown("scalars", "bytes", 1)).toEqual(["6162", "616200"]);
    expect(shown("nested", "arrays", 2)).toEqual(["[1,null]", "[null,1]"]);
  });

  it("says which columns it had to compare as text", () => {
    expect(sides.messages("MDA811")).toEqual([
      expect.stringContaining("compares text_and_number, text_and_decimal, double_and_text as text"),
    ]);
  });
});
