import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { at, remember } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import { type DecimalMark, markOf } from "../delimited/numbers.js";
import { listed } from "../listed.js";
import { shellWord } from "../shell-word.js";
import { NumberColumn } from "./number-column.js";
import type { Label } from "./units.js";
import { type ColumnKind, MOST_STATES, ValueColumn } from "./value-column.js";

export interface Channel extends Label {
  /** From 1, in order of appearance. */
  readonly id: number;
  /** The name in the log. `name` differs from it if two channels share it. */
  readonly ownName: string;
  readonly numbers: ValueColumn;
}

/** The decimal marks that are settled, by channel id. The id 0 stands for the time column. */
type DecimalMarks = ReadonlyMap<number, DecimalMark>;

/** What an earlier pass over the log has found out, by channel id. */
export interface Findings {
  readonly marks: DecimalMarks;
  readonly kinds: ReadonlyMap<number, ColumnKind>;
}

/** The channels that one pass over a log has met. */
export class Channels {
  readonly all: Channel[] = [];
  readonly times: NumberColumn;
  private readonly byLabel = new Map<string, Channel>();
  private readonly names = new Set<string>();

  constructor(
    private readonly path: string,
    private readonly findings: Findings,
    /** Whether `--channels` takes a channel. The others only help to settle the decimal mark. */
    private readonly isChosen: (name: string) => boolean,
    private readonly isDeclaredStates: (name: string) => boolean,
  ) {
    this.times = new NumberColumn(findings.marks.get(0));
  }

  /** Finds or adds a channel. `occurrence` tells equal columns of one header apart. A taken name gets ` #2` added. */
  get({ name, unit }: Label, occurrence = 0): Channel {
    return remember(this.byLabel, JSON.stringify([name, unit, occurrence]), () => {
      let free = name;
      for (let number = 2; this.names.has(free); number++) free = `${name} #${number}`;
      this.names.add(free);
      const id = this.all.length + 1;
      const numbers = new ValueColumn(
        this.findings.marks.get(id),
        this.findings.kinds.get(id) ?? "guess",
        this.isDeclaredStates(free),
      );
      const channel = { id, name: free, ownName: name, unit, numbers };
      this.all.push(channel);
      return channel;
    });
  }

  /** If the whole log shows that cells were misread, returns the findings with which to read it again. */
  corrected(delimiter: string, stated: DecimalMark | undefined): Findings | undefined {
    const marks = this.correctedMarks(delimiter, stated);
    const kinds = this.chosen.flatMap(({ id, numbers: { correctedKind } }) =>
      correctedKind ? [[id, correctedKind] as const] : [],
    );
    if (!marks && kinds.length === 0) return undefined;
    return { marks: marks ?? this.findings.marks, kinds: new Map([...this.findings.kinds, ...kinds]) };
  }

  private get chosen(): Channel[] {
    return this.all.filter(({ name }) => this.isChosen(name));
  }

  /** Finds numbers such as 1,500 that were misread. */
  private correctedMarks(delimiter: string, stated: DecimalMark | undefined): DecimalMarks | undefined {
    const columns = [this.times, ...this.all.map(({ numbers }) => numbers)];
    const inFile = new Set(columns.flatMap(({ forms }) => [...forms]));
    const marks = new Map<number, DecimalMark>();
    for (const [id, { ambiguousExamples, forms, looksGrouped }] of columns.entries()) {
      const [example] = ambiguousExamples.values();
      if (!example || (id > 0 && !this.isChosen(at(this.all, id - 1).name))) continue;
      const mark = (looksGrouped ? undefined : markOf(forms, inFile, delimiter)) ?? stated;
      if (!mark) {
        const { line, text } = example;
        const message = `${this.path}:${line}: \`${text}\` could be ${Number(text.replace(",", "."))} or ${text.replace(/[.,]/, "")}.`;
        fail(
          "ambiguousNumber",
          message,
          undefined,
          "Say which is the decimal mark with --decimal point or --decimal comma.",
        );
      }
      if (ambiguousExamples.has(mark === "." ? "," : ".")) marks.set(id, mark);
    }
    return [...marks].some(([id, mark]) => this.findings.marks.get(id) !== mark) ? marks : undefined;
  }

  get hasDecimalCommas(): boolean {
    return this.all.some(({ numbers: { forms, mark } }) => forms.has(",") || (forms.has("doubtful,") && mark !== "."));
  }

  warnings(): Diagnostic[] {
    const kept = this.chosen.filter(({ numbers }) => numbers.numbers > 0 || numbers.isStates);
    const withText = this.chosen.filter(({ numbers }) => numbers.texts > 0 && !numbers.isStates);
    const inexact = kept.flatMap(({ name, numbers: { inexact: first } }) =>
      first ? [`\`${name}\` (line ${first.line}: ${first.text.slice(0, 40)})`] : [],
    );
    const [mixed, textual] = [
      withText.filter((each) => kept.includes(each)),
      withText.filter((each) => !kept.includes(each)),
    ];
    const noNumbers = textual.filter(({ numbers }) => numbers.hasOnlyNoNumbers);
    const remarks = textual.filter((each) => !noNumbers.includes(each));
    const gears = kept.filter(({ numbers }) => numbers.hasGuessedGears);
    const flagFor = ({ name }: Channel): string => `--states ${shellWord(name)}`;
    const mayBeStates = mixed.find(({ numbers }) => !numbers.hasOnlyNoNumbers);
    const renamed = kept.filter(({ name, ownName }) => name !== ownName);
    const example = ({ name, numbers: { firstText } }: Channel): string =>
      `\`${name}\` (line ${firstText?.line}: \`${firstText?.text.slice(0, 40)}\`)`;
    const cells = plural(
      mixed.reduce((sum, { numbers }) => sum + numbers.texts, 0),
      "cell",
    );
    const unitOf = ({ name, unit }: Channel): string => `\`${name}\`${unit ? ` (${unit})` : ""}`;
    return [
      mixed.length > 0 &&
        diagnostic(
          "textInLog",
          `${this.path}: there is no number in ${cells}, so there are gaps in ${listed(mixed.map(example))}.`,
          undefined,
          mayBeStates && `If a column's texts are states, keep them as with ${flagFor(mayBeStates)}.`,
        ),
      gears.length > 0 &&
        diagnostic(
          "textInLog",
          `${this.path}: gears that are no numbers are stored as negative codes in ${listed(gears.map(example))}.`,
          undefined,
          `Read them with \`states\`, since a mean would count the codes. Confirm that as with ${flagFor(at(gears, 0))}.`,
        ),
      noNumbers.length > 0 &&
        diagnostic(
          "textInLog",
          `${this.path}: left out, for holding no finite number: ${listed(noNumbers.map(example))}.`,
        ),
      remarks.length > 0 &&
        diagnostic(
          "textInLog",
          `${this.path}: left out, for holding only text: ${listed(remarks.map(example))}.`,
          undefined,
          `Text is read as states unless it holds times, numbers with units, or more than ${MOST_STATES} different texts.`,
        ),
      inexact.length > 0 &&
        diagnostic(
          "roundedInteger",
          `${this.path}: whole numbers above 2^53 lose their last digits in ${listed(inexact)}.`,
          undefined,
          "Their low bits are wrong. To keep these, export them as a channel of their own.",
        ),
      renamed.length > 0 &&
        diagnostic(
          "confusableChannels",
          `${this.path}: channels share a name, so the later ones are called ${listed(renamed.map(unitOf))}.`,
        ),
    ].filter((each) => each !== false);
  }
}
