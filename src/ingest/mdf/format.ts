import type { LogFormat } from "../log-format.js";
import { MdfFile } from "./file.js";
import { isMdf } from "./identification.js";

/** ASAM MDF 2, 3 and 4. */
export const MDF_FORMAT: LogFormat = {
  endings: [".mf4", ".mdf", ".dat"],
  recognises: isMdf,
  async open(path, options) {
    // Only those who have such files wait for the reader and its parsers to load.
    const { readMdf } = await import("./reader.js");
    return { read: (sink, onProgress) => MdfFile.with(path, (file) => readMdf(file, options, sink, onProgress)) };
  },
};
