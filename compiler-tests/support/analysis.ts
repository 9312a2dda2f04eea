import { resolveSettings } from "../../src/base/config/settings.js";
import { SourceFile } from "../../src/base/diagnostics/source.js";
import { Analysis } from "../../src/language/analysis/analyse.js";

/** Analyses text without touching the disk. `files` are what it may import. */
export function analyse(text, { files = {}, config = {}, params = {} } = {}) {
  const read = (path) => {
    if (path in files) return files[path];
    throw new Error("there is no such file");
  };
  const settings = resolveSettings({ config, folder: "." }, false, "report", {});
  return new Analysis({ source: new SourceFile("report.mda", text), read, settings, params });
}

export const SIGNALS = 'signal rpm = channel("rpm")\nsignal speed = channel("speed")\n';
