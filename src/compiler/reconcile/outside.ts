import { expandEnvironment } from "../../base/config/environment.js";
import type { Settings } from "../../base/config/settings.js";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { didYouMean } from "../../base/support/text.js";
import type { JdbcOptions, Side } from "../../language/ir/reconciliation.js";
import * as S from "../../sql/build.js";
import type { Dialect } from "../../sql/dialects.js";
import type { Confidential, Relation, Setting, Statement } from "../../sql/tree.js";
import { printUserSql } from "../../sql/user-sql.js";
import { pathOf, type StoredName, storedName, type Vendor } from "../../sql/vendors/vendor.js";
import { VENDORS } from "../../sql/vendors/vendors.js";

type Connection = Settings["connections"][string];

/** The column that is added to an outside query, by which Spark splits the query into partitions. */
export const PARTITION_COLUMN = "mda_part";
/**
 * Without a fetch size, PostgreSQL's driver holds a whole partition in memory, and Oracle's fetches only 10 rows at a
 * time.
 */
const DEFAULT_FETCH_SIZE = 10_000;

export interface Opened {
  readonly relation: Relation;
  /** The statements that must run before the relation can be read. */
  readonly setup: readonly Statement[];
}

/** The vendor of a side's connection. Gives undefined if the engine reads the side itself. */
export function vendorOf({ connection: name }: Side, { connections }: Settings): Vendor | undefined {
  const connection = name !== undefined && Object.hasOwn(connections, name) ? connections[name] : undefined;
  const isOwn = connection?.dialect === "databricks" && !connection.jdbc && !connection.uc_connection;
  return connection && !isOwn ? VENDORS[connection.dialect] : undefined;
}

/** A side that an outside database holds. */
export class Outside {
  readonly name: StoredName | undefined;

  private constructor(
    private readonly side: Side,
    readonly vendor: Vendor,
    private readonly connection: Connection,
    private readonly dialect: Dialect,
    private readonly mayReadEnvironment: boolean,
  ) {
    this.name = side.origin.kind === "table" ? storedName(vendor, side.origin.name) : undefined;
  }

  static of(side: Side, settings: Settings, dialect: Dialect, mayReadEnvironment: boolean): Outside | undefined {
    if (side.connection === undefined) return undefined;
    const refuse = (message: string, fix?: string): never => fail("invalidConnection", message, side.span, fix);
    const known = Object.keys(settings.connections);
    const connection = known.includes(side.connection) ? settings.connections[side.connection] : undefined;
    if (!connection) {
      const fix = didYouMean(side.connection, known) ?? "Add it under `connections` in mda.config.json.";
      return refuse(`The config has no connection \`${side.connection}\`.`, fix);
    }
    const vendor = vendorOf(side, settings);
    if (!vendor) return undefined;
    if (!dialect.readsJdbc) {
      const fix = "Run it on Spark (--remote), or export the table and use file(…).";
      refuse(`${dialect.title} cannot read the outside database \`${side.connection}\`.`, fix);
    }
    if (!connection.jdbc && !(connection.uc_connection && dialect.hasUnityCatalog)) {
      const fix = connection.uc_connection && "Only Databricks can use a uc_connection.";
      refuse(`The connection \`${side.connection}\` needs \`jdbc\`, with url, user and password.`, fix);
    }
    return new Outside(side, vendor, connection, dialect, mayReadEnvironment);
  }

  get usesJdbc(): boolean {
    return !(this.connection.uc_connection && this.dialect.hasUnityCatalog);
  }

  /** Makes a relation that runs `query` in the outside database. Over JDBC, that is a view with the name `view`. */
  open(query: string, view: string, options?: JdbcOptions): Opened {
    const { uc_connection, jdbc, database } = this.connection;
    const { vendor } = this;
    const partitioning = this.usesJdbc || vendor.partitionsRemoteQueries ? options?.partitioning : undefined;
    const reading = settingsOf({
      ...(partitioning ? { dbtable: `(${query}) q` } : { query }),
      partitionColumn: partitioning && PARTITION_COLUMN,
      lowerBound: partitioning?.lower,
      upperBound: partitioning?.upper,
      numPartitions: partitioning?.count,
      fetchsize:
        options && (this.usesJdbc || vendor.partitionsRemoteQueries) && (options.fetchSize ?? DEFAULT_FETCH_SIZE),
    });
    if (!this.usesJdbc || !jdbc) {
      const databaseSettings = settingsOf({ [vendor.databaseSetting]: database ?? this.name?.catalog });
      return {
        relation: { kind: "remoteQuery", connection: uc_connection ?? "", settings: [...databaseSettings, ...reading] },
        setup: [],
      };
    }
    const { url, user, password, driver } = jdbc;
    const of: Setting[] = [
      ...Object.entries({ url, user, password }).map(([name, text]) => ({ name, value: this.confidential(text) })),
      // Spark 4.1 cannot partition by a timestamp without a zone, so `customSchema` gives that column one.
      ...settingsOf({
        driver,
        preferTimestampNTZ: "true",
        customSchema: partitioning?.isTime && `${PARTITION_COLUMN} TIMESTAMP`,
      }),
      ...(vendor.driver && (driver ?? vendor.driver.prefix).startsWith(vendor.driver.prefix)
        ? vendor.driver.settings
        : []),
      ...reading,
    ];
    return { relation: S.table(view), setup: [{ kind: "createView", view: S.table(view), of }] };
  }

  private confidential(written: string): Confidential {
    const refuse = (message: string): never =>
      fail("invalidConnection", `The connection \`${this.side.connection}\`: ${message}.`, this.side.span);
    return {
      written: () => written,
      expanded: this.mayReadEnvironment ? (): string => expandEnvironment(written, refuse) : undefined,
    };
  }
}

function settingsOf(given: Record<string, string | number | false | undefined>): Setting[] {
  return Object.entries(given).flatMap(([name, value]) => (value ? [{ name, value: String(value) }] : []));
}

/** A query of a side in its database's dialect. */
export function outsideQuery(
  { origin, filter }: Side,
  vendor: Vendor,
  values: readonly string[],
  { filtered = true } = {},
): string {
  const from = (): string => {
    if (origin.kind !== "table") return origin.kind === "query" ? `(${printUserSql(origin.sql, vendor)}) q` : "";
    const { catalog, schema, table } = storedName(vendor, origin.name);
    return pathOf(vendor, vendor.namesCatalogs ? catalog : undefined, schema, table);
  };
  const where = filter && filtered ? ` WHERE (${printUserSql(filter, vendor)})` : "";
  return `SELECT ${values.join(", ")} FROM ${from()}${where}`;
}
