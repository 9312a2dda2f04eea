import { fail } from "../../../base/diagnostics/diagnostic.js";
import { remember } from "../../../base/support/collections.js";
import { isExtendedKey, keyOf, LARGEST_ID } from "../frame.js";
import type { Database, LeftOutLine, Message, Range, Signal } from "./database.js";
import { arrangeSignals, type MarkedSignal } from "./multiplexing.js";
import { type Statement, statementsOf } from "./statements.js";

const NAME = String.raw`[^\s:";]+`;
const NUMBER = String.raw`[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?`;
const TEXT = String.raw`"((?:[^"\\]|\\.)*)"`;

/** In these patterns, a space stands for any white space or none. */
const pattern = (source: string): RegExp => new RegExp(`^${source.replaceAll(" ", String.raw`\s*`)}$`, "s");

const PATTERNS = {
  message: pattern(String.raw`BO_ (\d+)\s+(${NAME}) : (\d+)(?:\s+(${NAME}))?`),
  signal: pattern(
    String.raw`SG_ (${NAME})(?:\s+(M|m\d*M?))? : (\d+) \| (\d+) @ ([01]) ([-+]) \( (${NUMBER}) , (${NUMBER}) \) ` +
      String.raw`(?:\[([^|\]]*)\|([^\]]*)\] )?"(.*)"[^":|]*`,
  ),
  comment: pattern(String.raw`CM_ (?:SG_ (\d+)\s+(${NAME}) |(?:B[OU]_|EV_) ${NAME} )?"(.*)"`),
  values: pattern(String.raw`VAL_ (?:(\d+)\s+)?(${NAME})(.*)`),
  valueTable: pattern(`VAL_TABLE_ (${NAME})(.*)`),
  valueType: pattern(String.raw`SIG_VALTYPE_ (\d+)\s+(${NAME})[\s:]+([012])`),
  condition: pattern(String.raw`SG_MUL_VAL_ (\d+)\s+(${NAME})\s+(${NAME})\s([-\d\s,]+)`),
  range: pattern(String.raw` (\d+) - (\d+) `),
  attribute: pattern(String.raw`BA_ "[^"]*" (?:BO_ (\d+)\s+|SG_ (\d+)\s+(${NAME}) )?(".*"|\d+)`),
};

/** Vector's editor keeps the signals that belong to no message in one of this name. */
const NO_MESSAGE = "VECTOR__INDEPENDENT_SIG_MSG";
const NO_NODE = "Vector__XXX";
/** Where a file does not list the frame formats, they have Vector's numbers. */
const USUAL_FRAME_FORMATS = ["StandardCAN", "ExtendedCAN", "reserved", "J1939PG"];

const unescaped = (text: string): string => text.replace(/\\(["\\])/g, "$1");
const textsIn = (text: string): string[] =>
  [...text.matchAll(new RegExp(TEXT, "gs"))].map(([, each = ""]) => unescaped(each));
const excerptOf = (text: string): string => `\`${text.slice(0, 60).replace(/\s+/g, " ")}\``;

const NOT_UNDERSTOOD = "is not understood";

/** Ends the reading of a statement, which is then reported as left out. */
class NotRead {
  constructor(readonly reason = NOT_UNDERSTOOD) {}
}

function match(expression: RegExp, text: string): (string | undefined)[] {
  const found = expression.exec(text);
  if (!found) throw new NotRead();
  return found.slice(1);
}

/** A message while its file is being read. */
interface Draft {
  readonly message: Message;
  readonly signals: MarkedSignal[];
  /** Several signals can have one name, if long names were cut. */
  readonly byName: Map<string, MarkedSignal[]>;
  frameFormat?: string;
}

/** Reads the text of a DBC file. Each line is used, is known to have no bearing on values, or is listed as left out. */
export function parseDbc(path: string, text: string): Database {
  const parser = new Parser(path);
  const statements = [...statementsOf(text)];
  // What is said about a signal may come before the signal in a file that was merged or edited by hand.
  for (const statement of statements) parser.attempt(statement, () => parser.define(statement));
  // cantools calls a multiplexer by its long name, which is an attribute.
  for (const statement of statements.filter(({ keyword }) => keyword === "BA_"))
    parser.attempt(statement, () => parser.setAttribute(statement.text));
  for (const statement of statements) parser.attempt(statement, () => parser.describe(statement));
  if (!statements.some(({ keyword }) => keyword !== "")) {
    const fix = "Convert other kinds of database, such as ARXML, SYM or KCD, to DBC.";
    fail("unreadableDbc", `${path} is not a DBC file.`, undefined, fix);
  }
  return parser.finish();
}

class Parser {
  private readonly leftOut: LeftOutLine[] = [];
  private readonly drafts: Draft[] = [];
  private readonly byKey = new Map<number, Draft[]>();
  private readonly valueTables = new Map<string, Map<number, string>>();
  /** The message to which the next signal belongs. */
  private current: Draft | undefined;
  private frameFormats = USUAL_FRAME_FORMATS;
  private defaultFrameFormat = "";
  private protocol = "";

  constructor(private readonly path: string) {}

  attempt({ keyword, text, line }: Statement, read: () => void): void {
    try {
      read();
    } catch (error) {
      if (!(error instanceof NotRead)) throw error;
      const reason = `${excerptOf(text)} ${error.reason}`;
      const changesValues = keyword === "SIG_VALTYPE_" || keyword === "SG_MUL_VAL_";
      if (changesValues && error.reason === NOT_UNDERSTOOD) {
        const fix = "Correct this line. Without it, a signal would get wrong values.";
        fail("unreadableDbc", `${this.path}:${line}: ${reason}.`, undefined, fix);
      }
      this.leftOut.push({ line, reason, isComment: keyword === "CM_" });
    }
  }

  /** Reads the statements that others refer to. */
  define(statement: Statement): void {
    const { keyword, text } = statement;
    if (keyword === "SG_") this.addSignal(statement);
    else if (keyword === "BO_") this.addMessage(statement);
    else if (keyword === "VAL_TABLE_") {
      const [name = "", pairs = ""] = match(PATTERNS.valueTable, text);
      this.valueTables.set(name, labelsIn(pairs));
    } else if (keyword === "BA_DEF_" || keyword === "BA_DEF_DEF_") this.defineAttribute(keyword, textsIn(text));
    else if (keyword === "") {
      // This may be a mistyped message, whose signals must not go to the message before it.
      this.current = undefined;
      throw new NotRead();
    }
  }

  /** Reads the statements that say more about a message or a signal. */
  describe({ keyword, text }: Statement): void {
    if (keyword === "CM_") this.addComment(text);
    else if (keyword === "VAL_") this.addLabels(text);
    else if (keyword === "SIG_VALTYPE_") this.setValueType(text);
    else if (keyword === "SG_MUL_VAL_") this.addCondition(text);
    else if (keyword === "SIG_TYPE_REF_" || keyword === "SIGTYPE_VALTYPE_")
      throw new NotRead("uses signal types, which mda does not read");
  }

  private addMessage({ text, line }: Statement): void {
    this.current = undefined;
    const [id, name = "", bytes, sender] = match(PATTERNS.message, text);
    const message: Message = {
      name,
      key: keyOfDbcId(id),
      bytes: Number(bytes),
      sender: sender === NO_NODE ? undefined : sender,
      isJ1939: false,
      signals: [],
      location: `${this.path}:${line}`,
    };
    if (message.key < 0 && name !== NO_MESSAGE) throw new NotRead("has an id of more than 29 bits");
    this.current = { message, signals: [], byName: new Map() };
    if (name !== NO_MESSAGE) this.drafts.push(this.current);
    remember(this.byKey, message.key, () => []).push(this.current);
  }

  private addSignal({ text, line }: Statement): void {
    const [name = "", mark = "", startBit, bits, order, sign, factor, offset, minimum, maximum, unit = ""] = match(
      PATTERNS.signal,
      text,
    );
    if (!this.current) throw new NotRead("follows no message");
    if (Number(bits) === 0) throw new NotRead("has no bits");
    // Two definitions in one line would match as one, with the second as part of the unit.
    if (/\sSG_\s/.test(unit)) throw new NotRead();
    const signal: Signal = {
      name,
      line,
      startBit: Number(startBit),
      bits: Number(bits),
      isBigEndian: order === "0",
      isSigned: sign === "-",
      isFloat: false,
      factor: Number(factor),
      offset: Number(offset),
      minimum: Number(minimum),
      maximum: Number(maximum),
      unit: unescaped(unit).trim(),
      multiplexed: [],
    };
    const [digits] = /\d+/.exec(mark) ?? [];
    const marked: MarkedSignal = {
      signal,
      isMultiplexer: mark.endsWith("M") || mark === "m",
      selectedBy: digits === undefined ? undefined : Number(digits),
      conditions: [],
    };
    this.current.signals.push(marked);
    remember(this.current.byName, name, () => []).push(marked);
  }

  private defineAttribute(keyword: string, [name, ...texts]: readonly string[]): void {
    const [first] = texts;
    if (first === undefined) return;
    if (name === "VFrameFormat" && keyword === "BA_DEF_") this.frameFormats = texts;
    else if (name === "VFrameFormat") this.defaultFrameFormat = first;
    else if (name === "ProtocolType" && keyword === "BA_DEF_DEF_") this.protocol = first;
  }

  private messagesAt(id: string | undefined): Draft[] {
    const found = this.byKey.get(keyOfDbcId(id));
    if (!found) throw new NotRead("names a message that the file lacks");
    return found;
  }

  private signalsAt(id: string | undefined, name = ""): MarkedSignal[] {
    const found = this.messagesAt(id).flatMap(({ byName }) => byName.get(name) ?? []);
    if (found.length === 0) throw new NotRead("names a signal that the file lacks");
    return found;
  }

  private addComment(text: string): void {
    const [id, name, comment = ""] = match(PATTERNS.comment, text);
    if (id !== undefined) for (const { signal } of this.signalsAt(id, name)) signal.comment = unescaped(comment).trim();
  }

  private addLabels(text: string): void {
    const [id, name, pairs = ""] = match(PATTERNS.values, text);
    const labels = this.valueTables.get(pairs.trim()) ?? labelsIn(pairs);
    // Without an id, the labels are those of an environment variable.
    if (id !== undefined) for (const { signal } of this.signalsAt(id, name)) signal.labels = labels;
  }

  private setValueType(text: string): void {
    const [id, name, type] = match(PATTERNS.valueType, text);
    for (const { signal } of this.signalsAt(id, name)) signal.isFloat = type !== "0";
  }

  private addCondition(text: string): void {
    const [id, name = "", multiplexerName = "", list = ""] = match(PATTERNS.condition, text);
    const ranges = list.split(",").map((range): Range => {
      const [least, most] = match(PATTERNS.range, range);
      return [Number(least), Number(most)];
    });
    this.signalsAt(id, name);
    for (const { byName } of this.messagesAt(id)) {
      // A signal whose multiplexer is missing is made to select itself, so that it is left out and reported.
      const [multiplexer] = byName.get(multiplexerName) ?? [];
      for (const each of byName.get(name) ?? []) each.conditions.push({ multiplexer: multiplexer ?? each, ranges });
    }
  }

  setAttribute(text: string): void {
    const [, name] = /^BA_\s*"(ProtocolType|VFrameFormat|System(?:Message|Signal)LongSymbol)"/.exec(text) ?? [];
    if (name === undefined) return;
    const [messageId, id, signalName, written = ""] = match(PATTERNS.attribute, text);
    const [value] = textsIn(written);
    if (name === "ProtocolType") this.protocol = value ?? "";
    else if (name === "SystemSignalLongSymbol") this.setLongName(id, signalName, value);
    else
      for (const draft of this.messagesAt(messageId)) {
        if (name === "VFrameFormat") draft.frameFormat = value ?? this.frameFormats[Number(written)];
        else draft.message.name = value || draft.message.name;
      }
  }

  private setLongName(id: string | undefined, shortName = "", longName = ""): void {
    if (this.messagesAt(id).some(({ byName }) => (byName.get(shortName)?.length ?? 0) > 1))
      throw new NotRead("gives a long name to one of several signals that share a short one");
    for (const { signal } of this.signalsAt(id, shortName)) signal.name = longName || shortName;
    for (const { byName } of this.messagesAt(id)) remember(byName, longName, () => byName.get(shortName) ?? []);
  }

  finish(): Database {
    const isJ1939 = (name: string): boolean => /J1939|ISO ?11783|NMEA ?2000/i.test(name);
    const messages = this.drafts.map(({ message, signals, frameFormat }) => ({
      ...message,
      isJ1939: isExtendedKey(message.key) && isJ1939(frameFormat ?? `${this.defaultFrameFormat} ${this.protocol}`),
      signals: arrangeSignals(signals, this.leftOut),
    }));
    const leftOut = this.leftOut.sort((a, b) => Number(a.isComment ?? 0) - Number(b.isComment ?? 0) || a.line - b.line);
    return { path: this.path, messages, leftOut };
  }
}

/** A DBC file marks a 29-bit id by setting bit 31. An id that no frame can have gives -1. */
function keyOfDbcId(text: string | undefined): number {
  const isExtended = Number(text) >= 2 ** 31;
  const id = Number(text) - (isExtended ? 2 ** 31 : 0);
  return id <= LARGEST_ID ? keyOf(id, isExtended) : -1;
}

/** Reads `0 "Off" 1 "On"`. */
function labelsIn(pairs: string): Map<number, string> {
  const labels = new Map<number, string>();
  const pair = new RegExp(String.raw`\s*(0x[\da-f]+|${NUMBER})\s*${TEXT}`, "isy");
  for (const text = pairs.trimEnd(); pair.lastIndex < text.length; ) {
    const [value, label = ""] = match(pair, text);
    labels.set(Number(value), unescaped(label).trim());
  }
  return labels;
}
