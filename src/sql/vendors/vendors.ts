import { DATABRICKS } from "./databricks.js";
import { ORACLE } from "./oracle.js";
import { POSTGRES } from "./postgres.js";
import { SNOWFLAKE } from "./snowflake.js";
import { SQL_SERVER } from "./sql-server.js";

/** The outside databases, by the `dialect` of a connection in the config. */
export const VENDORS = {
  oracle: ORACLE,
  snowflake: SNOWFLAKE,
  tsql: SQL_SERVER,
  postgres: POSTGRES,
  databricks: DATABRICKS,
} as const;
