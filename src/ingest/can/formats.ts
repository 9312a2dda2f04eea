import type { LogFormat } from "../log-format.js";
import { ASC, isAsc } from "./traces/asc.js";
import { BLF, isBlf } from "./traces/blf.js";
import { CANDUMP, isCandump } from "./traces/candump.js";
import { traceReader } from "./traces/trace.js";

/** Traces of CAN frames. */
export const TRACE_FORMATS: readonly LogFormat[] = [
  { endings: [".blf"], recognises: isBlf, open: async (path, options) => traceReader(path, options, BLF) },
  { endings: [".asc"], recognises: isAsc, open: async (path, options) => traceReader(path, options, ASC) },
  { endings: [".log"], recognises: isCandump, open: async (path, options) => traceReader(path, options, CANDUMP) },
];
