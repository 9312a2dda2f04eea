import { DuckDBInstance } from "@duckdb/node-api";
import { DuckDbEngine } from "../../../src/engines/duckdb.js";
import { DIALECTS } from "../../../src/sql/dialects.js";
import { sparkBackend } from "../../engines/databricks/warehouse.js";

// What the Jobs server runs its tasks in.

/** Spark itself binds the markers. */
export const sparkSessions = (remote) => async () => {
  const session = sparkBackend(remote)();
  // Delta's parser binds no marker in Spark 4.1's new way. The old one is also that of a warehouse.
  await session.run("SET spark.sql.legacy.parameterSubstitution.constantsOnly = true");
  const quoted = (text) => `'${text.replace(/['\\]/g, "\\$&")}'`;
  return {
    run(sql, parameters, signal) {
      const used = Object.entries(parameters).filter(([name]) => sql.includes(`(:${name} `));
      const values = used.map(([name, value]) => `${quoted(value)} AS ${name}`);
      return session.run(used.length > 0 ? `EXECUTE IMMEDIATE ${quoted(sql)} USING ${values}` : sql, signal);
    },
    close: () => session.close(),
  };
};

export const idleSessions = () => ({ run() {}, close() {} });

/** A warehouse in memory, for the logic of a job's SQL, which is the same in every dialect. It needs the lease. */
export async function duckDbWarehouse() {
  const instance = await DuckDBInstance.create(":memory:", { threads: "1" });
  const dialect = { ...DIALECTS.duckdb, locksDatabase: false };
  const connect = async () =>
    Object.assign(new DuckDbEngine("the warehouse", { closeSync() {} }, await instance.connect()), { dialect });
  const open = async () => {
    const connection = await instance.connect();
    return {
      run(sql, parameters) {
        const used = Object.entries(parameters).filter(([name]) => sql.includes(`$${name}`));
        return connection.run(sql, used.length > 0 ? Object.fromEntries(used) : undefined);
      },
      close: () => connection.closeSync(),
    };
  };
  return { dialect, connect, open, close: () => instance.closeSync() };
}
