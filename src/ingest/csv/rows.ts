import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { at } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import { channelChoice } from "../channel-choice.js";
import { isMissing } from "../delimited/numbers.js";
import { filledWidth, isBlank, isFilled, type Row } from "../delimited/records.js";
import { Channels, type Findings } from "./channels.js";
import type { ChunkBuffer } from "./chunk-buffer.js";
import type { TimeReader } from "./clock.js";
import { ClockWatch } from "./clock-watch.js";
import { type Columns, columnsOf, type Group } from "./columns.js";
import { isNumberOrTime, isUnitRow, labelsOf, placeOfHeader } from "./header.js";
import type { CsvLog } from "./log.js";
import type { Label } from "./units.js";

const SPLIT = "Split the file at this line.";

/** A line of control characters: zeros left by a loss of power, or the end-of-file mark of DOS. */
const isPadding = ({ cells }: Row): boolean => cells.length === 1 && /^\p{Cc}+$/u.test(cells[0] ?? "");

/** One pass over a log's rows, which turns them into readings. */
export class RowReader {
  readonly channels: Channels;
  columns: Columns;
  rows = 0;
  headers = 1;
  start = Number.POSITIVE_INFINITY;
  stop = Number.NEGATIVE_INFINITY;
  readonly times: TimeReader;
  readonly watch: ClockWatch;
  /** The times of the current row, by group. NaN stands for none. */
  private readonly rowTimes: number[] = [];
  private labels: readonly Label[];
  /** Rows may have as many cells as their header, or as the first of them. */
  private width: number | undefined;
  /** A repeated header, while its row of units may still follow. */
  private newHeader: { names: Row; units?: Row } | undefined;
  /** A row with too few cells. It is no error if it is the last, since a logger may lose power in the middle of a line. */
  private cutRow: { line: number; problem: string } | undefined;
  private readonly skipped = { count: 0, first: "" };

  constructor(
    private readonly log: CsvLog,
    findings: Findings,
    private readonly chunks: ChunkBuffer,
  ) {
    const { source, header, clock, options } = log;
    this.channels = new Channels(
      source.path,
      findings,
      channelChoice(options.channels),
      channelChoice(options.states ?? []),
    );
    this.times = clock.reader(this.channels.times);
    this.watch = new ClockWatch(log);
    this.labels = header.labels;
    this.columns = columnsOf(placeOfHeader(source.path, header.names), header.labels, log, this.channels);
    // AiM numbers its sensors in a row below the units.
    const isSensorRow = (cells: readonly string[]): boolean =>
      header.units !== undefined &&
      !isFilled(cells[log.timeColumns.time.index]) &&
      cells.every((cell) => /^\d?\d?$/.test(cell));
    for (const { line, cells } of header.others)
      if (cells.some(isNumberOrTime) && !isSensorRow(cells)) this.skip(line, "it stands above the readings");
  }

  async read(onProgress: (fraction: number) => void): Promise<void> {
    const onCut = (line: number): void => this.skip(line, "the file ends within it");
    for await (const records of this.log.source.rowsFrom(at(this.log.header.rows, 0).line, { onProgress, onCut })) {
      for (const record of records) this.take(record);
    }
    if (this.cutRow) onCut(this.cutRow.line);
    this.chunks.flush();
  }

  warnings(): Diagnostic[] {
    const { count, first } = this.skipped;
    const message = `${this.log.source.path}: left out ${plural(count, "row")}${count > 1 ? ", the first in" : ":"} ${first}.`;
    return count > 0 ? [diagnostic("skippedRows", message)] : [];
  }

  private take(record: Row): void {
    if (isBlank(record) || isPadding(record)) return;
    if (this.cutRow) this.reject(this.cutRow.line, this.cutRow.problem);
    this.cutRow = undefined;
    if (this.newHeader && this.finishHeader(record, this.newHeader)) return;
    if (!this.fits(record)) {
      this.takeOther(record, undefined);
      return;
    }
    const { groups } = this.columns;
    const untimed = this.readTimes(record);
    if (untimed) {
      this.takeOther(record, untimed.time);
      return;
    }
    this.width ??= record.cells.length;
    this.rows++;
    for (let position = 0; position < groups.length; position++) {
      const time = this.rowTimes[position] as number;
      if (Number.isNaN(time)) continue;
      if (position === 0 && this.labels === this.log.header.labels) this.watch.see(record, time);
      this.takeValues(record, groups[position] as Group, time);
    }
  }

  /** Returns the first group that needs a time and has none. */
  private readTimes({ cells, line }: Row): Group | undefined {
    const { groups, date } = this.columns;
    const dateText = date === undefined ? undefined : cells[date]?.trim();
    let position = 0;
    for (const group of groups) {
      const text = cells[group.time]?.trim() ?? "";
      const time = this.times.read(text, dateText, line);
      if (
        time === undefined &&
        (text !== "" || group.values.some(({ index }) => !isMissing(cells[index]?.trim() ?? "")))
      )
        return group;
      this.rowTimes[position++] = time ?? Number.NaN;
    }
    return undefined;
  }

  private takeValues({ cells, line }: Row, { values }: Group, time: number): void {
    if (time < this.start) this.start = time;
    if (time > this.stop) this.stop = time;
    for (const { index, channelIn } of values) {
      const channel = channelIn(cells);
      const value = channel?.numbers.readValue(cells[index] ?? "", line);
      if (channel && value !== undefined) this.chunks.add(channel, time, value, line);
      else if (!channel && isFilled(cells[index])) this.reject(line, "its value is of no named channel");
    }
  }

  private fits(record: Row): boolean {
    const { length } = record.cells;
    if (record.cells[length - 1]?.endsWith("\0")) return false;
    if (length === this.labels.length) return true;
    if (length > this.labels.length)
      return filledWidth(record) <= this.labels.length && length === (this.width ?? length);
    // LabVIEW names a last column for comments, and most rows lack it.
    return this.labels.slice(length).every(({ name }) => /^(comments?|notes?|)$/i.test(name));
  }

  /** Handles a row that holds no readings. `timeIndex` is the column whose time could not be read, if that is why. */
  private takeOther(record: Row, timeIndex: number | undefined): void {
    const { cells, line } = record;
    if (this.isHeader(record)) {
      this.newHeader = { names: record };
      return;
    }
    const isTitle = this.log.header.titles.some((title) => title.cells[0] === cells[0] && isFilled(cells[0]));
    if (isTitle || /^\s*(#(?!#)|\/\/)/.test(cells[0] ?? "") || !cells.some((cell) => /^\s*[-+]?[.,]?\d/.test(cell))) {
      this.skip(line, `\`${cells.filter(isFilled).join(" ").slice(0, 40)}\` holds no reading`);
    } else if (timeIndex !== undefined) {
      const text = cells[timeIndex]?.trim();
      this.reject(line, text ? `\`${text}\` is not a time like those before it` : "it has values but no time");
    } else {
      const problem = `it has ${plural(cells.length, "cell")}, but the header has ${this.labels.length}`;
      if (cells.length < this.labels.length || cells.at(-1)?.endsWith("\0")) this.cutRow = { line, problem };
      else this.reject(line, problem);
    }
  }

  private isHeader({ cells }: Row): boolean {
    const known = labelsOf(cells, undefined).filter(({ name }) => this.spellingOf(name) !== undefined);
    const namesTime = known.some(({ name }) => this.spellingOf(name) === this.log.timeColumns.time.name);
    return (namesTime || known.length > cells.length / 3) && cells.length > 1 && !cells.some(isNumberOrTime);
  }

  /** How the first header spells this name, if it has it. */
  private spellingOf(name: string): string | undefined {
    const names = this.log.header.labels.map((label) => label.name).filter(isFilled);
    return names.includes(name) ? name : names.find((each) => each.toLowerCase() === name.toLowerCase());
  }

  /** Whether `record` still belongs to the repeated header. */
  private finishHeader(record: Row, header: { names: Row; units?: Row }): boolean {
    const first = this.log.header;
    const repeats = (other: Row | undefined): boolean => other?.cells.join() === record.cells.join();
    if (first.others.some(repeats)) return true;
    if (
      !header.units &&
      first.units &&
      (repeats(first.units) || (isUnitRow(record) && !record.cells.some(isNumberOrTime)))
    ) {
      header.units = record;
      return true;
    }
    this.newHeader = undefined;
    this.headers++;
    const location = placeOfHeader(this.log.source.path, header.names);
    const asBefore = ({ name, unit }: Label): Label => {
      const label = { name: this.spellingOf(name) ?? name, unit };
      const units = this.channels.all.filter(({ ownName }) => ownName === label.name).map(({ unit }) => unit);
      const before = label.name === this.log.timeColumns.time.name ? [this.log.timeColumns.time.unit] : units;
      if (before.length === 0 || before.includes(label.unit)) return label;
      if (label.unit === null) return { ...label, unit: at(before, 0) };
      const message = `${location}: \`${label.name}\` is in ${label.unit} from here on, but was in ${before[0] ?? "no stated unit"}.`;
      return fail("notALog", message, undefined, SPLIT);
    };
    const isAsFirst =
      header.names.cells.join() === first.names.cells.join() &&
      header.units?.cells.join() === first.units?.cells.join();
    this.labels = isAsFirst ? first.labels : labelsOf(header.names.cells, header.units).map(asBefore);
    this.columns = columnsOf(location, this.labels, this.log, this.channels);
    if (this.columns.groups.length === 0)
      fail(
        "notALog",
        `${location}: this header has no column \`${this.log.timeColumns.time.name}\`.`,
        undefined,
        SPLIT,
      );
    this.width = undefined;
    return false;
  }

  private reject(line: number, problem: string): void {
    if (!this.log.options.skipBadRows) {
      const fix = "Mend the row, or leave such rows out with --skip-bad-rows.";
      fail("malformedRow", `${this.log.source.path}:${line}: this row cannot be read: ${problem}.`, undefined, fix);
    }
    this.skip(line, problem);
  }

  private skip(line: number, reason: string): void {
    if (this.skipped.count++ === 0) this.skipped.first = `line ${line}, as ${reason}`;
  }
}
