import { remember } from "../../../base/support/collections.js";
import { tagValue } from "../comments.js";
import { type Channel, type Field, flawOf, type Tags } from "../model.js";
import type { Block, Blocks } from "./blocks.js";
import { Conversions } from "./conversions.js";
import { dataAt } from "./data.js";

const KIND = { variableLength: 1, master: 2, virtualMaster: 3, maximumLength: 5, virtual: 6 };
const FLAG = { allInvalid: 1, hasInvalidationBit: 2, dataStream: 1 << 17 };
/** The types before CAN are "none" and "other". */
const FIRST_BUS_TYPE = 2;
const DEEPEST_STRUCTURE = 64;

/** By the number of a data type. Those of numbers come in pairs: Intel's byte order, and then Motorola's. */
const NUMBER_TYPES = ["unsigned", "signed", "float"] as const;
const ENCODINGS: Record<number, string> = {
  6: "windows-1252",
  7: "utf-8",
  8: "utf-16le",
  9: "utf-16be",
  17: "by its mark",
};
const UNREADABLE_TYPES: Record<number, string> = {
  11: "MIME data",
  12: "MIME data",
  13: "CANopen dates",
  14: "CANopen times",
  15: "complex numbers",
  16: "complex numbers",
};
const MASTERS = ["time", "time", "angle", "distance", "index"] as const;

/** What the channels of one group have in common. */
export interface GroupContext {
  readonly dataBytes: number;
  readonly invalidationBytes: number;
  readonly tags: Tags;
}

/** Reads CN blocks, and the SI blocks that say where a channel or a group was measured. */
export class Channels {
  private readonly conversions: Conversions;
  private readonly variableData = new Map<number, Channel["variableData"]>();
  private readonly sources = new Map<number, Tags>();

  constructor(
    private readonly blocks: Blocks,
    private readonly isOpenEnded: boolean,
  ) {
    this.conversions = new Conversions(blocks);
  }

  sourceAt(address = 0): Tags {
    if (address === 0) return {};
    return remember(this.sources, address, () => {
      const { links, data } = this.blocks.read(address, "SI");
      const [name, path, comment] = links.slice(0, 3).map((link) => this.blocks.comment(link));
      const bus = data.readUInt8(1) >= FIRST_BUS_TYPE ? comment?.properties.ChannelNo : undefined;
      const tags = { source: name?.text, source_path: path?.text, bus };
      return Object.fromEntries(Object.entries(tags).flatMap(([key, text]) => (text ? [[key, tagValue(text)]] : [])));
    });
  }

  listAt(first: number, group: GroupContext): Channel[] {
    const byAddress = new Map<number, Channel>();
    const sizeLinks = new Map<Channel, number | undefined>();
    const addList = (address: number, structure: Channel | undefined, depth: number): void => {
      if (depth > DEEPEST_STRUCTURE) this.blocks.file.damaged(`its structures nest too deeply at byte ${address}`);
      for (const block of this.blocks.list(address, "CN")) {
        const parts = block.links[1] ?? 0;
        const partsKind = parts === 0 ? undefined : this.blocks.head(parts).kind;
        if (partsKind === "") this.blocks.file.damaged(`a link leads to byte ${parts}, where no block begins`);
        const channel = this.channelOf(block, partsKind, group, structure);
        byAddress.set(block.address, channel);
        if (block.data.readUInt8(0) === KIND.maximumLength) sizeLinks.set(channel, block.links[5]);
        if (partsKind === "CN") addList(parts, channel, depth + 1);
      }
    };
    addList(first, undefined, 0);
    for (const [channel, link = 0] of sizeLinks) channel.sizeChannel = byAddress.get(link);
    return [...byAddress.values()];
  }

  private channelOf(block: Block, partsKind: string | undefined, group: GroupContext, structure?: Channel): Channel {
    const { blocks } = this;
    const { data } = block;
    const [, , name, source, conversionLink, dataLink = 0, unit, comment] = block.links;
    const [kind, sync, dataType] = [data.readUInt8(0), data.readUInt8(1), data.readUInt8(2)];
    const [flags, invalidationBit] = [data.readUInt32LE(12), data.readUInt32LE(16)];
    const field = fieldOf(data, partsKind === "CN");
    const conversion = conversionLink ? this.conversions.at(conversionLink) : undefined;
    // Some writers set the flag in groups that have no invalidation bytes.
    const ownBits = flags & FLAG.hasInvalidationBit && group.invalidationBytes > 0 ? [invalidationBit] : [];
    const isVariable = kind === KIND.variableLength;
    const reasons: [holds: unknown, plural: string | undefined][] = [
      [partsKind === "CA", "arrays"],
      [(partsKind && partsKind !== "CN") || kind > KIND.virtual || flags & FLAG.dataStream, "dynamic data of MDF 4.3"],
      [structure?.unreadableAs, structure?.unreadableAs],
      [structure?.variableData !== undefined, "parts of values of variable length"],
      [dataType > 10 && !ENCODINGS[dataType], UNREADABLE_TYPES[dataType] ?? `channels of data type ${dataType}`],
      [isVariable && dataType < 6, "numbers of variable length"],
      [ownBits.some((bit) => bit >= 8 * group.invalidationBytes), "channels that lie outside their record"],
      [true, flawOf(isVariable ? { ...field, type: "unsigned" } : field, group.dataBytes)],
    ];
    return {
      ...field,
      name: blocks.text(name).trim(),
      unit: blocks.text(unit).trim() || (conversion?.unit ?? ""),
      tags: { ...group.tags, ...this.sourceAt(source), comment: tagValue(blocks.text(comment)) },
      masterOf: kind === KIND.master || kind === KIND.virtualMaster ? (MASTERS[sync] ?? "index") : undefined,
      conversion,
      encoding: ENCODINGS[dataType],
      invalidationBits: [...(structure?.invalidationBits ?? []), ...ownBits],
      isAllInvalid: structure?.isAllInvalid || (flags & FLAG.allInvalid) !== 0,
      structure,
      variableData: isVariable ? remember(this.variableData, dataLink, () => this.variableDataAt(dataLink)) : undefined,
      unreadableAs: reasons.find(([holds]) => holds)?.[1],
    };
  }

  private variableDataAt(address: number): Channel["variableData"] {
    const { blocks } = this;
    const isGroup = address !== 0 && blocks.file.unlessLost(() => blocks.head(address).kind) === "CG";
    return isGroup
      ? Number(blocks.read(address, "CG").data.readBigUInt64LE(0))
      : dataAt(blocks, address, this.isOpenEnded).data;
  }
}

function fieldOf(data: Buffer, hasMembers: boolean): Field {
  const [kind, dataType] = [data.readUInt8(0), data.readUInt8(2)];
  const isVirtual = kind === KIND.virtualMaster || kind === KIND.virtual;
  const other = ENCODINGS[dataType] ? "text" : hasMembers ? "structure" : "bytes";
  return {
    type: isVirtual ? "virtual" : (NUMBER_TYPES[dataType >> 1] ?? other),
    bitOffset: data.readUInt8(3),
    byteOffset: data.readUInt32LE(4),
    bitCount: data.readUInt32LE(8),
    isBigEndian: dataType < 6 && dataType % 2 === 1,
  };
}
