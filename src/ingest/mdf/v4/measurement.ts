// Reads the description of an MDF 4 file: its header, data groups and channel groups.
import { tagValue } from "../comments.js";
import type { Piece } from "../data-stream.js";
import { type MdfFile, uint64At } from "../file.js";
import type { Identification } from "../identification.js";
import type { DataGroup, Group, Measurement } from "../model.js";
import { type Block, Blocks } from "./blocks.js";
import { Channels } from "./channels.js";
import { type Data, dataAt, pieceAt } from "./data.js";

const HEADER_ADDRESS = 64;
const LOCAL_TIME = 1;
const GROUP_FLAG = { variableData: 1, busEvent: 2, remoteMaster: 8 };
const BUS_SOURCE = 2;

export function readMeasurement(file: MdfFile, identification: Identification): Measurement {
  const blocks = new Blocks(file);
  if (identification.isOpenEnded) blocks.visitAll(HEADER_ADDRESS);
  const { links, data } = blocks.read(HEADER_ADDRESS, "HD");
  const comment = file.unlessLost(() => blocks.comment(links[5]));
  const nanoseconds = data.readBigUInt64LE(0);
  return {
    start: nanoseconds === 0n ? undefined : Number((nanoseconds + 500n) / 1000n),
    isLocalTime: (data.readUInt8(12) & LOCAL_TIME) !== 0,
    tags: { comment: tagValue(comment?.text ?? ""), ...comment?.properties },
    dataGroups: new Groups(blocks, identification).listAt(links[0] ?? 0),
  };
}

class Groups {
  private readonly channels: Channels;
  private count = 0;
  private readonly owners = new Map<number, DataGroup>();
  private readonly masterLinks = new Map<Group, number | undefined>();

  constructor(
    private readonly blocks: Blocks,
    private readonly identification: Identification,
  ) {
    this.channels = new Channels(blocks, identification.isOpenEnded);
  }

  listAt(first: number): DataGroup[] {
    const { file } = this.blocks;
    const dataGroups: DataGroup[] = [];
    file.unlessLost(() => {
      for (const block of this.blocks.list(first, "DG"))
        file.unlessLost(() => dataGroups.push(this.dataGroupOf(block)));
    });
    for (const [group, link = 0] of this.masterLinks) group.timedBy = this.owners.get(link);
    return dataGroups;
  }

  private dataGroupOf({ address, links, data }: Block): DataGroup {
    const { blocks } = this;
    const idBytes = data.readUInt8(0);
    if (![0, 1, 2, 4, 8].includes(idBytes)) blocks.file.damaged(`the DG block at byte ${address} has impossible ids`);
    const stored = dataAt(blocks, links[2] ?? 0, this.identification.isOpenEnded);
    const groupBlocks = [...blocks.list(links[1] ?? 0, "CG")];
    const groups = groupBlocks.map((block) => this.groupOf(block));
    const invalidation = groups.length === 1 && groups[0] ? this.invalidationOf(stored, groups[0]) : undefined;
    const dataGroup = { idBytes, trailingBytes: 0, groups, data: stored.data, invalidation };
    if (groupBlocks[0] && groups.length === 1) this.owners.set(groupBlocks[0].address, dataGroup);
    return dataGroup;
  }

  private invalidationOf(
    { data, invalidationLinks }: Data,
    { dataBytes, invalidationBytes }: Group,
  ): Piece[] | undefined {
    if (!invalidationLinks || invalidationBytes === 0) return undefined;
    const pieces: Piece[] = [];
    this.blocks.file.unlessLost(() => {
      for (const [index, { length }] of data.entries()) {
        const link = invalidationLinks[index];
        const records = Math.floor(length / Math.max(1, dataBytes));
        pieces.push(link ? pieceAt(this.blocks, link) : { address: undefined, length: records * invalidationBytes });
      }
    });
    return pieces;
  }

  private groupOf({ links, data }: Block): Group {
    const { blocks } = this;
    const [, firstChannel = 0, nameLink, source, , comment, master] = links;
    const flags = data.readUInt16LE(16);
    const holdsVariableData = (flags & GROUP_FLAG.variableData) !== 0;
    const number = holdsVariableData ? 0 : ++this.count;
    const ownName = tagValue(blocks.text(nameLink));
    const name = ownName || tagValue(blocks.text(comment));
    const isMessage = source && blocks.read(source, "SI").data.readUInt8(0) === BUS_SOURCE;
    const sourceTags = this.channels.sourceAt(source);
    const tags = { group: name, group_number: String(number), ...sourceTags, message: isMessage ? ownName : "" };
    const [dataBytes, invalidationBytes] = holdsVariableData ? [0, 0] : [data.readUInt32LE(24), data.readUInt32LE(28)];
    const group = {
      name: `group ${number}`,
      recordId: uint64At(data, 0),
      statedRecords: this.identification.isUnfinalised ? undefined : uint64At(data, 8),
      dataBytes,
      invalidationBytes,
      holdsVariableData,
      isBusEvent: (flags & GROUP_FLAG.busEvent) !== 0,
      bus: Number(sourceTags.bus ?? /^CAN(\d+)\b/.exec(sourceTags.source_path ?? "")?.[1]) || undefined,
      channels: holdsVariableData ? [] : this.channels.listAt(firstChannel, { dataBytes, invalidationBytes, tags }),
    };
    if (flags & GROUP_FLAG.remoteMaster) this.masterLinks.set(group, master);
    return group;
  }
}
