import { statSync } from "node:fs";
import { plural } from "../../base/support/text.js";
import { DELIMITERS } from "../delimited/file.js";
import type { LogFormat, LogReader, LogSummary, ReadingSink } from "../log-format.js";
import { otherFormatOf } from "../signatures.js";
import type { Channel, DecimalMarks } from "./channels.js";
import { ChunkBuffer } from "./chunk-buffer.js";
import { type CsvLog, openCsvLog } from "./log.js";
import { RowReader } from "./rows.js";

/** Logs in CSV, TSV and other delimited text. */
export const CSV_FORMAT: LogFormat = {
  endings: [".csv", ".tsv"],
  recognises: (firstBytes) => otherFormatOf(firstBytes) === undefined,
  open: async (path, options) => new CsvReader(await openCsvLog(path, options)),
};

class CsvReader implements LogReader {
  private marks: DecimalMarks = new Map();

  constructor(private readonly log: CsvLog) {}

  async read(sink: ReadingSink, onProgress: (fraction: number) => void): Promise<LogSummary> {
    const { file, options } = this.log;
    const { size } = statSync(file.path);
    const rows = new RowReader(this.log, this.marks, new ChunkBuffer(file.path, sink));
    await rows.read((bytes) => onProgress(Math.min(1, bytes / size)));
    const statedMark = options.decimal && ({ point: ".", comma: "," } as const)[options.decimal];
    const corrected = rows.channels.correctedMarks(file.delimiter, statedMark);
    if (!corrected) return summaryOf(this.log, rows);
    // Later rows have shown that a number such as 1,500 was misread.
    this.marks = corrected;
    await sink.clear();
    return this.read(sink, onProgress);
  }
}

/** A column of only text has a warning of its own, and one without a name or a cell is not worth a mention. */
const isChannel = ({ name, numbers }: Channel): boolean =>
  numbers.numbers > 0 || (numbers.texts === 0 && !/^Column \d+$/.test(name));

function summaryOf({ file, header, clock, timeColumns }: CsvLog, reader: RowReader): LogSummary {
  const { start, stop, channels, rows, headers } = reader;
  const [delimiter = file.delimiter] = Object.entries(DELIMITERS).find(([, each]) => each === file.delimiter) ?? [];
  const layout = [
    `${plural(rows, "row")} in a ${reader.columns.isLong ? "long" : "wide"} layout`,
    file.encoding.name,
    `${delimiter}-separated`,
    channels.hasDecimalCommas && "decimal commas",
    header.titles.length > 0 && `header in line ${header.names.line}`,
    header.units && `units in line ${header.units.line}`,
    headers > 1 && `${headers} headers`,
  ];
  const timeName = timeColumns.time.name;
  const notes = [layout.filter(Boolean).join(", "), `Time: \`${timeName}\`, ${clock.description}`];
  if (file.encoding.isAssumed)
    notes.push(`It is not UTF-8, so ${file.encoding.name} is assumed. If the names look wrong, use --encoding`);
  const channelWarnings = channels.warnings();
  return {
    start,
    stop,
    channels: channels.all.filter(isChannel),
    hasNoFrames: true,
    notes,
    warnings: [...clock.warnings, ...reader.warnings(), ...channelWarnings],
    advice: {
      ifClockStepsBack: `If \`${timeName}\` is not the time, name another column with --time.`,
      ifTimesRepeat:
        "If the log has a finer time column, name it with --time. If a column names each row's channel, use --channel-column.",
      ifNoSamples: channelWarnings[0]?.message,
    },
  };
}
