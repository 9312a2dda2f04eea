import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { groupBy, unique } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import { listed } from "../listed.js";
import { dbcArgumentOf, type ReadingOptions } from "../options.js";
import type { Database, Message } from "./dbc/database.js";
import { readDbc } from "./dbc/file.js";
import { isExtendedKey } from "./frame.js";
import { NULL_ADDRESS, pgnOf, sourceAddressOf, withoutPriority } from "./j1939.js";

/** The definition by which frames are decoded. */
export interface Match {
  readonly message: Message;
  /** Another that fits the frames as well, and would decode them otherwise. */
  readonly rival: Message | undefined;
}

/** The messages of the DBC files that are for one bus, or for all. */
class MessageIndex {
  private readonly byKey: Map<number, Message[]>;
  private readonly byPgn: Map<number, Message[]>;

  readonly byName: Map<string, Message[]>;

  constructor(messages: readonly Message[]) {
    this.byName = groupBy(messages, ({ name }) => name);
    this.byKey = groupBy(messages, ({ key }) => key);
    const groups = messages.filter(({ isJ1939 }) => isJ1939);
    this.byPgn = groupBy(groups, ({ key }) => pgnOf(key));
  }

  /** The messages that fit a frame best. */
  candidatesFor(key: number): Message[] | undefined {
    const group = (isExtendedKey(key) && this.byPgn.get(pgnOf(key))) || [];
    return [
      this.byKey.get(key) ?? [],
      group.filter((message) => withoutPriority(message.key) === withoutPriority(key)),
      group.filter((message) => sourceAddressOf(message.key) === sourceAddressOf(key)),
      group.filter((message) => sourceAddressOf(message.key) === NULL_ADDRESS),
      group,
    ].find((messages) => messages.length > 0);
  }
}

const layoutOf = ({ signals }: Message): string =>
  JSON.stringify(signals, (name, value: unknown) => (name === "line" || name === "comment" ? undefined : value));

/** All that `--dbc` has given. */
export class Catalogue {
  private readonly byBus = new Map<number | undefined, MessageIndex>();

  private constructor(private readonly files: readonly { bus: number | undefined; database: Database }[]) {
    for (const [bus, ofBus] of groupBy(files, ({ bus }) => bus))
      this.byBus.set(bus, new MessageIndex(ofBus.flatMap(({ database }) => database.messages)));
  }

  static async of({ dbc = [], encoding }: ReadingOptions): Promise<Catalogue> {
    const files = [];
    for (const { bus, path } of dbc.map(dbcArgumentOf)) files.push({ bus, database: await readDbc(path, encoding) });
    return new Catalogue(files);
  }

  get isEmpty(): boolean {
    return this.files.length === 0;
  }

  /** The buses that have a file of their own. */
  get namedBuses(): number[] {
    return [...this.byBus.keys()].filter((bus) => bus !== undefined);
  }

  /** A file for the frame's own bus comes before one for all buses. Among equals, the first counts. */
  find(bus: number, key: number): Match | undefined {
    const candidates = this.byBus.get(bus)?.candidatesFor(key) ?? this.byBus.get(undefined)?.candidatesFor(key);
    const [message, ...others] = candidates?.filter(({ signals }) => signals.length > 0) ?? [];
    const first = message ?? candidates?.[0];
    return first && { message: first, rival: others.find((other) => layoutOf(other) !== layoutOf(first)) };
  }

  keyOfName(bus: number, name: string): number | undefined {
    return (this.byBus.get(bus)?.byName.get(name) ?? this.byBus.get(undefined)?.byName.get(name))?.[0]?.key;
  }

  warnings(): Diagnostic[] {
    return unique(this.files.map(({ database }) => database))
      .filter(({ leftOut }) => leftOut.length > 0)
      .map(({ path, leftOut }) => {
        const lines = leftOut.map(({ line, reason }) => `line ${line} (${reason})`);
        return diagnostic("skippedDbcLines", `${path}: left out ${plural(lines.length, "line")}: ${listed(lines)}.`);
      });
  }
}
