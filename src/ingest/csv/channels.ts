import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { remember } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import { type DecimalMark, markOf } from "../delimited/numbers.js";
import { listed } from "../listed.js";
import { NumberColumn } from "./number-column.js";
import type { Label } from "./units.js";

export interface Channel extends Label {
  /** From 1, in order of appearance. */
  readonly id: number;
  /** The name in the log. `name` differs from it if two channels share it. */
  readonly ownName: string;
  readonly numbers: NumberColumn;
}

/** The decimal marks that are settled, by channel id. The id 0 stands for the time column. */
export type DecimalMarks = ReadonlyMap<number, DecimalMark>;

/** The channels that one pass over a log has met. */
export class Channels {
  readonly all: Channel[] = [];
  readonly times: NumberColumn;
  private readonly byLabel = new Map<string, Channel>();
  private readonly names = new Set<string>();

  constructor(
    private readonly path: string,
    private readonly marks: DecimalMarks,
  ) {
    this.times = new NumberColumn(marks.get(0));
  }

  /** Finds or adds a channel. `occurrence` tells equal columns of one header apart. A taken name gets ` #2` added. */
  get({ name, unit }: Label, occurrence = 0): Channel {
    return remember(this.byLabel, JSON.stringify([name, unit, occurrence]), () => {
      let free = name;
      for (let number = 2; this.names.has(free); number++) free = `${name} #${number}`;
      this.names.add(free);
      const id = this.all.length + 1;
      const channel = { id, name: free, ownName: name, unit, numbers: new NumberColumn(this.marks.get(id)) };
      this.all.push(channel);
      return channel;
    });
  }

  /** If the whole log shows that numbers such as 1,500 were misread, returns the marks with which to read it again. */
  correctedMarks(delimiter: string, stated: DecimalMark | undefined): DecimalMarks | undefined {
    const columns = [this.times, ...this.all.map(({ numbers }) => numbers)];
    const inFile = new Set(columns.flatMap(({ forms }) => [...forms]));
    const marks = new Map<number, DecimalMark>();
    for (const [id, { ambiguousExamples, forms }] of columns.entries()) {
      const [example] = ambiguousExamples.values();
      if (!example) continue;
      const mark = markOf(forms, inFile, delimiter) ?? stated;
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
    return [...marks].some(([id, mark]) => this.marks.get(id) !== mark) ? marks : undefined;
  }

  get hasDecimalCommas(): boolean {
    return this.all.some(({ numbers: { forms, mark } }) => forms.has(",") || (forms.has("doubtful,") && mark !== "."));
  }

  warnings(): Diagnostic[] {
    const kept = this.all.filter(({ numbers }) => numbers.numbers > 0);
    const withText = this.all.filter(({ numbers }) => numbers.texts > 0);
    const [mixed, textual] = [
      withText.filter((each) => kept.includes(each)),
      withText.filter((each) => !kept.includes(each)),
    ];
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
        ),
      textual.length > 0 &&
        diagnostic("textInLog", `${this.path}: left out, for holding only text: ${listed(textual.map(example))}.`),
      renamed.length > 0 &&
        diagnostic(
          "confusableChannels",
          `${this.path}: channels share a name, so the later ones are called ${listed(renamed.map(unitOf))}.`,
        ),
    ].filter((each) => each !== false);
  }
}
