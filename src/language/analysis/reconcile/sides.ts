import { dirname, resolve } from "node:path";
import { fail } from "../../../base/diagnostics/diagnostic.js";
import { didYouMean } from "../../../base/support/text.js";
import { splitTableName } from "../../../sql/table-name.js";
import type { Origin, Side, SideName } from "../../ir/reconciliation.js";
import { type Expression, plainText } from "../../syntax/tree.js";
import type { Reader } from "./reader.js";
import { readUserSql } from "./user-sql.js";

const FORMS = 'Write `table("schema.name")`, `query("select …")` or `file("name.csv")`.';
const LAST_HEADER_LINE = 1000;

export function readSide(reader: Reader, name: SideName, written: Expression, filter: Expression | undefined): Side {
  const { span } = written;
  if (written.kind !== "call" || written.receiver) return fail("wrongType", `The ${name} is not a side.`, span, FORMS);
  const form = plainText(written.name) ?? "";
  const known = form === "file" ? ["format", "decimal", "delimiter", "header"] : ["connection"];
  const [subject, ...others] = written.args.filter((arg) => !arg.name);
  if (!["table", "query", "file"].includes(form)) {
    fail(
      "unknownName",
      `Unknown kind of side \`${form}\`.`,
      span,
      didYouMean(form, ["table", "query", "file"]) ?? FORMS,
    );
  }
  if (!subject || others.length > 0) return fail("wrongArguments", `\`${form}\` takes one text.`, span, FORMS);
  const named = written.args.flatMap(({ name: key, value }) => (key ? [{ key, value }] : []));
  const options = reader.context.properties(reader.scope, named, known);

  const origin = (): Origin => {
    if (form === "query") return { kind: "query", sql: readUserSql(reader, subject.value, "The query") };
    const text = reader.text(subject.value, `What \`${form}\` takes`);
    if (form === "table") {
      const fix = "A name has up to three parts, between dots. Put a part that holds a dot in backquotes.";
      const parts = splitTableName(text);
      return {
        kind: "table",
        name: parts ?? fail("invalidValue", "This is no table's name.", subject.value.span, fix),
      };
    }
    const byName = /\.(csv|tsv|txt)$/i.test(text) ? "csv" : "parquet";
    const format = options.expression("format") ? options.word("format", ["csv", "parquet"]) : byName;
    const isAddress = /^[a-z][\w+]+:\//i.test(text);
    const path = isAddress ? text : resolve(dirname(span.source.path), text);
    const decimalMark = options.expression("decimal") && options.word("decimal", [".", ","]);
    const delimiter = options.text("delimiter");
    if (delimiter !== undefined && !/^[^"\r\n]$/.test(delimiter))
      fail("invalidValue", "A delimiter is one character, and no quote or line break.", options.spanOf("delimiter"));
    const headerLine = reader.wholeNumber(
      options.expression("header"),
      "The line of the `header`",
      1,
      LAST_HEADER_LINE,
    );
    return { kind: "file", path, written: text, format, decimalMark, delimiter, headerLine };
  };
  return {
    origin: origin(),
    connection: options.text("connection"),
    filter: filter && readUserSql(reader, filter, `The filter of the ${name}`),
    span,
  };
}
