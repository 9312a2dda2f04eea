import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Row } from "../delimited/records.js";
import { MICROS } from "../microseconds.js";
import { shellWord } from "../shell-word.js";
import { microsIn } from "./clock-check.js";
import type { CsvLog } from "./log.js";
import { isKeyName } from "./names.js";

/** A clock that is changed for daylight saving time moves by an hour, to within this much. */
const LEEWAY = 2 * MICROS.second;

/** Watches the steps from row to row, to name the cause when the clock jumps. */
export class ClockWatch {
  private cause = "";
  private first: readonly string[] | undefined;
  private previous: readonly string[] = [];
  private time = Number.NaN;

  constructor(private readonly log: CsvLog) {}

  see(row: Row, time: number): void {
    const step = time - this.time;
    if (step < 0 || step > MICROS.hour - LEEWAY) this.examine(row, step);
    this.first ??= row.cells;
    this.previous = row.cells;
    this.time = time;
  }

  /** What to do if the clock has stepped back too far. */
  get advice(): string {
    return `${this.cause}If \`${this.log.timeColumns.time.name}\` is not the time, name another column with --time.`;
  }

  private examine({ line, cells }: Row, step: number): void {
    const { source, header, timeColumns, clock, options } = this.log;
    const zoneFix = "Give the zone with --time-zone, such as Europe/Berlin";
    for (const counter of clock.isZoneAssumed && !options.sort ? timeColumns.counters : []) {
      const [before = Number.NaN, now = Number.NaN] = [this.previous, cells].map((each) =>
        microsIn(counter, each[counter.index] ?? ""),
      );
      if (!(now >= before && Math.abs(Math.abs(step - (now - before)) - MICROS.hour) <= LEEWAY)) continue;
      const name = header.names.cells[counter.index]?.trim() || counter.name;
      const message =
        `${source.path}:${line}: \`${timeColumns.time.name}\` is set ${step < now - before ? "back" : "forward"} by an hour here, ` +
        `as at a clock change for daylight saving time, while \`${name}\` runs on.`;
      fail(
        "clockStepsBack",
        message,
        undefined,
        `${zoneFix}, or take the other column with --time ${shellWord(name)}.`,
      );
    }
    if (this.cause !== "" || step >= 0) return;
    const isKey = (name: string, index: number): boolean =>
      isKeyName(name) && this.previous[index] === this.first?.[index] && cells[index] !== this.previous[index];
    const keys = header.labels.map(({ name }) => name).filter(isKey);
    if (keys.length > 0)
      this.cause = `To make a recording of each \`${keys.join("` and `")}\`, use --split-by ${shellWord(keys.join(","))}. `;
    else if (clock.isZoneAssumed && -step <= MICROS.hour && -step > MICROS.hour / 4)
      this.cause = `The clock may have been changed for daylight saving time. ${zoneFix}. `;
  }
}
