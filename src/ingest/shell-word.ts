/** Quotes a text for a shell, if it needs that. */
export const shellWord = (text: string): string =>
  /^[\p{L}\d_./:@+,-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
