import { isGzip } from "../../base/support/file-bytes.js";
import { plural } from "../../base/support/text.js";
import { listed } from "../listed.js";
import type { LogFormat, LogReader, LogSummary, ReadingSink } from "../log-format.js";
import type { ReadingOptions } from "../options.js";
import { otherFormatOf } from "../signatures.js";
import type { Channel, Findings } from "./channels.js";
import { ChunkBuffer } from "./chunk-buffer.js";
import { type CsvLog, logOf, openTable } from "./log.js";
import type { LogTable } from "./log-table.js";
import { RowReader } from "./rows.js";
import { splitTable } from "./split.js";

/** Logs in CSV, TSV and other delimited text. */
export const CSV_FORMAT: LogFormat = {
  endings: [".csv", ".tsv", ".csv.gz", ".tsv.gz", ".lvm", ".mpt", ".msl", ".vbo"],
  recognises: (firstBytes) => isGzip(firstBytes) || otherFormatOf(firstBytes) === undefined,
  ...byRulesOfCsv(openTable),
};

/** Reads and splits any table by the rules of CSV logs. */
export function byRulesOfCsv(
  open: (path: string, options: ReadingOptions) => Promise<LogTable>,
): Pick<LogFormat, "open" | "split"> {
  return {
    open: async (path, options) => new CsvReader(await logOf(await open(path, options))),
    async split(path, options, { columns, scratch, onProgress }) {
      const parts = await splitTable(await open(path, options), columns, scratch, onProgress);
      return parts.map(({ tags, table }) => ({ tags, open: async () => new CsvReader(await logOf(table())) }));
    },
  };
}

class CsvReader implements LogReader {
  private findings: Findings = { marks: new Map(), kinds: new Map() };

  constructor(private readonly log: CsvLog) {}

  async read(sink: ReadingSink, onProgress: (fraction: number) => void): Promise<LogSummary> {
    const { source, options } = this.log;
    const rows = new RowReader(this.log, this.findings, new ChunkBuffer(source.path, sink));
    await rows.read(onProgress);
    const statedMark = options.decimal && ({ point: ".", comma: "," } as const)[options.decimal];
    const corrected = rows.channels.corrected(source.delimiter, statedMark);
    if (!corrected) return summaryOf(this.log, rows);
    // Later rows have shown that a number such as 1,500 was misread, or that a column's text is no states.
    this.findings = corrected;
    await sink.clear();
    return this.read(sink, onProgress);
  }
}

/** A column of other text than states has a warning of its own, and one without a name or a cell is not worth a mention. */
const isChannel = ({ name, numbers }: Channel): boolean =>
  numbers.numbers > 0 || numbers.isStates || (numbers.texts === 0 && !/^Column \d+$/.test(name));

function summaryOf({ source, header, clock, timeColumns }: CsvLog, reader: RowReader): LogSummary {
  const { start, stop, channels, rows, headers } = reader;
  const layout = [
    `${plural(rows, "row")} in a ${reader.columns.isLong ? "long" : "wide"} layout`,
    source.description,
    channels.hasDecimalCommas && "decimal commas",
    header.titles.length > 0 && `header in line ${header.names.line}`,
    header.units && `units in line ${header.units.line}`,
    headers > 1 && `${headers} headers`,
  ];
  const notes = [layout.filter(Boolean).join(", "), `Time: \`${timeColumns.time.name}\`, ${clock.description}`];
  if (source.encoding.isAssumed)
    notes.push(`It is not UTF-8, so ${source.encoding.name} is assumed. If the names look wrong, use --encoding`);
  const kept = channels.all
    .filter(isChannel)
    .map(({ id, name, unit, numbers }) => ({ id, name, unit, states: numbers.states, column: numbers.columnCodes }));
  const withStates = kept.filter(({ column }) => column.codes.size > 0).map(({ name }) => name);
  if (withStates.length > 0) notes.push(`Text is stored as numbered states in ${listed(withStates)}`);
  const channelWarnings = channels.warnings();
  const { warnings, placement } = reader.times.findings();
  return {
    start,
    stop,
    channels: kept,
    hasNoFrames: true,
    placement,
    notes,
    warnings: [...clock.warnings, ...warnings, ...reader.warnings(), ...channelWarnings],
    advice: {
      ifClockStepsBack: reader.watch.advice,
      ifTimesRepeat:
        "If the log has a finer time column, name it with --time. If a column names each row's channel, use --channel-column.",
      ifNoSamples: channelWarnings[0]?.message,
    },
  };
}
