import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, it } from "vitest";
import { mda } from "../../support/cli.js";
import { remote } from "../../support/environment.js";
import { freePort, hasPostgres, startPostgres } from "./postgres-server.js";
import { Sides } from "./support.js";

const PASSWORD = "pl4nted'\\${x} ;secret";
const [WRONG, IN_URL] = ["wr0ng-secret", "in-the-url-secret"];

const ORDERS = `
  CREATE SCHEMA "Sales";
  CREATE TABLE "Sales".orders (id bigint, code char(5), "Näme" varchar(20), price numeric(12,2), ratio numeric, seen timestamp,
    sent timestamptz, valid_to date, ref uuid, tags int[], note text);
  INSERT INTO "Sales".orders SELECT i, 'ab', 'Grüße 日本 🚗', i / 4.0, 0.5, '2024-03-10 02:30:00.123456', '2024-11-03 05:30:00.5+00',
    '9999-12-31', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', ARRAY[1, NULL], 'a-b' FROM generate_series(1, 100) i;
  UPDATE "Sales".orders SET code = ' ab' WHERE id = 1;
  UPDATE "Sales".orders SET "Näme" = 'Grüsse 日本 🚗' WHERE id = 2;
  UPDATE "Sales".orders SET price = price + 0.01 WHERE id = 3;
  UPDATE "Sales".orders SET price = price + 0.02 WHERE id = 4;
  UPDATE "Sales".orders SET ratio = 0.50000000000000000000001 WHERE id = 5;
  UPDATE "Sales".orders SET seen = seen + interval '1 microsecond' WHERE id = 6;
  UPDATE "Sales".orders SET seen = 'infinity' WHERE id = 7;
  UPDATE "Sales".orders SET sent = sent + interval '1 hour' WHERE id = 8;
  UPDATE "Sales".orders SET id = NULL WHERE id = 9;
  UPDATE "Sales".orders SET note = 'it''s \\ a test' WHERE id = 10;`;

/** The same, as they were before those changes, without order 10 and with its text padded for some. */
const copyIn = (schema) => [
  `CREATE SCHEMA ${schema}`,
  `CREATE TABLE ${schema}.orders (id BIGINT, code STRING, name VARCHAR(10), price DECIMAL(14,2), ratio DECIMAL(38,18), seen TIMESTAMP_NTZ,
     sent TIMESTAMP, valid_to DATE, ref STRING, tags ARRAY<INT>, note CHAR(6)) USING DELTA`,
  `INSERT INTO ${schema}.orders SELECT id, IF(id % 2 = 0, 'ab', 'ab   '), 'Grüße 日本 🚗', id / 4, 0.5, TIMESTAMP_NTZ '2024-03-10 02:30:00.123456',
     TIMESTAMP '2024-11-03 05:30:00.5+00', DATE '9999-12-31', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', array(1, NULL), 'a' FROM range(1, 101) WHERE id <> 10`,
];

describe.skipIf(!remote || !hasPostgres)("PostgreSQL against Delta", () => {
  let server, sides, result, readings;
  beforeAll(async () => {
    server = await startPostgres(PASSWORD);
    server.sql(ORDERS);
    const connection = (url, password) => ({ dialect: "postgres", jdbc: { url, user: "erp", password } });
    const url = `jdbc:postgresql://127.0.0.1:${server.port}/postgres`;
    const connections = {
      erp: connection(url, "${env:ERP_PASSWORD}"),
      denied: connection(url, WRONG),
      down: connection(`jdbc:postgresql://127.0.0.1:${await freePort()}/postgres?password=${IN_URL}`, ""),
      driverless: connection(`jdbc:nothing://127.0.0.1/db?password=${IN_URL}`, WRONG),
    };
    sides = new Sides({}, { connections });
    for (const statement of copyIn(sides.prefix)) await sides.sql(statement);
    const target = `target: table("${sides.prefix}.orders")`;
    const from = (name, table = '\\"Sales\\".Orders') => `source: table("${table}", connection: "${name}"), ${target}`;
    writeFileSync(
      sides.file,
      `param skipped = "it's \\\\ a test"
       param since = @2024-11-03T05:30:00Z
       reconcile orders {
         ${from("erp")}, keys: [id], map: { "näme": name }, tolerance: { price: -0.01..0.01 }
         filter: { source: "note::text <> :skipped AND sent > :since AND code ILIKE '%AB%'" }
         transform: { note: { source: "split_part(note, '-', 1)" } }
         aggregates: [sum(price), max(ratio)]
         jdbc: { partitions: 4, column: id, lower: 20, upper: 60, fetch_size: 7 }
       }
       reconcile bad_filter { ${from("erp")}, select: [id], filter: { source: "nope > 1" } }
       reconcile no_table { ${from("erp", "sales.orders")} }
       reconcile denied { ${from("denied")} }
       reconcile down { ${from("down")} }
       reconcile driverless { ${from("driverless")} }`,
    );
    writeFileSync(join(sides.folder, "mda.config.json"), JSON.stringify(sides.options.config));
    const args = ["run", sides.file, "--remote", remote, "--format", "json", "--export", "mda-out/export", "--debug"];
    result = await mda(args, { cwd: sides.folder, env: { ERP_PASSWORD: PASSWORD } });
    sides.report = JSON.parse(result.stdout);
    readings = server.log.split("\n").filter((line) => /execute .*mda_part/.test(line) && !line.includes("1=0"));
  });
  afterAll(() => server?.stop());

  it("finds exactly what was changed", () => {
    const { metrics } = sides.report.validations[0] ?? expect.fail(result.stderr);
    expect(metrics).toMatchObject({
      source_rows: 99,
      target_rows: 99,
      missing_in_source: 1,
      missing_in_target: 1,
      mismatch: 6,
      threshold_mismatch: 1,
    });
    expect(metrics.columns).toEqual({ code: 1, Näme: 1, price: 1, ratio: 1, seen: 2, sent: 1 });
    expect(metrics.aggregates.map(({ passed }) => passed)).toEqual([false, true]);
  });

  it("takes the types from the database's catalogue", () => {
    const { columns } = sides.report.validations[0].metrics.schema;
    expect(columns.filter(({ compatible }) => !compatible).map((each) => [each.source_type, each.target_type])).toEqual(
      [
        ["character varying(20)", "varchar(10)"],
        ["numeric", "decimal(38,18)"],
        ["text", "char(6)"],
      ],
    );
  });

  it("reads the table once, in partitions and by the fetch size", () => {
    const fetches = readings.filter((line) => line.includes("execute fetch from"));
    expect(readings.length - fetches.length).toBe(4);
    expect(fetches.length).toBeGreaterThan(99 / 7 - 4);
  });

  it("says what is wrong with each of the others", () => {
    const errors = sides.report.diagnostics
      .filter(({ code }) => code !== "MDA801")
      .map(({ code, message, fix }) => `${code} ${message} ${fix}`);
    expect(errors).toEqual([
      expect.stringMatching(/^MDA804 The filter of the source of `bad_filter`.*"nope" does not exist/s),
      expect.stringMatching(/^MDA802 .*`no_table`.*does not exist/s),
      expect.stringMatching(/^MDA802 .*`denied`.*Check the address, user and password/s),
      expect.stringMatching(/^MDA802 .*`down`.*Check the address, user and password/s),
      expect.stringMatching(/^MDA802 .*`driverless`.*JDBC driver for PostgreSQL/s),
    ]);
    expect(result.status).toBe(2);
  });

  it("writes no password anywhere", () => {
    const out = join(sides.folder, "mda-out");
    const files = readdirSync(out, { recursive: true }).filter((name) => /\.\w+$/.test(name));
    expect(files).toContain(join("export", "metrics.csv"));
    const logs = inject("sparkLog") ? [readFileSync(inject("sparkLog"), "utf8")] : [];
    const texts = [
      result.stdout,
      result.stderr,
      ...logs,
      ...files.map((name) => readFileSync(join(out, name), "utf8")),
    ];
    expect(texts.join("\n").match(/.{0,200}(pl4nted|wr0ng|in-the-url)/g)).toBeNull();
  });
});
