import { fail } from "../../base/diagnostics/diagnostic.js";
import { didYouMean } from "../../base/support/text.js";
import { parseStamp } from "../delimited/dates.js";
import { isNumber } from "../delimited/numbers.js";
import { isFilled } from "../delimited/records.js";
import { stampReader } from "../delimited/stamp-reader.js";
import { type Header, hasName, placeOfHeader } from "./header.js";
import { isDateName, isElapsedName, isTimeName, timeUnitOf } from "./names.js";
import { unixTimeIn } from "./numeric-time.js";
import { stepTitles } from "./title-step.js";
import type { Label } from "./units.js";

/** A column that could be the time. A `clock` is a time of day, and a `moment` is a date with a time. */
export interface TimeCandidate extends Label {
  readonly index: number;
  readonly kind: "number" | "date" | "clock" | "moment";
  /** Its first cells that are of this kind. */
  readonly cells: readonly string[];
}

export interface TimeColumns {
  readonly time: TimeCandidate;
  /** A column with the dates of `time`, or with coarser times than its relative ones. */
  readonly date: TimeCandidate | undefined;
  /** Beside a `time` that counts, a column with times of day, and one with times since 1970. */
  readonly timeOfDay: TimeCandidate | undefined;
  readonly unixTime: TimeCandidate | undefined;
  /** The other columns of numbers that have a unit of time. */
  readonly counters: readonly TimeCandidate[];
  /** A column whose dates state their offset from UTC, while those of `time` do not. */
  readonly zoned: TimeCandidate | undefined;
  /** The other columns that are called like a time. */
  readonly others: readonly TimeCandidate[];
}

const ROWS_COMPARED = 300;

/** Chooses the finest time column, since a phone logs the GPS's time in seconds and its own in milliseconds. */
export function timeColumnsOf(path: string, header: Header, stated: string | undefined): TimeColumns {
  const candidates = header.labels.flatMap(
    (label, index) => candidateOf(header, label, index, stated !== undefined && hasName(label.name, stated)) ?? [],
  );
  const timed = candidates.filter(({ kind }) => kind !== "date");
  const groups =
    stated === undefined
      ? [
          // T is also a temperature.
          timed.filter(({ name, index }) => isTimeName(name) && (name.length > 1 || index === 0)),
          timed.filter(({ kind }) => kind === "moment"),
          timed.filter(({ kind, index, name }) => kind === "clock" && (index < 2 || /time|zeit/i.test(name))),
          timed.filter(({ name }) => isTimeName(name)),
          timed.filter(({ index, name, unit }) => index === 0 && timeUnitOf(name, unit)),
          candidates.filter(({ kind }) => kind === "date"),
          timed.filter(({ name, cells }) => name === "" && cells.every(isUnixTime)),
        ]
      : [candidates.filter(({ name }) => hasName(name, stated)).slice(0, 1)];
  const [time] = groups.find((group) => group.length > 0)?.sort((a, b) => fitnessAsTime(b) - fitnessAsTime(a)) ?? [];
  if (!time) return failForTime(path, header, stated);
  const dates = candidates.filter(({ kind }) => kind === "date");
  const date =
    time.kind === "number"
      ? (timed.find(({ kind, name }) => kind === "moment" && (isTimeName(name) || isDateName(name))) ??
        timed.find(({ kind, cells }) => kind === "moment" && new Set(cells).size > 1))
      : undefined;
  const needsDate = time.kind === "clock" || time.kind === "number";
  const beside =
    dates.find(({ name }) => isDateName(name)) ?? dates.find(({ index }) => Math.abs(index - time.index) === 1);
  const others = timed.filter(({ name }) => name !== time.name && name.length > 1 && isTimeName(name));
  const ofCount = time.kind === "number" && !date && timeUnitOf(time.name, time.unit) !== "hhmmss" ? others : [];
  const hasOffset = ({ kind, cells }: TimeCandidate): boolean =>
    kind === "moment" && Boolean(parseStamp(cells[0] ?? "")?.offset);
  return {
    time,
    date: needsDate ? (date ?? beside) : undefined,
    timeOfDay: ofCount.find(isTimeOfDay),
    unixTime: ofCount.find(({ kind, cells }) => kind === "number" && isUnixTime(cells.at(-1) ?? "")),
    counters: timed.filter(({ kind, name, unit }) => kind === "number" && name !== time.name && timeUnitOf(name, unit)),
    zoned: hasOffset(time) ? undefined : others.find(hasOffset),
    others,
  };
}

const isUnixTime = (cell: string): boolean => unixTimeIn(cell) !== undefined;

/** A stopwatch is no time of day. */
function isTimeOfDay({ kind, name, cells }: TimeCandidate): boolean {
  const { clock = 0, asMinutes } = (kind === "clock" && parseStamp(cells[0] ?? "")) || {};
  return clock > 0 && asMinutes === undefined && !isElapsedName(name);
}

function candidateOf({ rows }: Header, label: Label, index: number, isStated: boolean): TimeCandidate | undefined {
  // Nothing but its name makes a column of numbers a time, so the measurements need not be looked at for long.
  const mayCount =
    index === 0 || isTimeName(label.name) || isDateName(label.name) || timeUnitOf(label.name, label.unit);
  const filled = rows
    .slice(0, ROWS_COMPARED)
    .map(({ cells }) => cells[index]?.trim() ?? "")
    .filter((cell) => /\d/.test(cell));
  if (!mayCount && !isStated && filled.every((cell) => /^-?\d{1,9}(?:[.,]\d+)?$/.test(cell))) return undefined;
  const stampOf = stampReader();
  const kindOf = (cell: string): TimeCandidate["kind"] | undefined => {
    // 20240305 is a date only under that name.
    const isStamp = !isNumber(cell) || isDateName(label.name) || /^(19|20)\d{12}(\.|$)/.test(cell);
    const stamp = isStamp ? stampOf(cell) : undefined;
    if (!stamp) return isNumber(cell) ? "number" : undefined;
    return stamp.clock === undefined ? "date" : stamp.day ? "moment" : "clock";
  };
  const kinds = filled.map(kindOf);
  // Spreadsheets write midnight as a bare date.
  const isDated = kinds.filter((each) => each === "moment" || each === "date").length >= kinds.length / 2;
  const kind = isDated && kinds.includes("moment") ? "moment" : kinds.find(Boolean);
  const cells = filled.filter((_, position) => kinds[position] === kind);
  return kind && cells.length >= filled.length / 2 ? { ...label, index, kind, cells } : undefined;
}

function fitnessAsTime({ kind, cells }: TimeCandidate): number {
  // A number that rises and falls is a measurement, whatever it is called.
  const values = kind === "number" ? cells.map((cell) => Number(cell.replace(",", "."))) : [];
  const falls = values.filter((value, index) => value < (values[index - 1] ?? value)).length;
  if (falls > values.length / 10) return 0;
  const isFine = kind !== "number" && /:\d\d[.,]\d/.test(cells[0] ?? "");
  return new Set(cells).size + (kind === "moment" ? 0.5 : 0) + (isFine ? 0.25 : 0);
}

function failForTime(path: string, { titles, names, labels, rows }: Header, stated: string | undefined): never {
  const all = labels.map(({ name }) => name).filter(isFilled);
  const index = labels.findIndex(({ name }) => (stated === undefined ? isTimeName(name) : hasName(name, stated)));
  const [row] = rows;
  if (index >= 0 && row) {
    const message = `${path}:${row.line}: \`${row.cells[index] ?? ""}\` in the column \`${labels[index]?.name}\` is not a time.`;
    return fail(
      "notALog",
      message,
      undefined,
      "Write times such as 2024-03-05 14:30:00.5, or name another column with --time.",
    );
  }
  const listed = `The columns are ${all.slice(0, 12).join(", ")}${all.length > 12 ? ", …" : "."}`;
  const lines = stepTitles(titles).map(({ line }) => line);
  const ofStep = `, and no single step with a unit can be read in line ${lines.join(" and ")}`;
  return stated === undefined
    ? fail(
        "notALog",
        `${placeOfHeader(path, names)}: no column looks like the time${lines.length > 0 ? ofStep : ""}.`,
        undefined,
        `Name it with --time. ${listed}`,
      )
    : fail(
        "notALog",
        `${placeOfHeader(path, names)}: there is no column \`${stated}\`.`,
        undefined,
        didYouMean(stated, all) ?? listed,
      );
}
