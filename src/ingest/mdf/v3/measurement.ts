// Reads the description of an MDF 2 or 3 file: its header, groups and channels.
import { remember } from "../../../base/support/collections.js";
import { MICROS } from "../../microseconds.js";
import { parseComment, tagValue } from "../comments.js";
import { type Conversion, linear } from "../conversions.js";
import type { Piece } from "../data-stream.js";
import type { MdfFile } from "../file.js";
import type { Identification } from "../identification.js";
import { type Channel, type DataGroup, type Field, flawOf, type Group, type Measurement, type Tags } from "../model.js";
import { type Block, Blocks } from "./blocks.js";
import { conversionAt } from "./conversions.js";

const HEADER_ADDRESS = 64;
const SOURCE = { device: 2, can: 19 };

/** By the number of a data type. 0 to 3 have the file's byte order, 9 to 12 Motorola's and 13 to 16 Intel's. */
const NUMBERS = ["unsigned", "signed", "float", "float"] as const;
const TYPES = [...NUMBERS, undefined, undefined, undefined, "text", "bytes", ...NUMBERS, ...NUMBERS] as const;

export function readMeasurement(file: MdfFile, identification: Identification, encoding?: string): Measurement {
  const blocks = new Blocks(file, identification, encoding);
  const header = blocks.read(HEADER_ADDRESS, "HD");
  const comment = parseComment(file.unlessLost(() => blocks.text(header.uint32(8))) ?? "");
  const fields = ["author", "department", "project", "subject"]
    .map((key, index) => [key, tagValue(header.text(36 + 32 * index, 32))])
    .filter(([, value]) => value);
  return {
    ...startOf(header, identification),
    tags: { comment: tagValue(comment.text), ...Object.fromEntries(fields), ...comment.properties },
    dataGroups: new Groups(blocks).listAt(header.uint32(4)),
  };
}

/** The header has the local date and time as text. Since 3.20 it also has the local standard time, and its zone. */
function startOf(header: Block, { program }: Identification): Pick<Measurement, "start" | "isLocalTime"> {
  const [, day, month, year] = /^(\d\d)\D(\d\d)\D(\d{4})$/.exec(header.text(18, 10)) ?? [];
  const shown = Date.parse(`${year}-${month}-${day}T${header.text(28, 8)}Z`) * 1000;
  const stamp = Number((header.uint64(164) + 500n) / 1000n);
  if (stamp === 0) return { start: shown > 0 ? shown : undefined, isLocalTime: true };
  const zone = (header.uint16(172) << 16) >> 16;
  // asammdf and others store UTC instead. The text is then ahead by the zone, and not just by an hour of summer time.
  const ahead = Math.round((shown - stamp) / MICROS.hour);
  const isUtc =
    ahead === 0 || ahead === 1 ? ahead === zone && program.startsWith("amdf") : [0, 1].includes(ahead - zone);
  return { start: isUtc ? stamp : stamp - zone * MICROS.hour, isLocalTime: false };
}

class Groups {
  private count = 0;
  private readonly conversions = new Map<number, Conversion>();

  constructor(private readonly blocks: Blocks) {}

  listAt(first: number): DataGroup[] {
    const { blocks } = this;
    const described: [Block, Group[]][] = [];
    blocks.file.unlessLost(() => {
      for (const block of blocks.list(first, "DG"))
        blocks.file.unlessLost(() => {
          described.push([block, [...blocks.list(block.uint32(8), "CG")].map((group) => this.groupOf(group))]);
        });
    });
    // Records have no head, so only the blocks and the records that follow them can tell where uncounted ones end.
    for (const [block, groups] of described) {
      const links = [block.uint32(12), block.uint32(16)];
      if (groups.some(({ statedRecords }) => statedRecords !== 0)) for (const link of links) blocks.file.holds(link, 0);
    }
    return described.map(([block, groups]) => {
      const ids = block.uint16(22);
      if (ids > 2) blocks.file.damaged("a DG block has impossible ids");
      const data = this.dataAt(block.uint32(16), groups, ids);
      return { idBytes: Math.min(ids, 1), trailingBytes: ids >> 1, groups, data };
    });
  }

  private dataAt(address: number, groups: readonly Group[], idBytes: number): Piece[] {
    const { file, identification } = this.blocks;
    const stated = groups.reduce((sum, group) => sum + (group.statedRecords ?? 0) * (group.dataBytes + idBytes), 0);
    if (address === 0 || (stated === 0 && !identification.isUnfinalised)) return [];
    if (file.unlessLost(() => file.block(address, 0)) === undefined) return [];
    const room = file.endOfSpaceAt(address) - address;
    if (identification.isUnfinalised) return [{ address, length: room }];
    if (file.holds(address, stated) && stated > room) file.damaged(`the records at byte ${address} run into a block`);
    return [{ address, length: Math.min(stated, room) }];
  }

  private groupOf(block: Block): Group {
    const { blocks } = this;
    const dataBytes = block.uint16(20);
    const [name = ""] = parseComment(blocks.text(block.uint32(12))).text.split("\n");
    const tags = { group: tagValue(name), group_number: String(++this.count) };
    return {
      name: `group ${this.count}`,
      recordId: block.uint16(16),
      statedRecords: blocks.identification.isUnfinalised ? undefined : block.uint32(22),
      dataBytes,
      invalidationBytes: 0,
      holdsVariableData: false,
      isBusEvent: false,
      channels: [...blocks.list(block.uint32(8), "CN")].map((channel) => this.channelOf(channel, dataBytes, tags)),
    };
  }

  private channelOf(block: Block, dataBytes: number, groupTags: Tags): Channel {
    const { blocks } = this;
    const { isBigEndian, hasVaxFloats } = blocks.identification;
    const [isMaster, firstBit, bitCount] = [block.uint16(24) === 1, block.uint16(186), block.uint16(188)];
    const [dataType, conversionLink] = [block.uint16(190), block.uint32(8)];
    const isVirtual = isMaster && bitCount === 0;
    const field: Field = {
      type: isVirtual ? "virtual" : (TYPES[dataType] ?? "bytes"),
      byteOffset: block.uint16(226) + (firstBit >> 3),
      bitOffset: firstBit & 7,
      bitCount,
      isBigEndian: dataType < 4 ? isBigEndian : dataType < 13,
    };
    const conversion = conversionLink
      ? remember(this.conversions, conversionLink, () => conversionAt(blocks, conversionLink))
      : undefined;
    const isVax = (dataType >= 4 && dataType <= 6) || (hasVaxFloats && field.type === "float");
    const samplingInterval = block.double(210);
    return {
      ...field,
      name: (blocks.text(block.uint32(218)) || block.text(26, 32)).trim(),
      unit: isVirtual && samplingInterval > 0 ? "s" : (conversion?.unit ?? ""),
      tags: {
        ...groupTags,
        ...this.sourceAt(block.uint32(12)),
        comment: tagValue(block.text(58, 128)) || tagValue(parseComment(blocks.text(block.uint32(20))).text),
      },
      masterOf: isMaster ? "time" : undefined,
      conversion: isVirtual && samplingInterval > 0 ? linear(samplingInterval, 0) : conversion,
      encoding: blocks.encoding,
      invalidationBits: [],
      unreadableAs: isVax ? "VAX floats" : flawOf(field, dataBytes),
    };
  }

  private sourceAt(address: number): Tags {
    if (address === 0) return {};
    const block = this.blocks.read(address, "CE");
    const textAt = (offset: number, length: number): string => tagValue(block.text(offset, length));
    if (block.uint16(4) === SOURCE.device) return { source: textAt(12, 80), source_path: textAt(92, 32) };
    if (block.uint16(4) !== SOURCE.can) return {};
    return { bus: String(block.uint32(10)), message: textAt(14, 36), source: textAt(50, 36) };
  }
}
