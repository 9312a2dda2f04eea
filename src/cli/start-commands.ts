import { basename } from "node:path";
import { type Command, Option } from "commander";
import { printable } from "../base/diagnostics/render.js";
import { DATE_ORDERS } from "../ingest/delimited/dates.js";
import { type IngestOptions, TIME_FORMATS } from "../ingest/options.js";
import { shellWord } from "../ingest/shell-word.js";
import { addCommand } from "./command.js";
import { collectPair, formatOption, parseSeconds } from "./options.js";
import { exitStatusOf, printDiagnostics, printJson, printLines, showProgress } from "./terminal.js";

interface IngestFlags extends Omit<IngestOptions, "tags" | "maxGapSeconds"> {
  readonly tag?: Record<string, string>;
  readonly maxGap?: number;
  readonly split: boolean;
  readonly format: "text" | "json";
}

const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];
const collectList = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(",").map((each) => each.trim()),
];

export function addStartCommands(program: Command): void {
  addCommand(
    program,
    {
      usage: "init [dir]",
      summary: "start a project: a report, a config and sample logs",
      examples: ["mda init demo"],
    },
    initCommand,
  );
  addCommand(
    program,
    {
      usage: "ingest <logs...>",
      summary: "turn logs, or folders of them, into silver tables",
      examples: [
        "mda ingest logs --out silver",
        "mda ingest logs --out silver --max-gap 5s --tag site=north",
        'mda ingest logs --out silver --pattern "{date}_{car}_*"',
      ],
    },
    ingestCommand,
  )
    .requiredOption("--out <dir>", "the folder of silver tables; it is made, or added to")
    .option("--tag <key=value>", "a tag for these recordings; may be repeated", collectPair)
    .option("--pattern <pattern>", "take tags from each file's name: {key} takes one, * passes over text")
    .option("--join-by <tag>", "make one recording of the files that have the same value of this tag")
    .option("--split-by <columns>", "make a recording of each value of these columns, such as Car,Trip", collectList)
    .addOption(new Option("--no-split", "make one recording again of a file that was split").conflicts("splitBy"))
    .option("--max-gap <duration>", "a reading holds at most this long: seconds, or such as 500ms", parseSeconds)
    .option("--channels <names>", 'take only these channels, such as "Eng*,Veh*"; may be repeated', collectList)
    .option("--dbc <file>", "decode CAN frames by this DBC file, or one bus by 2=FILE; may be repeated", collect)
    .option("--prune", "remove recordings whose files no longer exist")
    .addOption(formatOption("text", "json"))
    .optionsGroup("Where a log is ambiguous:")
    .option("--encoding <name>", "of files without a byte order mark, such as windows-1250 or shift_jis")
    .option("--time <column>", "the time column")
    .addOption(
      new Option("--time-format <format>", "of times that are bare numbers, or have two parts").choices(TIME_FORMATS),
    )
    .addOption(new Option("--date-order <order>", "of dates such as 03/04/2024").choices(DATE_ORDERS))
    .option("--start <date>", 'when logs without dates start: 2024-03-05, or "2024-03-05 14:30"')
    .option("--time-zone <zone>", "of local times that state none, such as Europe/Berlin or +01:00 (default: UTC)")
    .addOption(new Option("--decimal <mark>", "of numbers such as 1,234").choices(["point", "comma"]))
    .option("--channel-column <column>", "in a long layout, the column that names the channel")
    .option("--value-column <column>", "in a long layout, the column with the value")
    .option(
      "--states <column>",
      "keep every text of this column as a state, even among numbers; may be repeated",
      collect,
    )
    .option("--sort", "put rows in order of time, however far the clock steps back")
    .option("--skip-bad-rows", "leave out rows that cannot be read, instead of the whole file");
}

async function initCommand(folder = "."): Promise<number> {
  const { init } = await import("./init/init.js");
  await init(folder);
  printLines([
    `Wrote report.mda, mda.config.json, sample logs and their silver tables to ${folder}. Next:`,
    "",
    ...(folder === "." ? [] : [`  cd ${shellWord(folder)}`]),
    "  mda run report.mda",
  ]);
  return 0;
}

const INTERRUPTED = 130;

async function ingestCommand(paths: string[], { tag, maxGap, split, format, ...flags }: IngestFlags): Promise<number> {
  const { ingest } = await import("../ingest/ingest.js");
  const { renderIngest } = await import("../ingest/render.js");
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  let shown = "";
  const onProgress: IngestOptions["onProgress"] = ({ file, number, total, fraction }) => {
    const text = `[${number}/${total}] ${Math.floor(fraction * 100)}% ${printable(basename(file))}`;
    if (text !== shown) showProgress(text.slice(0, (process.stderr.columns || 80) - 1));
    shown = text;
  };
  const options = { ...flags, tags: tag, maxGapSeconds: maxGap, splitBy: split ? flags.splitBy : [] };
  const result = await ingest(paths, { ...options, signal: stop.signal, onProgress });
  showProgress("");
  const diagnostics = [...result.files.flatMap((file) => file.diagnostics), ...result.diagnostics];
  printDiagnostics(diagnostics);
  if (format === "json") printJson(result);
  else printLines(renderIngest(result, flags.out));
  return stop.signal.aborted ? INTERRUPTED : Math.min(1, exitStatusOf(diagnostics));
}
