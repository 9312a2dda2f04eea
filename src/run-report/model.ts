import type { z } from "zod";
import type { runReportSchema } from "./schema.js";

type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

/** The record of one run. It holds no credentials, rows or environment. What was not measured is null, never 0. */
export type RunReport = Frozen<z.infer<typeof runReportSchema>>;
export type RunStatus = RunReport["status"];
/** One signal, event, aggregation, check or reconciliation. Its times are those of its plan units. */
export type StepReport = RunReport["steps"][number];
export type StepStatus = StepReport["status"];
/** One plan unit: statements that the engine ran together. */
export type UnitReport = RunReport["units"][number];
export type Timing = Pick<UnitReport, "started_at" | "ended_at" | "duration_seconds">;
export type Validation = RunReport["validations"][number];
export type CheckValidation = Validation & { readonly kind: "check" };
export type VerdictCounts = NonNullable<CheckValidation["instances"]>;
/** One of a check's worst instances or containers. */
export type Failure = NonNullable<CheckValidation["worst"]>[number];
export type Artifact = RunReport["artifacts"][number];
export type Recommendation = RunReport["recommendations"][number];
