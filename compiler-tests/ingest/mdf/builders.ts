// Writes small MDF files block by block, for the features and faults that no program at hand writes.
import { deflateSync } from "node:zlib";

export const START_NS = 1_704_067_200_000_000_000n;

/** Takes pairs of a `Buffer` method's type and a value, such as `["UInt16LE", 3]`. */
export const packed = (...fields) =>
  Buffer.concat(
    fields.map(([type, value]) => {
      const bytes = Buffer.alloc(8);
      return bytes.subarray(0, bytes[`write${type}`](type.startsWith("Big") ? BigInt(value) : value));
    }),
  );
export const doubles = (...numbers) => packed(...numbers.map((number) => ["DoubleLE", number]));
const uint64s = (...numbers) => packed(...numbers.map((number) => ["BigUInt64LE", number]));
const uint32s = (...numbers) => packed(...numbers.map((number) => ["UInt32LE", number]));
const uint16s = (...numbers) => packed(...numbers.map((number) => ["UInt16LE", number]));
const padded = (bytes, length) => Buffer.concat([Buffer.from(bytes, "latin1")], length);

/** A value of variable length. */
export const sized = (bytes) => Buffer.concat([uint32s(Buffer.from(bytes).length), Buffer.from(bytes)]);

/** A link is a block, an address or nothing. `length` overrules the true one. */
export const block = (kind, links = [], ...data) => ({ kind, links, data: Buffer.concat(data), length: undefined });
export const text = (content, kind = "TX") => content && block(kind, [], Buffer.from(`${content}\0`));
export const data = (...bytes) => block("DT", [], ...bytes);
export const list = (blocks, next) =>
  block("DL", [next, ...blocks], uint32s(0, blocks.length), uint64s(...blocks.map(() => 0)));

export function deflated(bytes, { stated = bytes.length, method = 0 } = {}) {
  const zipped = deflateSync(bytes);
  return block("DZ", [], Buffer.from("DT"), Buffer.of(method, 0), uint32s(0), uint64s(stated, zipped.length), zipped);
}

function linked(blocks) {
  for (const [index, each] of blocks.entries()) each.links[0] = blocks[index + 1];
  return blocks[0];
}

/** `parameters` are numbers, or their bytes. A reference is a text, a conversion or nothing. */
export function conversion(type, parameters = [], references = [], name) {
  const numbers = Buffer.isBuffer(parameters) ? parameters : doubles(...parameters);
  const links = [text(name), 0, 0, 0, ...references.map((each) => (typeof each === "string" ? text(each) : each))];
  return block(
    "CC",
    links,
    Buffer.of(type, 0),
    uint16s(0, references.length, numbers.length / 8),
    doubles(0, 0),
    numbers,
  );
}

export const TYPE = { unsigned: 0, unsignedBE: 1, signed: 2, signedBE: 3, float: 4, utf8: 7, bytes: 10, complex: 15 };

export function channel(name, at, bits, options = {}) {
  const { kind = 0, sync = 0, type = TYPE.unsigned, bit = 0, flags = 0, invalidationBit = 0, members = [] } = options;
  const links = [
    0,
    options.array ?? linked(members),
    text(name),
    0,
    options.conversion,
    options.data,
    text(options.unit),
    0,
  ];
  return block(
    "CN",
    links,
    Buffer.of(kind, sync, type, bit),
    uint32s(at, bits, flags, invalidationBit),
    Buffer.alloc(52),
  );
}

export const master = (options) => channel("t", 0, 64, { kind: 2, sync: 1, type: TYPE.float, ...options });

export function group(channels, bytes, count, { id = 0, flags = 0, invalidationBytes = 0, name, timedBy } = {}) {
  const links = [0, linked(channels), text(name), 0, 0, 0, ...(timedBy ? [timedBy] : [])];
  return block("CG", links, uint64s(id, count), uint16s(flags, 0), uint32s(0, bytes, invalidationBytes));
}

export const dataGroup = (groups, records, idBytes = 0) =>
  block("DG", [0, linked(groups), records, 0], padded([idBytes], 8));

/** A data group with a time and one more channel, from rows of two doubles. */
export const series = (rows, { name = "x", groupName, ...options } = {}) =>
  dataGroup(
    [group([master(), channel(name, 8, 64, { type: TYPE.float, ...options })], 16, rows.length, { name: groupName })],
    data(doubles(...rows.flat())),
  );

/** Lays out the descriptions first and the data last, as a logger does. `unfinalised` are the flags of that name. */
export function mdf4(dataGroups, { start = START_NS, timeFlags = 0, unfinalised, comment, version = "4.10" } = {}) {
  const header = block(
    "HD",
    [linked(dataGroups), 0, 0, 0, 0, text(comment, "MD")],
    uint64s(start),
    uint32s(0, timeFlags),
    doubles(0, 0),
  );
  const all = new Set([header]);
  for (const { links } of all) for (const link of links) if (link?.kind) all.add(link);
  const isData = ({ kind }) => ["DT", "DZ"].includes(kind);
  const blocks = [...all].sort((a, b) => isData(a) - isData(b));
  const lengthOf = ({ links, data }) => 24 + 8 * links.length + data.length;
  const addresses = new Map();
  let end = 64;
  for (const each of blocks) {
    addresses.set(each, Math.ceil(end / 8) * 8);
    end = addresses.get(each) + lengthOf(each);
  }
  const file = padded(`${unfinalised === undefined ? "MDF     " : "UnFinMF "}${version}    test`, end);
  file.writeUInt16LE(unfinalised ?? 0, 60);
  for (const [each, address] of addresses) {
    const links = each.links.map((link) => addresses.get(link) ?? (link || 0));
    const head = [padded(`##${each.kind}`, 8), uint64s(each.length ?? lengthOf(each), links.length, ...links)];
    Buffer.concat([...head, each.data]).copy(file, address);
  }
  return file;
}

/** One data group of MDF 3. A group is `{ id, bytes, count, channels }`, and a channel `{ name, bit, bits, type, … }`. */
export function mdf3(groups, records, { ids = 0, isBigEndian = false, isUnfinalised = false, codePage = 0 } = {}) {
  const order = isBigEndian ? "BE" : "LE";
  const parts = [];
  let end = 64 + 164;
  const laidOut = (kind, length, fields) => {
    const bytes = padded(kind, length);
    for (const [offset, type, value] of [[2, "UInt16", length], ...fields])
      if (type === "text") Buffer.from(value, "latin1").copy(bytes, offset);
      else bytes[`write${type}${order}`](value, offset);
    return bytes;
  };
  const add = (...description) => {
    parts.push(laidOut(...description));
    end += parts.at(-1).length;
    return end - parts.at(-1).length;
  };
  const addChannel = (next, { name, bit, bits, type = 0, isMaster, interval = 0, extraBytes = 0, rule }) => {
    const parameters = rule?.numbers.map((number, index) => [46 + 8 * index, "Double", number]);
    const link = rule ? add("CC", 46 + 8 * parameters.length, [[42, "UInt16", rule.type], ...parameters]) : 0;
    const shorts = [
      [24, isMaster ? 1 : 0],
      [186, bit],
      [188, bits],
      [190, type],
      [226, extraBytes],
    ];
    return add("CN", 228, [
      [4, "UInt32", next],
      [8, "UInt32", link],
      [26, "text", name],
      [210, "Double", interval],
      ...shorts.map(([at, value]) => [at, "UInt16", value]),
    ]);
  };
  const addGroup = (next, { id = 0, bytes, count, channels }) =>
    add("CG", 26, [
      [4, "UInt32", next],
      [8, "UInt32", channels.reduceRight(addChannel, 0)],
      [16, "UInt16", id],
      [20, "UInt16", bytes],
      [22, "UInt32", count],
    ]);
  const first = groups.reduceRight(addGroup, 0);
  const link = add("DG", 28, [
    [8, "UInt32", first],
    [16, "UInt32", end + 28],
    [22, "UInt16", ids],
  ]);
  const identification = laidOut("", 64, [
    [0, "text", `${isUnfinalised ? "UnFinMF " : "MDF     "}3.10    test`],
    [24, "UInt16", Number(isBigEndian)],
    [30, "UInt16", codePage],
  ]);
  return Buffer.concat([
    identification,
    laidOut("HD", 164, [
      [4, "UInt32", link],
      [18, "text", "01:07:202414:30:00"],
    ]),
    ...parts,
    records,
  ]);
}

export const DBC =
  'BO_ 256 Engine: 2 Motor\n SG_ Speed : 0|16@1+ (0.5,0) [0|0] "rpm" Dash\n\nBO_ 2147483904 Trailer: 1 Axle\n SG_ Load : 0|8@1+ (1,0) [0|0] "t" Dash\n';

/** Unsorted frames with their payloads in a group of their own, as CANedge writes them. A frame is `[microseconds, id, bytes]`. */
export function busLog(frames, { offsets = true, others = [], ...options } = {}) {
  const payloads = group([], 0, 0, { id: 2, flags: 1 });
  const members = [
    channel("CAN_DataFrame.BusChannel", 0, 0, { kind: 6, conversion: conversion(1, [2, 0]) }),
    channel("CAN_DataFrame.ID", 6, 32),
    channel("CAN_DataFrame.DataBytes", 10, 64, { kind: 1, type: TYPE.bytes, data: payloads }),
  ];
  const time = channel("t", 0, 48, { kind: 2, sync: 1, conversion: conversion(1, [0, 1e-6]) });
  const described = [time, channel("CAN_DataFrame", 6, 96, { type: TYPE.bytes, members })];
  let offset = 0;
  const records = frames.map(([micros, id, bytes]) => {
    const record = [
      Buffer.of(1),
      uint64s(micros).subarray(0, 6),
      uint32s(id),
      uint64s(offsets ? offset : 0),
      Buffer.of(2),
      sized(bytes),
    ];
    offset += 4 + bytes.length;
    return Buffer.concat(record);
  });
  const stream = { ...data(Buffer.concat(records)), length: 24 };
  const groups = [group(described, 18, 0, { id: 1, flags: 6 }), payloads];
  return mdf4([dataGroup(groups, stream, 1), ...others], { unfinalised: offsets ? 0x25 : 0x65, ...options });
}
