import { describe, expect, it } from "vitest";
import { errorOf, reconcile, Sides } from "./support.js";

describe("a CSV side", () => {
  const TYPED =
    "SELECT '007' code, 1234.5::DECIMAL(6,1) price, 2 qty, TIMESTAMPTZ '2024-01-31 11:00:00+00' seen, DATE '2024-01-31' born, true ok, NULL::INT none";
  const against = (properties = "") =>
    `reconcile r { source: file("a.csv"), target: query("${TYPED}"), keys: [code], ${properties} }`;
  const HEADER = "code,price,qty,seen,born,ok,none\n";

  it.each([
    ["plain", `${HEADER}007,1234.50,2,2024-01-31T11:00:00Z,2024-01-31,true,\n`],
    ["with offsets and exponents", `${HEADER}007,"1,234.5",2e0,2024-01-31 12:00+01:00,2024-01-31 00:00:00,T,N/A\n`],
    [
      "German",
      Buffer.from(
        `\ufeff${HEADER.replaceAll(",", ";")}007;1.234,5;2,0;31.01.2024 11:00:00;31.1.2024;1;\r\n`,
        "utf16le",
      ),
    ],
  ])("takes the other side's types: %s", async (_, text) => {
    expect(await reconcile(against('filter: { source: "qty > 1" }'), new Sides({ "a.csv": text }))).toMatchObject({
      passed: true,
      source_rows: 1,
    });
  });

  it("rounds no cell to fit", async () => {
    const text = `${HEADER}007,1234.51,2.4,2024-01-31 11:00:00,2024-01-31 00:00:01,true,\n`;
    const { columns, schema } = await reconcile(against(), new Sides({ "a.csv": text }));
    expect(columns).toEqual({ price: 1, qty: 1, born: 1 });
    expect(schema.columns.filter(({ compatible }) => !compatible).map((each) => each.source_column)).toEqual([
      "price",
      "qty",
      "born",
    ]);
  });

  it("names the line of a cell that is not of the type, unless a transform or `types` takes it", async () => {
    const files = { "a.csv": `${HEADER}007,1234.5,2,2024-01-31 12:00,01/31/2024,true,\n` };
    expect(await errorOf(against(), new Sides(files))).toMatch(/MDA806 .*a\.csv:2: the cell of `born` is not a time/);
    const converted = `time_zone: "Europe/Berlin", transform: { born: { source: "strptime(born, '%m/%d/%Y')" } }`;
    expect(await reconcile(against(converted), new Sides(files))).toMatchObject({ passed: true });
    expect(await reconcile(against("types: { born: string }"), new Sides(files))).toHaveProperty("columns", {
      seen: 1,
      born: 1,
    });
  });

  it("asks which is the decimal mark, and holds `types` against the other side", async () => {
    const files = { "a.csv": "id;v\n1;1.500\n2;800\n" };
    const text = (option) =>
      `reconcile r { source: query("SELECT * FROM (VALUES (1, 1500.00::DECIMAL(9,2)), (2, 800)) t(id, v)"), target: file("a.csv"${option}), types: { v: "decimal(12,2)" } }`;
    expect(await errorOf(text(""), new Sides(files))).toContain("decimals or thousands");
    expect(await reconcile(text(', decimal: ","'), new Sides(files))).toMatchObject({ passed: true });
  });

  it("reads an hour that occurs twice as the earlier, also beside offsets", async () => {
    const files = { "a.csv": "t\n2024-10-27 02:30:00\n2024-10-27 02:30:00+01\n" };
    const target = "SELECT TIMESTAMPTZ '2024-10-27 00:30:00+00' + INTERVAL (i) HOUR AS t FROM range(2) r(i)";
    expect(
      await reconcile(
        `reconcile r { source: file("a.csv"), target: query("${target}"), time_zone: "Europe/Berlin" }`,
        new Sides(files),
      ),
    ).toMatchObject({ passed: true });
  });

  it("orders numbers as numbers against another", async () => {
    const files = { "a.csv": "v\n9\n10\n95\n", "b.csv": "v\n2\n10\n700\n95\n" };
    const text =
      'reconcile r { source: file("a.csv"), target: file("b.csv"), report: aggregates, aggregates: [min(v), max(v)] }';
    expect((await reconcile(text, new Sides(files))).aggregates.map(({ passed }) => passed)).toEqual([false, false]);
  });

  it("is text against another, but for what is computed with", async () => {
    const files = { "a.csv": "id,code,price\n1,007,1.50\n", "b.csv": "id;code;price\n1;7;1,51\n" };
    const text =
      'reconcile r { source: file("a.csv"), target: file("b.csv"), keys: [id], tolerance: { price: -0.01..0.01 } }';
    expect(await reconcile(text, new Sides(files))).toHaveProperty("columns", { code: 1 });
  });

  const pair = (properties = "", option = "") =>
    `reconcile r { source: file("a.csv"${option}), target: file("b.csv"${option}), ${properties} }`;

  it("does not take the rows of one column for titles", async () => {
    const files = { "a.csv": "to\nann\nbob\ncy;di\ned;flo\ngus;hal\n", "b.csv": "to\nzoe\ncy;di\ned;flo\ngus;hal\n" };
    expect(await errorOf(pair(), new Sides(files))).toContain("MDA802 The files of `r` differ above");
    for (const option of [", header: 1", ', delimiter: ","']) {
      expect(await reconcile(pair("", option), new Sides(files))).toMatchObject({
        source_rows: 5,
        missing_in_target: 2,
        missing_in_source: 1,
      });
    }
  });

  it("says that it leaves titles out, unless it is told where the header is", async () => {
    const files = { "a.csv": "Monday\nid,v\n1,2\n", "b.csv": "Tuesday\nid,v\n1,2\n" };
    const { passed, sides } = await reconcile(pair("keys: [id]"), new Sides(files));
    expect([passed, sides.messages("MDA811").length]).toEqual([true, 2]);
    expect(await errorOf(pair("", ", header: 2"), new Sides(files))).toBe("");
    expect(await errorOf(pair("", ", header: 9"), new Sides(files))).toContain("a.csv:9: no header starts here");
  });

  it("keeps a code's zeros though a rule looks for the smallest", async () => {
    const files = { "a.csv": "code,v\n007,1\n7,2\n", "b.csv": "code,v\n7,1\n007,2\n" };
    expect(await reconcile(pair("keys: [code], aggregates: [min(code)]"), new Sides(files))).toMatchObject({
      mismatch: 2,
      duplicate_keys: 0,
    });
  });

  it.each(['v\n"1,500"\n"2,250"\n', "id;v\n1;1.500\n2;2.250\n", "id\tv\n1\t1.500\n2\t800\n"])(
    "does not guess the decimal mark of %j",
    async (content) => {
      const text = 'reconcile r { source: file("a.csv"), target: query("SELECT 1.5 v"), select: [v] }';
      expect(await errorOf(text, new Sides({ "a.csv": content }))).toContain("decimals or thousands");
    },
  );

  it.each([
    ["source", "map: { d: day }, filter: { source: \"d >= '2024-03-01'\" }"],
    ["target", "map: { day: d }, filter: { target: \"d >= '2024-03-01'\" }"],
  ])("gives the %s's filter a mapped column's type, though it is not compared", async (side, properties) => {
    const files = { "a.csv": "id,d\n1,31.01.2024\n2,01.06.2024\n" };
    const other = `${side === "source" ? "target" : "source"}: query("SELECT 2 id, DATE '2024-06-01' AS day")`;
    const text = `reconcile r { ${side}: file("a.csv"), ${other}, select: [id], ${properties} }`;
    expect(await reconcile(text, new Sides(files))).toMatchObject({ passed: true, source_rows: 1 });
  });

  it("reads true as 1 against a number", async () => {
    const text = 'reconcile r { source: file("a.csv"), target: query("SELECT 1 a, 0 b") }';
    expect(await reconcile(text, new Sides({ "a.csv": "a,b\nTrue,FALSE\n" }))).toMatchObject({ passed: true });
  });
});
