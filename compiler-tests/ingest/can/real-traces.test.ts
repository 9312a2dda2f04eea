import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readDbc } from "../../../src/ingest/can/dbc/file.js";
import { ASC } from "../../../src/ingest/can/traces/asc.js";
import { BLF } from "../../../src/ingest/can/traces/blf.js";
import { CANDUMP } from "../../../src/ingest/can/traces/candump.js";
import { ingest } from "../../../src/ingest/ingest.js";
import { describeWithShared, folderWith, SHARED } from "../../support/environment.js";
import { rowsOf } from "../support.js";
import { candump, decode, readingsOf } from "./support.js";

const RECORDINGS = join(SHARED, "data", "recordings");
const FORMATS = { asc: ASC, blf: BLF, log: CANDUMP };

/** The entries of expected.json that `isWanted` takes. There must be `count` of them. */
function expectedOf(isWanted, count) {
  const { files } = JSON.parse(readFileSync(join(RECORDINGS, "expected.json"), "utf8"));
  const wanted = Object.entries(files).filter(([, entry]) => isWanted(entry));
  expect(wanted.length).toBeGreaterThanOrEqual(count);
  return wanted;
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const near = (value) => expect.closeTo(value, 5);

/** The seconds since 1970 from which an entry's times count. */
function zeroOf(name, { format, start_time }) {
  if (format.startsWith("MDF")) return Date.parse(start_time) / 1000;
  // The date line of this file is the time at which it was written.
  if (name === "derived/j1939.asc") return 1622547830.084;
  return format === "asc" ? Date.parse(`${start_time.replace(/^(\w+ \d+) (.*) (\d+)$/, "$1 $3 $2")} UTC`) / 1000 : 0;
}

describeWithShared("real DBC files and traces", () => {
  it("reads every line of each DBC file, and decodes its cases", async () => {
    for (const [name, { messages, signal_total, cases }] of expectedOf(({ format }) => format === "dbc", 13)) {
      const database = await readDbc(join(RECORDINGS, name), undefined);
      const signals = database.messages.flatMap((message) => message.signals);
      for (const { multiplexed } of signals) signals.push(...multiplexed.map(({ signal }) => signal));
      expect([database.messages.length, signals.length, database.leftOut], name).toEqual([messages, signal_total, []]);
      if (cases.length === 0) continue;
      const frames = cases.map(
        ({ id, extended, data }) => `${id.toString(16).padStart(extended ? 8 : 3, "0")}##0${data}`,
      );
      const { channels } = await decode(candump(...frames), readFileSync(join(RECORDINGS, name)));
      const found = cases.map(({ message }) => ({ message, values: {} }));
      for (const { name, tags, readings } of channels)
        for (const [time, value] of readings) {
          const each = found[time / 1e6 - 1.7e9];
          each.message = tags.message;
          each.values[name] = value;
        }
      expect(found, name).toEqual(cases.map(({ message, values }) => ({ message, values })));
    }
  });

  it("finds the frames of each trace", async () => {
    for (const [name, entry] of expectedOf(({ format }) => format in FORMATS, 19)) {
      const [frames, skipped] = [[], []];
      const sink = {
        add: ({ time, id, isExtended, bytes, length }) =>
          frames.push({
            time,
            id: id.toString(16).toUpperCase() + (isExtended ? "x" : ""),
            data: bytes.slice(0, length),
          }),
        skip: (kind) => skipped.push(kind),
        keyOfName() {},
      };
      const { warnings } = await FORMATS[entry.format].readFrames(join(RECORDINGS, name), {}, sink, () => {});
      const { by_id, first_time, last_time, ...totals } = entry.data_frames;
      // Two writers set the flag of a 29-bit id only in some places.
      const idOf = (text) => (Number.parseInt(text, 16) > 0x7ff ? text.replace("x", "") : text);
      const countOf = (wanted) => frames.filter(({ id }) => idOf(id) === idOf(wanted)).length;
      const zero = zeroOf(name, entry);
      expect(
        {
          count: frames.length,
          distinct_ids: new Set(frames.map(({ id }) => id)).size,
          payload_bytes: sum(frames.map(({ data }) => data.length)),
          payload_sum: sum(frames.map(({ data }) => sum([...data]))),
          byId: Object.keys(by_id).map(countOf),
          times: [frames[0], frames.at(-1)].map((frame) => frame && frame.time / 1e6 - zero),
          others: ["error frame", "remote frame"].map((kind) => skipped.filter((each) => each === kind).length),
          codes: warnings.map(({ code }) => code),
        },
        name,
      ).toEqual({
        ...totals,
        byId: Object.values(by_id),
        times: [first_time, last_time].map((time) => (time === undefined ? time : near(time))),
        others: [entry.error_frames, entry.remote_frames],
        codes: name === "SavvyCAN/candump.log" ? ["MDA715"] : [],
      });
    }
  });

  it("decodes the signals of each recording that has a DBC", async () => {
    for (const [name, entry] of expectedOf(({ dbc }) => dbc, 7)) {
      const { channels } = await readingsOf(join(RECORDINGS, name), {
        dbc: entry.dbc.map((dbc) => join(RECORDINGS, dbc)),
      });
      // cantools was told to match only the ids in OBD-v4.4.dbc, which says that it is J1939, so a second device is ours alone.
      const decoded = channels.filter(({ tags }) => tags?.message && tags.source_address !== "0x18");
      expect(decoded.length, name).toBe(entry.signal_total);
      const zero = zeroOf(name, entry);
      for (const { name: signal, message, unit, count, first_time, last_time, min, max, mean } of entry.signals) {
        const alike = decoded.filter((each) => each.name === signal && each.tags.message === message);
        const summaries = alike.map(({ unit, readings }) => {
          const values = readings.map(([, value]) => value);
          const times = [readings[0], readings.at(-1)].map(([time]) => time / 1e6 - zero);
          return [
            unit ?? "",
            values.length,
            ...times,
            Math.min(...values),
            Math.max(...values),
            sum(values) / values.length,
          ];
        });
        const wanted = [unit, count, near(first_time), near(last_time), min, max, near(mean)];
        expect(summaries, `${name} ${signal}`).toEqual([wanted]);
      }
    }
  });

  // The demo's two signals stay at 0, so a second DBC takes every byte of two other groups, which do change.
  it("stores the same samples for one recording as MF4, ASC, BLF and candump", async () => {
    const bytes = [0, 1, 2, 3, 4, 5, 6, 7]
      .map((byte) => ` SG_ B${byte} : ${8 * byte}|8@1+ (1,0) [0|0] "" X\n`)
      .join("");
    const messages = [0x98f00e51, 0x98f00f52, 0x98fedf00].map((id) => `BO_ ${id} M${id}: 8 X\n${bytes}`).join("");
    const dbc = [
      join(RECORDINGS, "api-examples/CSS-Electronics-SAE-J1939-DEMO.dbc"),
      join(folderWith({ "bytes.dbc": messages }), "bytes.dbc"),
    ];
    const all = [];
    for (const name of [
      "api-examples/j1939_fw0103.MF4",
      "derived/j1939.asc",
      "derived/j1939.blf",
      "derived/j1939.log",
    ]) {
      const out = folderWith();
      await ingest([join(RECORDINGS, name)], { out, dbc });
      all.push(
        await rowsOf(
          `SELECT tags, tstart, tend, value FROM read_parquet($1)
           JOIN (SELECT channel_id, string_agg(key || '=' || value, ' ' ORDER BY key) AS tags FROM read_parquet($2)
                 WHERE key IN ('channel_name', 'bus', 'message', 'source_address') GROUP BY ALL) USING (channel_id) ORDER BY ALL`,
          [join(out, "channels", "*.parquet"), join(out, "channel_tags.parquet")],
        ),
      );
    }
    const [first, ...others] = all;
    expect(first).toContainEqual([
      "bus=1 channel_name=EngineSpeed message=EEC1 source_address=0x00",
      1622547830084600n,
      1622548016204600n,
      0,
    ]);
    expect(first.length).toBeGreaterThan(26);
    for (const other of others) expect(other).toEqual(first);
  });
});
