import { at, present } from "../../../base/support/collections.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { OperatorOf, ScanWork, View } from "../optimizer/operators.js";
import { quantityIndexOf } from "../optimizer/value-ranges.js";
import { Pipeline } from "../rows/pipeline.js";
import { NO_VALUE, rangeKeysOf } from "../rows/range-keys.js";
import { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { samplesWithInstances } from "./masks.js";
import { type Pass, passesOf, rowsToScan, viewNumbers } from "./passes.js";
import { ALL_TIME } from "./read.js";
import { LENGTH, PARTS, type Part, partsFor } from "./statistics.js";
import { columnsOfBinning, instanceColumns, nameOf, type SummaryColumn } from "./summary-columns.js";

// A scan summarises the samples of each view by value range, without a sort.

/** What the inspection of samples reads. */
const INSPECTED_PARTS: readonly Part[] = ["ticks", "pieces", "first_at", "low_value", "high_value"];
/** All other parts are the same whether a sample counts whole, or only as far as it is in an instance. */
const CLIPPED_PARTS: readonly Part[] = ["ticks", "area"];
const MARKS_PER_BREAKPOINT = 4;
/** Samples without a length get range keys below all others. A key of their own would make every sample dearer to group. */
const [NO_LENGTH, BACKWARDS] = [NO_VALUE - 1, NO_VALUE - 2];

/** A summary for each view, container, instance and value range. There may be several of each. */
export function groupedScan(lowering: Lowering, operator: OperatorOf<"grouped_scan">): Query {
  const { scan } = operator;
  const passes = passesOf(lowering, scan);
  const hasMasks = passes.some(({ masked }) => masked);
  const relations = new Relations();
  const pipeline = new Pipeline(relations, passes, ({ ranges }) => lowering.schedule.nameOf(ranges.channel));
  const samples = hasMasks
    ? samplesWithInstances(lowering, operator, relations, pipeline.name)
    : rowsToScan(lowering, passes);
  const node = pipeline.column("job_node", ({ node }) => node);
  const rows = S.select(["s.*", { v1: "s.value" }, "j.*"], {
    from: [pipeline.add("samples", samples), "s"],
    joins: [S.join(pipeline.table, "j", S.eq(node, "s.node"))],
  });

  const program = new RowProgram();
  const quantities = rangeKeysOf(pipeline, program, MARKS_PER_BREAKPOINT);
  const [first, ...otherKeys] = quantities.flatMap(({ keys }) => keys);
  const byLength = S.cases(
    [
      [S.gt("tend", "tstart"), present(first)],
      [S.eq("tend", "tstart"), NO_LENGTH],
    ],
    BACKWARDS,
  );
  const summary = (columns: readonly SummaryColumn[], length: S.In, prefix = ""): Record<string, Expr> =>
    Object.fromEntries(
      columns.map((column) => [prefix + nameOf(column), PARTS[column[0]].of(at(quantities, column[1]).value, length)]),
    );
  const lastEnd = { last_end: S.call("max", "tend") };
  const owner = ["node", "container_id"];
  if (!hasMasks) {
    const key = program.bind("cell", byLength);
    return relations.finish(
      S.select([...owner, { time_direction: directionOf(key) }, summary(columnsFor(scan), LENGTH), lastEnd], {
        from: program.apply(relations, pipeline.name, pipeline.add("rows", rows)),
        groupBy: [...owner, key, ...otherKeys],
      }),
    );
  }

  // The key is odd for a sample that the whole channel has already counted with an earlier instance.
  const key = program.bind("cell", S.add(S.multiply(byLength, 2), S.when("is_repeat", 1, 0)));
  const isPerInstance = pipeline.parameter("per_instance", ({ masked }) => masked?.mask?.perInstance ?? false);
  const instance = program.bind(
    "instance",
    S.when(S.isNull("mask_start"), ALL_TIME.tend, S.when(isPerInstance, "mask_start", ALL_TIME.tstart)),
  );
  const clippedLength = program.bind(
    "clipped_length",
    S.subtract(
      S.when(S.lt("tend", "mask_end"), "tend", "mask_end"),
      S.when(S.gt("tstart", "mask_start"), "tstart", "mask_start"),
    ),
  );
  const isClipped = ([part]: SummaryColumn): boolean => CLIPPED_PARTS.includes(part);
  const ofWholes = passes.some(({ whole }) => whole) ? columnsFor(scan, ({ mask }) => !mask).filter(isClipped) : [];
  const ofMasked = columnsFor(scan, ({ mask }) => mask !== undefined).filter(isClipped);
  const ofBoth = columnsFor(scan).filter((column) => !isClipped(column));
  const groups = S.select(
    [
      ...owner,
      { range_key: key, instance_key: instance, mask_end: S.call("max", "mask_end") },
      summary([...ofBoth, ...ofWholes], LENGTH),
      summary(ofMasked, clippedLength, "clipped_"),
      lastEnd,
    ],
    {
      from: program.apply(relations, pipeline.name, pipeline.add("rows", rows)),
      groupBy: [...owner, instance, key, ...otherKeys],
    },
  );
  const names = (columns: readonly SummaryColumn[]): string[] => columns.map(nameOf);
  const columns = { ofBoth: names(ofBoth), ofWholes: names(ofWholes), ofMasked: names(ofMasked) };
  return relations.finish(summariesOfViews(lowering, scan, passes, pipeline.add("groups", groups), columns));
}

/** 1 for samples that end after they start, 0 for those without a length, and -1 for all others. */
const directionOf = (key: S.In): Expr => S.call("least", S.subtract(key, NO_LENGTH), 1);

/** The columns that the consumers of some views read, and those that every summary has. */
function columnsFor(
  { histograms, reductions }: ScanWork,
  isMeant: (view: View) => boolean = () => true,
): SummaryColumn[] {
  return [
    ...INSPECTED_PARTS.map((part): SummaryColumn => [part, 0]),
    ...histograms.filter(({ view }) => isMeant(view)).flatMap(columnsOfBinning),
    ...reductions
      .filter(({ view }) => isMeant(view))
      .flatMap(({ consumer, view }) =>
        partsFor([consumer]).map((part): SummaryColumn => [part, quantityIndexOf(view.ranges, consumer.of)]),
      ),
  ];
}

/** Makes a summary of each group for each of its pass's views that it counts for. */
function summariesOfViews(
  lowering: Lowering,
  scan: ScanWork,
  passes: readonly Pass[],
  groups: Table,
  { ofBoth, ofWholes, ofMasked }: Record<"ofBoth" | "ofWholes" | "ofMasked", readonly string[]>,
): Query {
  const numberOf = viewNumbers(lowering, scan);
  const views = passes.flatMap(({ node, whole, masked }) =>
    [whole, masked].flatMap((view) =>
      view
        ? [
            {
              pass_node: node,
              view_node: numberOf(view),
              is_masked: view === masked,
              per_instance: view.mask?.perInstance ?? false,
            },
          ]
        : [],
    ),
  );
  const instance = {
    instance_start: S.when("per_instance", "instance_key", ALL_TIME.tstart),
    instance_end: S.when("per_instance", "mask_end", ALL_TIME.tend),
  };
  const clipped = [...ofWholes, ...ofMasked].map((name) => ({
    [name]: S.when(
      "is_masked",
      ofMasked.includes(name) ? `clipped_${name}` : S.NULL,
      ofWholes.includes(name) ? name : undefined,
    ),
  }));
  const parts = Object.assign({}, ...ofBoth.map((name) => ({ [name]: name })), ...clipped, {
    first_at: S.call("greatest", "first_at", S.when("per_instance", "instance_key")),
  });
  // A repeat always has a length, so rounding its key in either direction will do.
  const direction = directionOf(S.call("integer_divide", "range_key", 2));
  return S.select(
    [
      { node: "view_node" },
      "container_id",
      instanceColumns(scan).length > 0 ? instance : {},
      { time_direction: direction },
      parts,
      "last_end",
    ],
    {
      from: groups,
      joins: [S.join(S.values(views), "v", S.eq("pass_node", "node"))],
      where: S.when("is_masked", S.isNotNull("mask_end"), S.eq(S.remainder("range_key", 2), 0)),
    },
  );
}
