import { fail } from "../../base/diagnostics/diagnostic.js";
import type { LogFormat } from "../log-format.js";
import { ASC, isAsc } from "./traces/asc.js";
import { BLF, isBlf } from "./traces/blf.js";
import { CANDUMP, isCandump } from "./traces/candump.js";
import { firstLinesOf } from "./traces/text-trace.js";
import { traceReader } from "./traces/trace.js";

/** A text that has such a line is refused by name, since the rules of CSV logs would blame something else. */
const refused = (line: RegExp, description: string, fix: string): LogFormat => ({
  endings: [],
  mayBeGzipped: true,
  recognises: (firstBytes) => firstLinesOf(firstBytes).some((each) => line.test(each)),
  open: async (path) => fail("notALog", `${path} is ${description}.`, undefined, fix),
});

/** Traces of CAN frames. */
export const TRACE_FORMATS: readonly LogFormat[] = [
  { endings: [".blf"], recognises: isBlf, open: async (path, options) => traceReader(path, options, BLF) },
  {
    endings: [".asc", ".asc.gz"],
    mayBeGzipped: true,
    recognises: isAsc,
    open: async (path, options) => traceReader(path, options, ASC),
  },
  {
    endings: [".log", ".log.gz"],
    mayBeGzipped: true,
    recognises: isCandump,
    open: async (path, options) => traceReader(path, options, CANDUMP),
  },
  refused(/^(NS_\s*:|BO_ \d+ \w+\s*: \d+ \w+)$/, "a DBC file, and no log", "Give it with --dbc, beside a CAN trace."),
  refused(/^;\$FILEVERSION=\d/, "a PEAK TRC trace, which mda does not read", "Convert it to ASC or BLF."),
];
