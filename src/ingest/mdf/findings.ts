// What the user is told about a file once it has been read.
import type { DiagnosticKind } from "../../base/diagnostics/catalogue.js";
import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { groupBy, unique } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import { listed } from "../listed.js";
import { type ChannelReader, MOST_LABELS } from "./channel-reader.js";
import type { DataGroupReader } from "./data-group-reader.js";
import type { MdfFile } from "./file.js";
import type { GroupReader } from "./group-reader.js";

const quoted = (names: readonly string[]): string => listed(unique(names).map((name) => `\`${name}\``));
const namesOf = (readers: readonly ChannelReader[]): string => quoted(readers.map(({ channel }) => channel.name));
const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

export class Findings {
  readonly notes: string[] = [];
  readonly warnings: Diagnostic[] = [];

  constructor(private readonly file: MdfFile) {}

  warn(kind: DiagnosticKind, text: string, fix?: string): void {
    this.warnings.push(diagnostic(kind, `${this.file.path}${text}`, undefined, fix));
  }

  ofRecords(dataGroups: readonly DataGroupReader[]): void {
    const groups = dataGroups.flatMap((reader) => reader.groups);
    const missing = groups
      .filter(({ isIncomplete }) => isIncomplete)
      .map(({ group, records }) => `${group.name} has ${records} of its ${group.statedRecords} records`);
    const unread = sum(dataGroups.map(({ unreadBytes }) => unreadBytes));
    const losses = [...missing, ...(unread > 0 ? [`${plural(unread, "byte")} at the end are no whole records`] : [])];
    if (this.file.isCutOff || losses.length > 0)
      this.warn(
        "incompleteMdf",
        ` is cut off${losses.length > 0 ? `: ${listed(losses)}` : ""}. What is whole is read.`,
      );
    for (const { group, uncounted, records } of groups.filter((reader) => reader.uncounted > 0).slice(0, 5))
      this.warn(
        "incompleteMdf",
        `: ${group.name} counts ${plural(group.statedRecords ?? 0, "record")}, but has room for ${uncounted} more. mda reads ${records}.`,
      );
  }

  ofClocks(groups: readonly GroupReader[], skipsBadRows: boolean, givenUnit: string | undefined): void {
    const wanted = groups.filter(({ isWanted, records }) => isWanted && records > 0);
    const broken = wanted.flatMap(({ clock, group }) => (clock?.impossible ? [{ ...clock.impossible, group }] : []));
    const [first] = broken;
    if (first) {
      const text = `, ${first.group.name}, record ${first.record}: its time of ${first.seconds} s is impossible.`;
      const count = plural(sum(broken.map((each) => each.count)), "such record");
      if (!skipsBadRows) fail("malformedRow", this.file.path + text, undefined, `--skip-bad-rows leaves out ${count}.`);
      this.warn("skippedRows", `${text} mda leaves out ${count}.`);
    }
    const units = unique(wanted.flatMap(({ clock }) => (clock && clock.secondsInUnit !== 1 ? clock.master.unit : [])));
    if (givenUnit) this.notes.push(`Its times are read in ${givenUnit}, as --time-format says`);
    else if (units.length > 0)
      this.warn("assumedTime", ` gives times in ${listed(units)}, though MDF demands seconds. mda goes by that unit.`);
  }

  /** Returns the sentence about the channels that are left out, if there are any. */
  ofLeftOut(groups: readonly GroupReader[]): string | undefined {
    const channels = groups.flatMap(({ leftOut, records }) => (records > 0 ? leftOut : []));
    if (channels.length === 0) return undefined;
    const kinds = [...groupBy(channels, ({ reason }) => reason)].map(
      ([reason, named]) => `${reason} (${quoted(named.map(({ name }) => name))})`,
    );
    const text = `mda leaves out ${plural(channels.length, "channel")}, as it does not read ${listed(kinds, 10)}.`;
    this.warn("channelsLeftOut", `: ${text}`);
    return text;
  }

  ofChannels(readers: readonly ChannelReader[]): void {
    const about = (
      test: (reader: ChannelReader) => unknown,
      tell: (names: string, found: ChannelReader[]) => void,
    ): void => {
      const found = readers.filter(test);
      if (found.length > 0) tell(namesOf(found), found);
    };
    about(
      ({ invalid }) => invalid,
      (names, found) =>
        this.notes.push(`Gaps from ${plural(sum(found.map(({ invalid }) => invalid)), "invalid value")} in ${names}`),
    );
    about(
      ({ notFinite, statusText }) => notFinite && statusText === undefined,
      (names) => this.notes.push(`Gaps from values that are infinite or not a number in ${names}`),
    );
    about(
      ({ statusText }) => statusText !== undefined,
      (names, [first]) =>
        this.warn(
          "textInLog",
          `: some values of ${names} stand for a text, such as \`${first?.statusText}\`, and not for a number. Each starts a gap.`,
        ),
    );
    about(
      ({ lostValues }) => lostValues,
      (names) => this.warn("incompleteMdf", ` lacks some texts of ${names}. Each starts a gap.`),
    );
    about(
      ({ isInexact }) => isInexact,
      (names) =>
        this.warn(
          "roundedIntegers",
          `: some integers of ${names} are beyond 2^53, and are rounded to the nearest double.`,
        ),
    );
    about(
      ({ hasTooManyLabels }) => hasTooManyLabels,
      (names) =>
        this.warn(
          "tooManyLabels",
          `: only the first ${MOST_LABELS} labels of ${names} are kept. A further text is a gap, and a further number has no label.`,
        ),
    );
    for (const doubt of unique(readers.flatMap(({ channel }) => channel.conversion?.doubt ?? [])))
      about(
        ({ channel }) => channel.conversion?.doubt === doubt,
        (names) =>
          this.warn("doubtfulConversion", `: ${doubt}.`, `Compare ${names} with what the logger's own program shows.`),
      );
    this.ofNamesakes(readers);
  }

  private ofNamesakes(readers: readonly ChannelReader[]): void {
    const repeated = [...groupBy(readers, ({ channel }) => channel.name).values()].filter(({ length }) => length > 1);
    const [first, second] = repeated[0]?.map(({ channel }) => channel) ?? [];
    if (!first || !second) return;
    const differs = (key: string): boolean => Boolean(first.tags[key]) && first.tags[key] !== second.tags[key];
    const key = ["source", "bus", "group", "group_number"].find(differs) ?? "occurrence";
    const example = `channel(channel_name: ${JSON.stringify(first.name)}, ${key}: ${JSON.stringify(first.tags[key])})`;
    this.warn(
      "confusableChannels",
      ` has several channels called ${namesOf(repeated.flat())}.`,
      `Select one by its tags, as in ${example}.`,
    );
  }
}
