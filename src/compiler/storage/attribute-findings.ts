import { unique, uniqueBy } from "../../base/support/collections.js";
import { inputsOf } from "../../language/ir/formula.js";
import type { Attribute } from "../../language/ir/track.js";
import * as S from "../../sql/build.js";
import type { Expr, Query, Relation } from "../../sql/tree.js";
import type { Lowering } from "../signals/context.js";
import type { Relations } from "../signals/rows/relations.js";
import { attributesOf, attributesRead, containerTags } from "../signals/silver/containers.js";
import { readAttribute } from "../signals/silver/conversions.js";
import { KINDS } from "./kinds/index.js";
import { inContainers, logFindings } from "./run-log.js";

const { expr } = S;

/** Such as `tag.site`. The report's `attributeSpans` use the same text, so a finding can point into the source. */
const subjectOf = ({ source, name }: Pick<Attribute, "source" | "name">): string => `${source}.${name}`;

/** A tag that is missing, or that cannot be parsed, counts as no data. That could hide a mistake, so it is logged. */
export function attributeFindings(lowering: Lowering, relations: Relations): Query[] {
  const names = unique(
    attributesRead(lowering).flatMap(({ attribute }) => (attribute.source === "tag" ? [attribute.name] : [])),
  );
  if (names.length === 0) return unreadableValues(lowering, undefined);
  const wanted = S.values(
    names.map((name) => ({ wanted_key: S.text(name), subject: S.text(subjectOf({ source: "tag", name })) })),
  );
  const tags = relations.add("container_tag_rows", containerTags(lowering));
  return [unknownTags(tags, wanted), nearlyMatchingTags(tags, wanted), ...unreadableValues(lowering, tags)];
}

function unknownTags(tags: Relation, wanted: Relation): Query {
  const keys = S.select(["tag_key"], { from: tags, distinct: true, where: S.isNotNull("tag_key") });
  const edits = S.call("levenshtein", S.call("lower", "w.wanted_key"), S.call("lower", "k.tag_key"));
  const nearestFirst = S.window(["w.wanted_key"], [S.ne("w.wanted_key", "k.tag_key"), edits, "k.tag_key"]);
  const ranked = S.select(["w.*", "k.tag_key", { key_rank: S.over(nearestFirst, "row_number") }], {
    from: [wanted, "w"],
    joins: [S.leftJoin(keys, "k")],
  });
  const hint = S.shown(S.concat(S.text(" The nearest is `"), "tag_key", S.text("`.")), "");
  const message = ["No container has the tag `", expr("wanted_key"), "`, so it is no data everywhere.", hint];
  const applies = S.and(S.eq("key_rank", 1), S.not(S.same("wanted_key", "tag_key")));
  return logFindings([{ kind: "unknownTag", applies, message }], ranked, "subject");
}

/** Finds tags that some containers spell differently, such as `Site` where the others have `site`. */
function nearlyMatchingTags(tags: Relation, wanted: Relation): Query {
  const isExact = S.eq("w.wanted_key", "g.tag_key");
  const perContainer = S.select(
    [
      "w.wanted_key",
      "w.subject",
      "g.owner_id",
      { near_key: S.call("min", "g.tag_key") },
      { has_key: S.call("max", S.when(isExact, 1, 0)) },
    ],
    {
      from: [tags, "g"],
      joins: [S.join(wanted, "w", S.eq(S.call("squeezed", "w.wanted_key"), S.call("squeezed", "g.tag_key")))],
      groupBy: ["w.wanted_key", "w.subject", "g.owner_id"],
    },
  );
  const lacking = S.when(S.eq("has_key", 0), "owner_id");
  const counts = {
    near_count: S.call("count", lacking),
    near_example: S.call("min", lacking),
    near_text: S.call("min_by", "near_key", lacking),
    exact_count: S.call("sum", "has_key"),
  };
  const perTag = S.select(["wanted_key", "subject", counts], {
    from: perContainer,
    groupBy: ["wanted_key", "subject"],
  });
  const message = [
    "The tag `",
    expr("wanted_key"),
    "` is missing",
    ...inContainers("near_count", "near_example"),
    ", which has `",
    expr("near_text"),
    "` instead.",
  ];
  const applies = S.and(S.gt("near_count", 0), S.gt("exact_count", 0));
  return logFindings([{ kind: "unknownTag", applies, message }], perTag, "subject");
}

const WANTED_FORMS = {
  number: "a plain decimal, such as 12.5",
  integer: "a whole number",
  time: "an ISO time, such as 2025-04-27T05:20:54Z",
};

type Parsed = Attribute & { readonly as: keyof typeof WANTED_FORMS };

/** The tags and metrics that are read as numbers or times. */
function parsedAttributes({ report }: Lowering): Parsed[] {
  const sources = report.definitions.flatMap((definition) => KINDS[definition.kind].parsedSources(definition));
  const tracks = [...sources, ...inputsOf(...report.filters)];
  return attributesOf(uniqueBy(tracks, ({ key }) => key))
    .map(({ attribute }) => attribute)
    .filter((attribute): attribute is Parsed => attribute.as in WANTED_FORMS);
}

/** If a container has several values for one key, the lowest is used. */
const lowestValues = (tags: Relation): Query =>
  S.select(["owner_id", "tag_key", { tag_value: S.call("min", "tag_value") }], {
    from: tags,
    groupBy: ["owner_id", "tag_key"],
  });

/** This looks at all containers, not only the selected ones, because a filter drops those whose value it cannot parse. */
function unreadableValues(lowering: Lowering, tags: Relation | undefined): Query[] {
  const parsed = parsedAttributes(lowering);
  const describe = (attribute: Parsed): Record<string, Expr> => ({
    subject: S.text(subjectOf(attribute)),
    wanted_form: S.text(WANTED_FORMS[attribute.as]),
  });
  const isUnreadable = (value: Expr, as: Parsed["as"]): Expr =>
    S.and(S.ne(value, S.text("")), S.isNull(readAttribute({ value, kind: "text" }, as)));

  const metrics = lowering.silver.open("container_metrics", "m");
  const ofMetrics = parsed.flatMap((attribute) => {
    const column = attribute.source === "metric" ? metrics.exactly(attribute.name) : undefined;
    if (column?.kind !== "text") return [];
    return S.select([describe(attribute), { owner_id: S.cast(metrics.containerId, "string") }], {
      from: metrics.from,
      where: isUnreadable(S.cast(column.value, "string"), attribute.as),
    });
  });
  const ofTags = unique(parsed.map(({ as }) => as)).flatMap((as) => {
    const rows = parsed
      .filter((attribute) => attribute.source === "tag" && attribute.as === as)
      .map((attribute) => ({ tag_key: S.text(attribute.name), ...describe(attribute) }));
    if (!tags || rows.length === 0) return [];
    return S.select(["w.subject", "w.wanted_form", { owner_id: S.cast("g.owner_id", "string") }], {
      from: [lowestValues(tags), "g"],
      joins: [S.join(S.values(rows), "w", S.matching("w", "g", "tag_key"))],
      where: isUnreadable(expr("g.tag_value"), as),
    });
  });
  if (ofMetrics.length + ofTags.length === 0) return [];

  const counts = { unread_count: S.call("count_distinct", "owner_id"), unread_example: S.call("min", "owner_id") };
  const perAttribute = S.select(["subject", "wanted_form", counts], {
    from: S.unionAll([...ofMetrics, ...ofTags]),
    groupBy: ["subject", "wanted_form"],
  });
  const message = [
    expr("subject"),
    " counts as no data",
    ...inContainers("unread_count", "unread_example"),
    ", since its text there is not ",
    expr("wanted_form"),
    ".",
  ];
  return [logFindings([{ kind: "unreadableAttribute", applies: true, message }], perAttribute, "subject")];
}
