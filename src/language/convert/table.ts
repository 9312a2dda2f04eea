import { CATALOGUE } from "../../base/diagnostics/catalogue.js";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { unique, uniqueBy } from "../../base/support/collections.js";
import { plainDecimal } from "../../base/support/decimal.js";
import { parseIsoTime } from "../../base/support/time.js";
import { splitTableName } from "../../sql/table-name.js";
import { type ReportType, SIDES, type SideName } from "../ir/reconciliation.js";
import { sampleCount } from "./sampling.js";
import type { LakebridgeTable } from "./schema.js";
import type { Setup } from "./setup.js";
import { bareColumn, spellColumn, spellColumns, spellGroup, spellName, spellText } from "./spelling.js";
import { leftOpenIn } from "./sql-brackets.js";
import type { LakebridgeFile, Path } from "./tables-file.js";

const TEMPORAL = /date|time/;
const LAKEBRIDGE_FETCH_SIZE = 100;

const keyOf = (column: string): string => bareColumn(column).toLowerCase();

/** One of Lakebridge's tables as a `reconcile` block. */
export class TableConversion {
  private readonly keys: readonly string[];

  constructor(
    private readonly table: LakebridgeTable,
    private readonly index: number,
    private readonly file: LakebridgeFile,
    private readonly setup: Setup,
  ) {
    this.keys = uniqueBy(table.join_columns ?? [], keyOf);
  }

  /** Throws an `MdaError` if the table cannot be converted. */
  text(name: string): string {
    const { table } = this;
    for (const { path, sql } of this.piecesOfSql()) {
      const fault = leftOpenIn(sql);
      if (fault) this.file.refuse(path, `the SQL has ${fault}`);
    }
    const samples = sampleCount(table.sampling_options, this.at("sampling_options"), this.file);
    const columns = (key: string, names: readonly string[] = []): string | undefined =>
      spellGroup(key, "[", uniqueBy(names, keyOf).map(spellColumn));
    const ofSides = (sql: { source?: string; target?: string } = {}): string[] =>
      (["source", "target"] as const).flatMap((side) =>
        sql[side] === undefined ? [] : [`${side}: ${spellText(sql[side])}`],
      );
    const transforms = (table.transformations ?? []).filter((each) => ofSides(each).length > 0);
    const properties = [
      `source: ${this.side("source")}`,
      `target: ${this.side("target")}`,
      `report: ${this.report()}`,
      columns("keys", this.keys),
      columns("select", table.select_columns),
      columns(
        "drop",
        this.withoutKeys("drop_columns", table.drop_columns, (column) => column),
      ),
      spellGroup(
        "map",
        "{",
        (table.column_mapping ?? []).map(
          (each) => `${spellColumn(each.source_name)}: ${spellColumn(each.target_name)}`,
        ),
      ),
      spellGroup(
        "transform",
        "{",
        transforms.map((each) => `${spellColumn(each.column_name)}: { ${ofSides(each).join(", ")} }`),
      ),
      spellGroup("filter", "{", ofSides(table.filters)),
      spellGroup("tolerance", "{", this.tolerances()),
      this.mismatches(),
      "trim: true",
      spellGroup("aggregates", "[", this.aggregates()),
      spellGroup("jdbc", "{", this.jdbc()),
      samples === undefined ? undefined : `samples: ${samples}`,
    ];
    return [`reconcile ${spellName(name)} {`, ...properties.flatMap((each) => (each ? [`  ${each}`] : [])), "}"].join(
      "\n",
    );
  }

  /** Moves an error in the converted text to the place in the JSON that it comes from. */
  located({ code, message, position, excerpt, fix }: Diagnostic): Diagnostic {
    const faulty = excerpt?.slice((position?.column ?? 1) - 1) ?? "";
    const piece = this.piecesOfSql().find(({ sql }) => faulty.startsWith(spellText(sql)));
    if (!piece || code !== CATALOGUE.unknownName.code)
      return this.file.error(piece?.path ?? this.at(), message, fix ?? undefined);
    const param = /`(.*)`/.exec(message)?.[1];
    return this.file.error(
      piece.path,
      `\`:${param}\` is read as a param, and a Lakebridge file has none`,
      "Write a path into a value without a space before its colon, as in `v:name`.",
    );
  }

  private piecesOfSql(): { path: Path; sql: string }[] {
    const { transformations = [], filters = {} } = this.table;
    const settings = [
      ...transformations.map((sides, index) => ({ path: this.at("transformations", index), sides })),
      { path: this.at("filters"), sides: filters },
    ];
    return settings.flatMap(({ path, sides }) =>
      SIDES.flatMap((side) => {
        const sql = sides[side];
        return sql === undefined ? [] : [{ path: [...path, side], sql }];
      }),
    );
  }

  private at(...path: Path): Path {
    return ["tables", this.index, ...path];
  }

  /** Leaves out the items that concern a key column, because keys are always compared exactly. */
  private withoutKeys<T>(setting: string, items: readonly T[] = [], columnOf: (item: T) => string): T[] {
    return items.filter((item, index) => {
      const isKey = this.keys.map(keyOf).includes(keyOf(columnOf(item)));
      if (isKey) this.file.warn(this.at(setting, index), "is left out, since it is one of the join_columns");
      return !isKey;
    });
  }

  private side(side: SideName): string {
    const { catalog, schema } = this.setup.places[side];
    const written = this.table[`${side}_name`];
    const parts = splitTableName(written) ?? this.file.refuse(this.at(`${side}_name`), "expected a table's name");
    if (catalog !== undefined && schema === undefined && parts.length === 1)
      this.file.refuse(this.at(`${side}_name`), `has a catalog but no schema. Set ${side}_schema`);
    const around = [catalog, schema].slice(0, 3 - parts.length);
    const connection = side === "source" && this.setup.connection;
    const name = spellText([...around.filter(Boolean), written].join("."));
    return `table(${name}${connection ? `, connection: ${spellText(connection.name)}` : ""})`;
  }

  private report(): ReportType {
    const { report } = this.setup;
    const hasRules = Boolean(this.table.aggregates?.length);
    if (report === "aggregates" && !hasRules) this.file.refuse(this.at(), "has no aggregates, which its report needs");
    if (report !== "data" || this.keys.length > 0) return report;
    this.file.warn(this.at(), "has no join_columns, so its report is `row`, not `data`");
    return "row";
  }

  /** One percent sign makes both bounds percentages. */
  private range(bounds: { lower_bound: string; upper_bound: string }, path: Path, unit = ""): string {
    const texts = [bounds.lower_bound, bounds.upper_bound];
    const isPercent = texts.some((text) => text.endsWith("%"));
    if (isPercent && unit) this.file.refuse(path, "the bounds of a date or time are seconds, not percentages");
    const [lower = "", upper = ""] = texts.map((text) => plainDecimal(text.replace(/\s*%$/, "")));
    if (Number(lower) > Number(upper))
      this.file.refuse(path, "the bounds are reversed: lower_bound lies above upper_bound");
    return [lower, upper].map((number) => number + (isPercent ? "%" : unit)).join("..");
  }

  private tolerances(): string[] {
    const ranges = (this.table.column_thresholds ?? []).map((threshold, index) => {
      const unit = TEMPORAL.test(threshold.type ?? "") ? "s" : "";
      return { name: threshold.column_name, range: this.range(threshold, this.at("column_thresholds", index), unit) };
    });
    const tolerances = this.withoutKeys("column_thresholds", ranges, ({ name }) => name).map(
      ({ name, range }) => `${spellColumn(name)}: ${range}`,
    );
    if (this.keys.length > 0 || tolerances.length === 0) return tolerances;
    this.file.warn(this.at("column_thresholds"), "is left out, since without join_columns no rows are paired");
    return [];
  }

  private mismatches(): string | undefined {
    const ranges = (this.table.table_thresholds ?? []).map((threshold, index) => {
      const path = this.at("table_thresholds", index);
      const isNegative = [threshold.lower_bound, threshold.upper_bound].some((text) => Number.parseFloat(text) < 0);
      return isNegative ? this.file.refuse(path, "the bounds cannot be negative") : this.range(threshold, path);
    });
    return ranges.length === 1 ? `mismatches: ${ranges[0]}` : spellGroup("mismatches", "[", ranges);
  }

  private aggregates(): string[] {
    const rules = (this.table.aggregates ?? []).flatMap(({ type, agg_columns, group_by_columns = [] }) =>
      agg_columns.map((column) => {
        const by = group_by_columns.length > 0 ? [`by: ${spellColumns(uniqueBy(group_by_columns, keyOf))}`] : [];
        return `${type}(${[...(column === "*" && type === "count" ? [] : [spellColumn(column)]), ...by].join(", ")})`;
      }),
    );
    return uniqueBy(rules, (rule) => rule.toLowerCase());
  }

  private jdbc(): string[] {
    const options = this.table.jdbc_reader_options;
    if (!options) return [];
    const { number_partitions: count, partition_column: column, lower_bound, upper_bound } = options;
    const path = this.at("jdbc_reader_options");
    if (!this.setup.connection) this.file.warn(path, "has no effect, since the source is not an outside database");
    // In JDBC, a fetch size of 0 asks for the default.
    const fetchSize = `fetch_size: ${options.fetch_size || LAKEBRIDGE_FETCH_SIZE}`;
    if (!count || column === undefined || lower_bound === undefined || upper_bound === undefined) {
      if (unique([count, column, lower_bound, upper_bound]).length > 1) {
        this.file.warn(
          path,
          "partitions need number_partitions, partition_column and both bounds, so one connection reads the table",
        );
      }
      return [fetchSize];
    }
    const bounds = [lower_bound, upper_bound].map((text) => {
      const order = /^-?\d+$/.test(text) ? BigInt(text) : parseIsoTime(text);
      if (order === undefined) return this.file.refuse(path, "expected bounds that are whole numbers, dates or times");
      return { order, text: /^-?\d{1,15}$/.test(text) ? String(Number(text)) : spellText(text) };
    });
    // The bounds only set where the partitions are cut, so swapping them changes no result.
    const [lower, upper] = bounds.toSorted((a, b) => Number(a.order - b.order));
    if (lower !== bounds[0]) this.file.warn(path, "the bounds are reversed, and have been swapped");
    return [
      `partitions: ${count}`,
      `column: ${spellColumn(column)}`,
      `lower: ${lower?.text}`,
      `upper: ${upper?.text}`,
      fetchSize,
    ];
  }
}
