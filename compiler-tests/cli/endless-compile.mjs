// Loaded with --import. It makes one stage of the compiler compute for ever, and says when that has begun.
// The command is bundled and does not export its classes, so a loader hook adds a line to the chunk that holds one.
import { register } from "node:module";

const [className, method] =
  process.env.ENDLESS_STAGE === "analysis" ? ["Evaluator", "evaluate"] : ["RowProgram", "apply"];

const patch = `${className}.prototype.${method} = () => { require("node:fs").writeSync(2, "stuck\\n"); for (;;); };`;

const hooks = `
  export async function load(url, context, next) {
    const loaded = await next(url, context);
    const source = String(loaded.source);
    return source.includes("var ${className} = class") ? { ...loaded, source: source + ${JSON.stringify(patch)} } : loaded;
  }`;

register(`data:text/javascript,${encodeURIComponent(hooks)}`);
