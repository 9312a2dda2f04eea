import { beforeAll, describe, expect, it } from "vitest";
import { remote } from "../../support/environment.js";
import { Sides } from "./support.js";

/** H2 runs inside Spark's own process. It lacks Oracle's catalogue, for which a table stands in. */
const ORACLE = `
  CREATE SCHEMA hr;
  CREATE TABLE hr.staff (id NUMBER(10), code CHAR(4), "Name" VARCHAR2(9), pay DECFLOAT, hired DATE, seen TIMESTAMP(9), sent TIMESTAMP WITH TIME ZONE);
  INSERT INTO hr.staff SELECT x, 'ab', CASE WHEN x <> 1 THEN 'é' END, CASE x WHEN 2 THEN 0.500000000001 ELSE 0.5 END,
    TIMESTAMP '2024-01-31 12:00:00' + CASE x WHEN 3 THEN 1 ELSE 0 END * INTERVAL '1' SECOND,
    CASE x WHEN 4 THEN TIMESTAMP '2024-01-31 12:00:00.123456789' ELSE TIMESTAMP '2024-01-31 12:00:00.123456' END,
    TIMESTAMP WITH TIME ZONE '2024-01-31 14:00:00+02:00' FROM SYSTEM_RANGE(1, 21);
  CREATE TABLE all_tab_columns AS SELECT 'HR' owner, 'STAFF' table_name, c1 column_name, c2 data_type, c3 char_length, c4 data_precision, c5 data_scale, c6 column_id
  FROM (VALUES ('ID', 'NUMBER', 0, 10, 0, 1), ('CODE', 'CHAR', 4, NULL, NULL, 2), ('Name', 'VARCHAR2', 9, NULL, NULL, 3), ('PAY', 'NUMBER', 0, NULL, NULL, 4),
    ('HIRED', 'DATE', 0, NULL, NULL, 5), ('SEEN', 'TIMESTAMP(9)', 0, NULL, 9, 6), ('SENT', 'TIMESTAMP(6) WITH TIME ZONE', 0, NULL, 6, 7))`;

/** H2 has no SCHEMA_NAME(), so the catalogue query fails, and the types are those that Spark sees. */
const SQL_SERVER = `
  CREATE TABLE [order lines] (id INT, code NCHAR(4), [the name] NVARCHAR(9), price MONEY, paid BIT, seen DATETIME2(7));
  INSERT INTO [order lines] SELECT X, 'ab', N'日本', CASE X WHEN 1 THEN 1.5001 ELSE 1.5 END, CASE X WHEN 2 THEN 0 ELSE 1 END,
    CASE X WHEN 3 THEN '2024-01-31 12:00:00.5000010' ELSE '2024-01-31 12:00:00.5' END FROM SYSTEM_RANGE(1, 21)`;

describe.skipIf(!remote)("the queries for Oracle and SQL Server, on H2 in their modes", () => {
  let sides, results;
  beforeAll(async () => {
    sides = new Sides();
    const connection = (dialect, mode, script) => {
      const url = `jdbc:h2:mem:${sides.prefix}${dialect};MODE=${mode};DB_CLOSE_DELAY=-1`;
      return { dialect, jdbc: { url, driver: "org.h2.Driver", user: "sa", password: "" }, script };
    };
    const connections = {
      ora: connection("oracle", "Oracle", ORACLE),
      ms: connection("tsql", "MSSQLServer;DATABASE_TO_UPPER=FALSE", SQL_SERVER),
    };
    for (const { jdbc, script } of Object.values(connections)) {
      const url = `${jdbc.url};INIT=${script.replaceAll(";", "\\\\;").replaceAll("'", "\\'")}`;
      await sides.sql(
        `CREATE TEMPORARY VIEW filled USING jdbc OPTIONS (url '${url}', driver 'org.h2.Driver', user 'sa', password '', query 'SELECT 1 AS one')`,
      );
    }
    sides.options.config.connections = Object.fromEntries(
      Object.entries(connections).map(([name, { script, ...rest }]) => [name, rest]),
    );
    await sides.write({
      staff: `SELECT i id, 'ab' code, CASE WHEN i = 1 THEN '' ELSE 'é' END "name", 0.5 pay, TIMESTAMP '2024-01-31 12:00:00' hired,
        TIMESTAMP '2024-01-31 12:00:00.123456' seen, TIMESTAMPTZ '2024-01-31 12:00:00+00' sent FROM range(1, 21) t(i)`,
      lines:
        "SELECT i id, 'AB' code, '日本' AS name, 1.5 price, true paid, TIMESTAMP '2024-01-31 12:00:00.5' seen FROM range(1, 21) t(i)",
    });

    results = await sides.reconcile(
      `param most = 20
       param name = "日本"
       reconcile staff { source: table("hr.staff", connection: "ora"), target: file("staff.parquet"), keys: [id],
         jdbc: { partitions: 7, column: hired, lower: @2024-01-31T11:59:57.5Z, upper: "2024-01-31 12:00:09" }, filter: { source: "NVL(id, 0) <= :most" } }
       reconcile lines {
         source: table("[order lines]", connection: "ms"), target: file("lines.parquet"), report: data, keys: [id],
         jdbc: { partitions: 3, column: id, lower: 1, upper: 20 }, map: { "the name": "name" }
         filter: { source: "ISNULL(id, 0) <= :most AND [the name] = :name" }, transform: { code: { source: "UPPER(RTRIM(code))" } }
       }`,
      { dryRun: true },
    );
  });

  it("reads Oracle's types without loss, and explains its empty text", () => {
    expect(results.staff).toMatchObject({ source_rows: 20, missing_in_source: 0, mismatch: 4 });
    expect(results.staff.columns).toEqual({ Name: 1, PAY: 1, HIRED: 1, SEEN: 1 });
    expect(
      results.staff.schema.columns.filter(({ compatible }) => !compatible).map((each) => each.source_type),
    ).toEqual(["NUMBER", "TIMESTAMP(9)"]);
    expect(sides.report.diagnostics.find(({ message }) => message.includes("`staff` fails")).fix).toMatch(
      /^Oracle stores empty text as NULL.* 1 row /,
    );
  });

  it("reads SQL Server's", () => {
    expect(results.lines).toMatchObject({ source_rows: 20, missing_in_source: 0, mismatch: 3 });
    expect(results.lines.columns).toEqual({ price: 1, paid: 1, seen: 1 });
  });
});
