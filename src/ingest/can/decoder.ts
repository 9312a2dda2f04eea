import { type Diagnostic, diagnostic, fail } from "../../base/diagnostics/diagnostic.js";
import { remember, unique } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import { channelChoice } from "../channel-choice.js";
import { listed } from "../listed.js";
import type { LogChannel, ReadingSink } from "../log-format.js";
import type { ReadingOptions } from "../options.js";
import { Catalogue } from "./catalogue.js";
import type { Message } from "./dbc/database.js";
import { findingsOf } from "./findings.js";
import { type Frame, type FrameSink, formatKey, hex, isExtendedKey, keyOf } from "./frame.js";
import { FrameBatch } from "./frame-batch.js";
import { destinationAddressOf, isTransportPgn, pgnOf, sourceAddressOf, withoutPriority } from "./j1939.js";
import { type Decoding, MessageDecoder } from "./message-decoder.js";

/** What the decoder asks of the reader that feeds it. */
export interface FrameOrigin {
  /** Gives a channel id that is still free. By default they count from 1. */
  newChannelId?(): number;
  /** Tells the user where a frame's `place` is. By default it is a line. */
  locationOf?(place: number): string;
}

export interface DecodedFrames {
  /** How many data frames there were, decoded or not. */
  readonly frames: number;
  /** The times of the earliest and the latest of them. Without any, they are Infinity and -Infinity. */
  readonly start: number;
  readonly stop: number;
  readonly channels: readonly LogChannel[];
  readonly notes: readonly string[];
  readonly warnings: readonly Diagnostic[];
  /** How many of the frames a DBC file knows. */
  readonly known: number;
}

/** Refuses a log whose frames give no channel, with all that was found out about them. */
export function requireSignals(path: string, { frames, known, channels, notes, warnings }: DecodedFrames): void {
  if (channels.length > 0) return;
  const reasons = [...notes.map((note) => `${note}.`), ...warnings.map(({ message }) => message)].join(" ");
  const lack =
    frames === 0 ? "no CAN data frame" : known === 0 ? "no frame that a DBC knows" : "no signal that can be decoded";
  const fix = frames === 0 ? undefined : "Check that --dbc gives the DBC file of this bus.";
  fail("notALog", `${path} holds ${lack}. ${reasons}`.trim(), undefined, fix);
}

/** The frames of one id on one bus. */
interface Route {
  readonly bus: number;
  readonly key: number;
  /** Undefined if no DBC knows them. */
  readonly decoder: MessageDecoder | undefined;
  frames: number;
}

/** A fuzzing run sends every id. Beyond this many, the unknown ones are only counted. */
const MOST_ROUTES = 2 ** 16;
const MOST_KINDS = 1000;

/**
 * Turns frames into readings, by the files of `--dbc`. Make one for each reading of a file, give it the frames of each id
 * in the order of the file, and then call `finish`. Without a DBC, the first data frame is refused.
 */
export class CanDecoder implements FrameSink {
  private readonly routes = new Map<number, Map<number, Route>>();
  private routeCount = 0;
  private readonly decoders = new Map<string, MessageDecoder>();
  /** Those that have rows in the batch. */
  private waiting: MessageDecoder[] = [];
  private readonly decoding: Decoding;
  private readonly skipped = new Map<string, number>();
  private readonly rivalries = new Set<string>();
  private frames = 0;
  private start = Number.POSITIVE_INFINITY;
  private stop = Number.NEGATIVE_INFINITY;

  private constructor(
    private readonly path: string,
    private readonly catalogue: Catalogue,
    { channels }: ReadingOptions,
    sink: ReadingSink,
    origin: FrameOrigin,
  ) {
    let lastId = 0;
    this.decoding = {
      batch: new FrameBatch(),
      sink,
      isChosen: channelChoice(channels),
      newChannelId: () => origin.newChannelId?.() ?? ++lastId,
      locationOf: (place) => origin.locationOf?.(place) ?? `${path}:${place}`,
    };
  }

  static async open(
    path: string,
    options: ReadingOptions,
    sink: ReadingSink,
    origin: FrameOrigin = {},
  ): Promise<CanDecoder> {
    return new CanDecoder(path, await Catalogue.of(options), options, sink, origin);
  }

  add(frame: Readonly<Frame>): void {
    const { time, bus } = frame;
    const key = keyOf(frame.id, frame.isExtended);
    const route = this.routes.get(bus)?.get(key) ?? this.newRoute(bus, key);
    route.frames++;
    this.frames++;
    if (time < this.start) this.start = time;
    if (time > this.stop) this.stop = time;
    const { decoder } = route;
    if (!decoder) return;
    const { batch } = this.decoding;
    if (decoder.rows.push(batch.add(frame)) === 1) this.waiting.push(decoder);
    if (batch.count === FrameBatch.ROWS) this.flush();
  }

  skip(kind: string, count = 1): void {
    const name = this.skipped.size < MOST_KINDS || this.skipped.has(kind) ? kind : "other event";
    if (count > 0) this.skipped.set(name, (this.skipped.get(name) ?? 0) + count);
  }

  keyOfName(bus: number, name: string): number | undefined {
    this.requireDbc();
    return this.catalogue.keyOfName(bus, name);
  }

  private requireDbc(): void {
    if (!this.catalogue.isEmpty) return;
    const fix = "Give the bus's DBC file with --dbc FILE.";
    fail("framesWithoutDbc", `${this.path} holds CAN frames, which need --dbc to be decoded.`, undefined, fix);
  }

  private flush(): void {
    for (const decoder of this.waiting) decoder.flush();
    this.waiting = [];
    this.decoding.batch.count = 0;
  }

  private newRoute(bus: number, key: number): Route {
    this.requireDbc();
    const { message, rival } = this.catalogue.find(bus, key) ?? {};
    if (message && rival) {
      const [used, unused] = [message, rival].map(({ name, location }) => `${name} (${location})`);
      this.rivalries.add(`${formatKey(key)} as ${used} and not as ${unused}`);
    }
    const route = { bus, key, decoder: message && this.decoderOf(message, bus, key), frames: 0 };
    if (message || this.routeCount++ < MOST_ROUTES) remember(this.routes, bus, () => new Map()).set(key, route);
    return route;
  }

  private decoderOf(message: Message, bus: number, key: number): MessageDecoder {
    const name = `${bus} ${message.location} ${message.isJ1939 ? withoutPriority(key) : key}`;
    return remember(this.decoders, name, () => new MessageDecoder(message, tagsOf(message, bus, key), this.decoding));
  }

  finish(): DecodedFrames {
    this.flush();
    const { path, frames, start, stop } = this;
    const decoders = [...this.decoders.values()];
    const signals = decoders.flatMap(({ signals }) => signals);
    // If --channels takes no signal, the message about that lists the ones that there are.
    const channels = signals.some(({ isChosen }) => isChosen)
      ? signals.flatMap(({ channel }) => channel ?? [])
      : signals.map(({ signal: { name } }) => ({ id: this.decoding.newChannelId(), name, unit: null }));
    const routes = [...this.routes.values()].flatMap((ofBus) => [...ofBus.values()]);
    const known = routes.reduce((sum, route) => sum + (route.decoder ? route.frames : 0), 0);
    const unknown = routes.filter(({ decoder }) => !decoder).sort((a, b) => b.frames - a.frames);
    const unknownIds = listed(
      unknown.map(({ bus, key, frames }) => `${formatKey(key)} on bus ${bus} (${plural(frames, "frame")})`),
      10,
    );
    const buses = [...this.routes.keys()].sort((a, b) => a - b);
    const silentBuses = this.catalogue.namedBuses.filter((bus) => frames > 0 && !buses.includes(bus));
    const onBuses = `${buses.length === 1 ? "bus" : "buses"} ${listed(buses.map(String), 10)}`;
    const noSuchBus =
      silentBuses.length > 0 && `--dbc names bus ${listed(silentBuses.map(String))}, which has no frames`;
    const empty = unique(decoders.flatMap(({ message }) => (message.signals.length === 0 ? message.name : [])));
    const skipped = [...this.skipped].map(([kind, count]) => plural(count, kind));
    const findings = findingsOf(path, decoders);
    const notes = [
      frames > 0 && `${plural(frames, "CAN frame")} on ${onBuses}`,
      noSuchBus,
      frames > known && `Left out ${plural(frames - known, "frame")} that no DBC knows: ${unknownIds}`,
      unknown.some(({ key }) => isExtendedKey(key) && isTransportPgn(pgnOf(key))) &&
        "Messages that the J1939 transport protocol sends in pieces (PGN 0xEB00 and 0xEC00) are not put together",
      empty.length > 0 && `The DBC has no signal for ${listed(empty)}`,
      skipped.length > 0 && `Left out: ${listed(skipped, 10)}`,
      ...findings.notes,
    ].filter((note) => note !== false);
    const warnings = [...(frames > 0 ? this.catalogue.warnings() : []), ...this.rivalWarnings(), ...findings.warnings];
    return { frames, start, stop, channels: channels.sort((a, b) => a.id - b.id), notes, warnings, known };
  }

  private rivalWarnings(): Diagnostic[] {
    if (this.rivalries.size === 0) return [];
    const message = `${this.path}: two messages fit the same frames. mda decodes ${listed([...this.rivalries], 3)}.`;
    const fix = "If each DBC file is for a bus of its own, say which, as in --dbc 2=FILE.";
    return [diagnostic("rivalMessages", message, undefined, fix)];
  }
}

function tagsOf({ name, sender, isJ1939, key: ownKey }: Message, bus: number, key: number): Record<string, string> {
  const tags: Record<string, string> = { bus: String(bus), message: name };
  // The node that the DBC names is not the sender of a frame from another address.
  if (sender && sourceAddressOf(key) === sourceAddressOf(ownKey)) tags.source = sender;
  if (!isJ1939) return { ...tags, can_id: formatKey(key) };
  const destination = destinationAddressOf(key);
  if (destination !== undefined) tags.destination_address = hex(destination, 2);
  return { ...tags, pgn: String(pgnOf(key)), source_address: hex(sourceAddressOf(key), 2) };
}
