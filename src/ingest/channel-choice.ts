/**
 * Tells whether `--channels` takes the channel of this name. Case is ignored, and `*` stands for any text. The store drops
 * the other channels in any case, so a reader asks only to spare itself work.
 */
export function channelChoice(patterns: readonly string[] | undefined): (name: string) => boolean {
  if (patterns === undefined) return () => true;
  const split = patterns.map((pattern) => folded(pattern).split("*"));
  return (name) => split.some((parts) => matches(folded(name), parts));
}

const folded = (text: string): string => text.normalize("NFC").trim().toLowerCase();

/** `parts` are the texts between a pattern's stars. */
function matches(name: string, [first = "", ...rest]: readonly string[]): boolean {
  const last = rest.pop();
  if (last === undefined) return name === first;
  let position = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && position <= name.length - last.length;
}
