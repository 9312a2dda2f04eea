import type { Settings } from "../../base/config/settings.js";
import type { Report } from "../../language/ir/report.js";
import type { Mode } from "../plan/plan.js";
import type { Layout } from "../storage/layout.js";
import type { Schedule } from "./optimizer/schedule.js";
import type { Silver } from "./silver/tables.js";

/** What every part of the lowering reads. */
export interface Lowering {
  readonly report: Report;
  readonly schedule: Schedule;
  readonly settings: Settings;
  readonly silver: Silver;
  readonly layout: Layout;
  readonly mode: Mode;
  /** The fact tables that gold lacks, since an earlier release made it. Only a dry run does not create them. */
  readonly absentTables?: readonly string[];
}
