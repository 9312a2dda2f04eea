// Parquet has no units, and no type for a duration. Arrow's writers put both in a schema of their own, as a FlatBuffer.
// flechette could read it, but it trusts the lengths in a damaged one, and runs out of memory.

/** The positions of the fields that are read, in Arrow's tables Message, Schema, Field, KeyValue and Duration. */
const SLOTS = { schema: 2, fields: 1, name: 0, typeCode: 2, type: 3, metadata: 6, key: 0, value: 1, unit: 0 };
const DURATION = { typeCode: 18, units: ["s", "ms", "us", "ns"], defaultUnit: 1 };
const CONTINUATION_MARK = -1;

/** A table of a FlatBuffer. Reading outside the bytes throws. */
class Table {
  constructor(
    private readonly bytes: Buffer,
    private readonly start: number,
  ) {}

  /** Undefined if the field has its default. */
  private positionOf(slot: number): number | undefined {
    const { bytes, start } = this;
    const layout = start - bytes.readInt32LE(start);
    const entry = 4 + 2 * slot;
    const offset = entry < bytes.readUInt16LE(layout) ? bytes.readUInt16LE(layout + entry) : 0;
    return offset === 0 ? undefined : start + offset;
  }

  private targetOf(slot: number): number | undefined {
    const position = this.positionOf(slot);
    return position && position + this.bytes.readUInt32LE(position);
  }

  /** A number below 256. */
  small(slot: number): number | undefined {
    const position = this.positionOf(slot);
    return position && this.bytes.readUInt8(position);
  }

  text(slot: number): string {
    const start = this.targetOf(slot);
    return start ? this.bytes.toString("utf8", start + 4, start + 4 + this.bytes.readUInt32LE(start)) : "";
  }

  table(slot: number): Table | undefined {
    const start = this.targetOf(slot);
    return start ? new Table(this.bytes, start) : undefined;
  }

  tables(slot: number): Table[] {
    const { bytes } = this;
    const start = this.targetOf(slot);
    const found: Table[] = [];
    if (!start) return found;
    for (let position = start + 4; found.length < bytes.readUInt32LE(start); position += 4)
      found.push(new Table(bytes, position + bytes.readUInt32LE(position)));
    return found;
  }
}

/** The units of the columns, by name. `encoded` is the value of the file's key `ARROW:schema`. */
export function arrowUnits(encoded: Uint8Array): Map<string, string | undefined> {
  const bytes = Buffer.from(Buffer.from(encoded).toString(), "base64");
  const root = bytes.readInt32LE(0) === CONTINUATION_MARK ? 8 : 4;
  const fields = new Table(bytes, root + bytes.readUInt32LE(root)).table(SLOTS.schema)?.tables(SLOTS.fields) ?? [];
  return new Map(fields.map((field) => [field.text(SLOTS.name), unitOf(field)]));
}

function unitOf(field: Table): string | undefined {
  if (field.small(SLOTS.typeCode) === DURATION.typeCode)
    return DURATION.units[field.table(SLOTS.type)?.small(SLOTS.unit) ?? DURATION.defaultUnit];
  const entry = field.tables(SLOTS.metadata).find((each) => /^units?$/i.test(each.text(SLOTS.key)));
  return entry?.text(SLOTS.value);
}
