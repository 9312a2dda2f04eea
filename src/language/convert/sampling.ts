import * as z from "zod";
import { MOST_SAMPLES } from "../analysis/reconcile/reconciliation.js";
import type { LakebridgeFile, Path } from "./tables-file.js";

const options = z.record(z.string(), z.unknown());
const size = z.strictObject({
  type: z
    .string()
    .regex(/^\s*count\s*$/i)
    .nullish(),
  value: z.union([z.number(), z.string().transform(Number)]).pipe(z.int().positive()),
});

/**
 * The number of samples that a table's `sampling_options` ask for. They change no verdict, so bad ones only get a
 * warning.
 */
export function sampleCount(written: unknown, path: Path, file: LakebridgeFile): number | undefined {
  if (written === undefined) return undefined;
  const parsed = options.safeParse(written);
  if (!parsed.success) {
    file.warn(path, "is left out, since it is not an object");
    return undefined;
  }
  const { specifications, ...others } = parsed.data;
  const unused = Object.keys(others).filter((key) => others[key] !== null);
  if (unused.length > 0)
    file.warn(path, `mda leaves out ${unused.join(", ")}, since it always samples the first rows by key`);
  if (specifications === undefined || specifications === null) return undefined;

  const count = size.safeParse(specifications).data?.value;
  const sizePath = [...path, "specifications"];
  if (count === undefined) file.warn(sizePath, "is left out, since it is not a count above 0");
  else if (count > MOST_SAMPLES) file.warn(sizePath, `is lowered to ${MOST_SAMPLES}, the most that mda stores`);
  return count && Math.min(count, MOST_SAMPLES);
}
