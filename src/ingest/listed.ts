/** Lists the items for a message. Of a long list it names the first few, and counts the rest. */
export function listed(items: readonly string[], most = 5): string {
  return items.length > most ? `${items.slice(0, most).join(", ")} and ${items.length - most} more` : items.join(", ");
}
