/**
 * The cells of a line that is a whole record, and whose quotes only enclose whole cells. Undefined for any other line.
 * Nearly all lines are so, and this splits them several times faster than csv-parse does.
 */
export function plainCells(line: string, delimiter: string): string[] | undefined {
  const cells: string[] = [];
  for (let start = 0; ; ) {
    const isQuoted = line.charCodeAt(start) === QUOTE;
    const close = line.indexOf(isQuoted ? '"' : delimiter, isQuoted ? start + 1 : start);
    if (isQuoted && close < 0) return undefined;
    const end = isQuoted ? close + 1 : close < 0 ? line.length : close;
    cells.push(isQuoted ? line.slice(start + 1, close) : line.slice(start, end));
    if (end === line.length) return cells;
    if (isQuoted && !line.startsWith(delimiter, end)) return undefined;
    start = end + delimiter.length;
  }
}

const [QUOTE, LINE_FEED, RETURN] = [34, 10, 13];

/** How many of the bytes are whole lines. A carriage return at the very end may be the first half of a line break. */
export function lengthOfWholeLines(bytes: Buffer): number {
  const feed = bytes.lastIndexOf(LINE_FEED);
  return feed + 1 + bytes.subarray(feed + 1, -1).lastIndexOf(RETURN) + 1;
}

/** Calls `take` with each line and the length of its line break, until that returns false. */
export function eachLine(text: string, take: (line: string, breakLength: number) => boolean): void {
  const next = (character: string, from: number): number => {
    const index = text.indexOf(character, from);
    return index < 0 ? text.length : index;
  };
  let [feed, back] = [-1, -1];
  for (let start = 0; start < text.length; ) {
    if (feed < start) feed = next("\n", start);
    if (back < start) back = next("\r", start);
    const end = Math.min(feed, back);
    const breakLength = end === text.length ? 0 : feed === back + 1 && feed < text.length ? 2 : 1;
    if (!take(text.slice(start, end), breakLength)) return;
    start = end + breakLength;
  }
}
