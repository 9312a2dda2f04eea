import { parseXml, XmlElement } from "@rgrove/parse-xml";
import type { Tags } from "./model.js";

/** Some writers put a whole configuration into a comment, and every channel gets its recording's tags. */
const MOST = { characters: 1000, properties: 100 };

export interface Comment {
  readonly text: string;
  /** By name. One in a tree is called `tree.name`. */
  readonly properties: Tags;
}

/** The cut must not leave half of a character. */
export const tagValue = (text: string): string =>
  text
    .trim()
    .slice(0, MOST.characters)
    .replace(/\p{Surrogate}$/u, "");

const elementsOf = (parent: XmlElement | undefined): XmlElement[] =>
  parent?.children.filter((child) => child instanceof XmlElement) ?? [];

function propertiesIn(parent: XmlElement | undefined, prefix: string): [string, string][] {
  return elementsOf(parent).flatMap((element): [string, string][] => {
    const name = prefix + (element.attributes.name ?? "").trim();
    if (element.name === "tree") return propertiesIn(element, `${name}.`);
    return element.name === "e" && name !== "" ? [[name, tagValue(element.text)]] : [];
  });
}

/** A comment is plain text, or XML as ASAM defines it. XML that is not well-formed is kept as text. */
export function parseComment(source: string): Comment {
  if (/^\s*<(\?xml|[A-Z]{2}(comment|unit))/.test(source)) {
    try {
      // In MDF 3, asammdf appends the file's history to the XML.
      const xml = source.trim().replace(/(?<=<\/HDcomment>).*/s, "");
      const parts = elementsOf(parseXml(xml, { ignoreUndefinedEntities: true }).root ?? undefined);
      const named = (name: string): XmlElement | undefined => parts.find((part) => part.name === name);
      const properties = propertiesIn(named("common_properties"), "").filter(([, value]) => value !== "");
      return { text: named("TX")?.text ?? "", properties: Object.fromEntries(properties.slice(0, MOST.properties)) };
    } catch {}
  }
  return { text: source, properties: {} };
}
