import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { rowsOf } from "../../src/ingest/delimited/table.js";
import { openTable } from "../../src/ingest/delimited/table-header.js";
import { folderWith } from "../support/environment.js";

/** Without the last columns, if they have neither a name nor a value. */
async function read(content) {
  const table = await openTable(join(folderWith({ "t é.csv": content }), "t é.csv"));
  const lines = [table.header.cells];
  for await (const rows of rowsOf(table)) lines.push(...rows.map(({ cells }) => cells));
  const width = Math.max(...lines.map((cells) => cells.findLastIndex(Boolean) + 1));
  const [columns, ...rows] = lines.map((cells) => cells.slice(0, width));
  return { columns, rows };
}

describe("a delimited table", () => {
  const [columns, rows] = [
    ["id", "name"],
    [
      ["007", "Zoë €"],
      ["2", "b"],
    ],
  ];
  const text = "id,name\n007,Zoë €\n2,b\n";

  it.each([
    ["plain", text],
    ["without a last line end", text.trim()],
    ["a BOM", `\ufeff${text}`],
    ["UTF-16", Buffer.from(`\ufeff${text.replaceAll(",", "\t")}`, "utf16le")],
    ["UTF-16, big-endian without a BOM", Buffer.from(text, "utf16le").swap16()],
    ["Windows-1252", Buffer.from(text.replace("€", "\x80"), "latin1")],
    ["mixed line ends", "id;name\r\n007;Zoë €\r2;b\n\n"],
    ["Excel's hint", `sep=|\n${text.replaceAll(",", "|")}`],
    ["a title", `Orders\n${text}`],
    ["titles and a blank line", `Orders, by day, 2024\nAll\n\n${text}`],
    ["a title padded by a spreadsheet", `Orders,\n,\n${text}`],
    ["a delimiter after each line", text.replaceAll("\n", ",\n")],
    ["a delimiter after each row", "id,name\n007,Zoë €,\n2,b,\n"],
  ])("is read: %s", async (_, content) => {
    expect(await read(content)).toEqual({ columns, rows });
  });

  it.each([
    [
      'a,b\n"",\n N/A ,"x\r\ny"\na,b\n,\n',
      ["a", "b"],
      [
        ["", null],
        [" N/A ", "x\r\ny"],
        ["a", "b"],
        [null, null],
      ],
    ],
    ['a,b\n5" disk,"say ""hi"""\n', ["a", "b"], [['5" disk', 'say "hi"']]],
    ["a,b\n", ["a", "b"], []],
    ["Keys,,Values,\na,b,c,d\n1,2,3,4\n", ["a", "b", "c", "d"], [["1", "2", "3", "4"]]],
    ["a", ["a"], []],
    ['a\nx\n\n""\ny;z\n', ["a"], [["x"], [null], [""], ["y;z"]]],
    ["a\n1,5\n2,5\n", ["a"], [["1,5"], ["2,5"]]],
    [
      "id,tags\n1,a;b\n2,c;d\n",
      ["id", "tags"],
      [
        ["1", "a;b"],
        ["2", "c;d"],
      ],
    ],
    [",v\n0,x\n", ["", "v"], [["0", "x"]]],
    [
      "a,b,,\nx,y,z,w\nk,l,m,n\n",
      ["a", "b", "", ""],
      [
        ["x", "y", "z", "w"],
        ["k", "l", "m", "n"],
      ],
    ],
  ])("keeps every cell of %j", async (content, columns, rows) => {
    expect(await read(content)).toMatchObject({ columns, rows });
  });

  it.each([
    ['a,b\n"x\r\ny",1\n2\n', /MDA702.*:4: this row has 1 cell, but the header in line 1 has 2/],
    ["a,b\n1,2,3\n4,5,6\n", /MDA702.*:2: this row has 3 cells/],
    ["a,b\nx,y,z\nu,v,1\n", /MDA702.*:2: this row has 3 cells/],
    ['a,b\n1,2\n3,"4\n', /MDA702.*:3: a quote opens/],
    ['a,b\n1,"x\n2,"y"\n3,z\n', /MDA702.*:2: a quote opens/],
    ["", /MDA702.*is empty/],
    [Buffer.from("PK\x03\x04abc"), /MDA701.*Excel workbook/],
    [Buffer.concat([Buffer.from("\ufeffa\né\n"), Buffer.from([0xe9, 10])]), /MDA701.*mixes/],
    [Buffer.concat([Buffer.from(`a\n${"é\n".repeat(11)}`), Buffer.from([0xe9, 10])]), /MDA701.*mixes/],
    [Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "latin1"), /MDA701.*binary/],
  ])("refuses %j", async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  it("finds an accent far below the start", async () => {
    const { rows } = await read(Buffer.from(`a,b\n${"1,xxxxxxxxxxxxxxxxxxxxxxxxxxxxx\n".repeat(9000)}2,é\n`, "latin1"));
    expect([rows.length, rows.at(-1)]).toEqual([9001, ["2", "é"]]);
  });

  it("gives back what another program wrote", async () => {
    const cell = fc.option(fc.string({ unit: fc.constantFrom(...'a1 ,;\t"\n\ré'), maxLength: 4 }));
    const tables = fc.array(fc.tuple(cell, cell, cell), { maxLength: 5 });
    const property = fc.asyncProperty(tables, fc.constantFrom(",", ";", "\t"), async (rows, delimiter) => {
      const content = stringify([["x", "y", "z"], ...rows], { delimiter, quoted_match: /^$|[\r\n]/ });
      expect(await read(content)).toMatchObject({ columns: ["x", "y", "z"], rows });
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});
