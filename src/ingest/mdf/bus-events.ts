// Bus logging: groups in which each record is a frame, in a structure whose members have names that ASAM has fixed.
import { FD_LENGTHS, type Frame, LARGEST_ID } from "../can/frame.js";
import type { ByteValues } from "./byte-values.js";
import { type Channel, type Group, isNumeric } from "./model.js";
import { dropInvalid, plainNumbers } from "./numbers.js";
import type { Batch } from "./records.js";

const CAN_EVENT = /^CAN_(Data|Remote|Error|Overload)Frame$/;
const ANY_EVENT = /^(CAN|LIN|FLX|MOST|ETH|K_?Line)_\w+$/;
const EVENT_NOUNS = new Map(
  Object.entries({ CAN_RemoteFrame: "remote frame", CAN_ErrorFrame: "error frame", LIN_Frame: "LIN frame" }),
);

export interface BusEvent {
  /** What to call one, if it is left out. */
  readonly noun: string;
  /** The channels that describe it. The group's others are signals that the logger has decoded. */
  readonly channels: ReadonlySet<Channel>;
  /** Set if it is a CAN data frame that can be read. By the member's own name, such as `ID`. */
  readonly frame?: { readonly numbers: ReadonlyMap<string, Channel>; readonly payload: Channel };
}

export function busEventOf({ channels, isBusEvent }: Group): BusEvent | undefined {
  const name = channels
    .filter((channel) => !channel.masterOf && (channel.type === "structure" || channel.name.includes(".")))
    .map((channel) => channel.name.split(".")[0] ?? "")
    .find((prefix) => CAN_EVENT.test(prefix) || (isBusEvent && ANY_EVENT.test(prefix)));
  if (name === undefined) return undefined;
  const own = channels.filter(
    (channel) => channel.name === name || channel.name.startsWith(`${name}.`) || channel.structure?.name === name,
  );
  const readable = own.filter(({ unreadableAs }) => !unreadableAs);
  const byMember = (members: Channel[]): Map<string, Channel> =>
    new Map(members.map((channel) => [channel.name.split(".").at(-1) ?? "", channel]));
  const numbers = byMember(readable.filter(isNumeric));
  const payload = byMember(readable).get("DataBytes");
  const isFrame = name === "CAN_DataFrame" && numbers.has("ID") && payload;
  return {
    noun: EVENT_NOUNS.get(name) ?? `${name} event`,
    channels: new Set(own),
    frame: isFrame ? { numbers, payload } : undefined,
  };
}

/** The frames in a batch. `onLost` is called for each whose id or data are invalid or missing. */
export function* framesIn(
  batch: Batch,
  times: Float64Array,
  { numbers, payload }: NonNullable<BusEvent["frame"]>,
  payloads: ByteValues,
  onLost: () => void,
): Generator<Frame> {
  const [ids, buses, flags, lengths, codes] = ["ID", "BusChannel", "IDE", "DataLength", "DLC"].map((member) => {
    const channel = numbers.get(member);
    if (!channel) return undefined;
    const values = plainNumbers(channel, batch);
    dropInvalid(channel, batch, values);
    return values;
  });
  if (!ids) return;
  dropInvalid(payload, batch, ids);
  const bytesAt = payloads.of(batch);
  for (let index = 0; index < times.length; index++) {
    const [time, id, bytes] = [times[index] as number, ids[index] as number, bytesAt(index)];
    if (Number.isNaN(time + id) || !bytes) {
      onLost();
      continue;
    }
    const stated = lengths?.[index] ?? FD_LENGTHS[codes?.[index] ?? -1] ?? bytes.length;
    const bus = buses?.[index] ?? Number.NaN;
    yield {
      time,
      bus: Number.isNaN(bus) ? (batch.group.bus ?? 1) : bus,
      id: id & LARGEST_ID,
      // The highest bit of the id may mark it as extended, instead of a member.
      isExtended: id >>> 31 === 1 || Boolean(flags?.[index]),
      bytes,
      offset: 0,
      length: stated >= 0 ? Math.min(Math.floor(stated), bytes.length) : 0,
      place: time,
    };
  }
}

/**
 * Merges streams of frames by time, since one id may be in several groups, such as those for sent and received frames.
 * Each stream keeps its own order, so that a clock that steps back is still noticed.
 */
export function* merged(streams: readonly Generator<Frame>[]): Generator<Frame> {
  if (streams.length === 1 && streams[0]) return yield* streams[0];
  /** The next frame of each stream, the latest first. */
  const heads: { frame: Frame; stream: Generator<Frame> }[] = [];
  const advance = (stream: Generator<Frame>): void => {
    const { done, value: frame } = stream.next();
    if (done) return;
    const index = heads.findLastIndex((head) => head.frame.time > frame.time);
    heads.splice(index + 1, 0, { frame, stream });
  };
  for (const stream of streams) advance(stream);
  for (let head = heads.pop(); head; head = heads.pop()) {
    yield head.frame;
    advance(head.stream);
  }
}
