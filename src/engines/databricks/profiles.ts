import { fail } from "../../base/diagnostics/diagnostic.js";
import { readText } from "../../base/support/read-text.js";
import { messageOf } from "../../base/support/text.js";

export type Profile = Map<string, string>;

/**
 * Reads the sections of a `.databrickscfg`. A message never quotes a line, because it may hold a credential.
 * The package ini reads another dialect: it cuts a secret at `#` or `;`, and does not know `key: value`.
 */
export function readProfiles(path: string): Map<string, Profile> {
  let text: string;
  try {
    text = readText(path);
  } catch (error) {
    return fail("unreadableFile", `Cannot read ${path}: ${messageOf(error)}.`);
  }
  const profiles = new Map<string, Profile>();
  let section = "DEFAULT";
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const line = written.replace(/(^|\s)[#;].*/, "").trim();
    const [, heading] = /^\[(.+)\]$/.exec(line) ?? [];
    const [, key, value = ""] = /^([\w.-]+)\s*[=:]\s*(.*)$/.exec(line) ?? [];
    if (heading) section = heading.trim();
    else if (key) {
      const profile = profiles.get(section) ?? new Map();
      profiles.set(section, profile.set(key.toLowerCase(), value.replace(/^(["'])(.*)\1$/, "$2")));
    } else if (line) fail("invalidWorkspace", `${path}:${index + 1}: expected \`[profile]\` or \`key = value\`.`);
  }
  return profiles;
}
