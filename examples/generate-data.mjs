// Writes six made-up drives as silver Parquet tables: node examples/generate-data.mjs DIR
// The car is a diesel with six gears and a 96-cell battery whose cell 42 is weak. Every run gives the same drives.
// In April it gets new engine software, with which the turbocharger builds up pressure twice as fast.

import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DuckDBInstance } from "@duckdb/node-api";

const SECOND = 1_000_000n;
const RPM_PER_KMH = [114, 59, 37, 26, 20.4, 17];
const IDLE_RPM = 800;
const CELLS = 96;
const WEAK_CELL = 42;
const CELL_PERIOD = 10;
const SOFTWARE_B_SINCE = "2025-04-01";
/** The share of the way to its target that the intake pressure covers in a second. */
const PRESSURE_RESPONSE = { A: 0.3, B: 0.6 };

/** A leg leads from one standstill to the next: its speed in km/h, and how many seconds it lasts. */
const ROADS = {
  town: { speed: [30, 55], seconds: [40, 110] },
  country: { speed: [70, 88], seconds: [200, 320] },
  motorway: { speed: [110, 150], seconds: [450, 700] },
};

const DRIVES = [
  { day: "2025-01-14", ambient: -3, coolant: -2, route: "town town town country motorway town", faults: ["P0401"] },
  { day: "2025-02-03", ambient: 4, coolant: 6, route: "town town town town town country country town", faults: [] },
  { day: "2025-03-21", ambient: 11, coolant: 62, route: "town motorway motorway country town", faults: ["P0299"] },
  { day: "2025-05-09", ambient: 17, coolant: 18, route: "town country country town country town", faults: [] },
  { day: "2025-06-30", ambient: 28, coolant: 27, route: "town town motorway town town", faults: ["P0299", "P2463"] },
  { day: "2025-09-12", ambient: 19, coolant: 75, route: "town town country motorway country", faults: [] },
];

const CHANNELS = [
  ["Engine RPM", "RPM", ({ rpm }) => Math.round(rpm)],
  ["Vehicle Speed Sensor", "km/h", ({ speed }) => Math.round(speed)],
  ["Engine Coolant Temperature", "°C", ({ coolant }) => Math.round(coolant)],
  ["Ambient Air Temperature", "°C", ({ ambient }) => ambient],
  ["Air Flow Rate from Mass Flow Sensor", "g/s", ({ airFlow }) => Number(airFlow.toFixed(2))],
  ["Accelerator Pedal Position D", "%", ({ demand }) => Math.round(14 + 70 * demand)],
  ["Intake Manifold Absolute Pressure", "kPa", ({ pressure }) => Math.round(pressure)],
];

const TABLES = {
  container_metrics: "container_id BIGINT, vehicle_key VARCHAR, start_ts BIGINT, stop_ts BIGINT, timestamp BIGINT",
  container_tags: "container_id BIGINT, key VARCHAR, value VARCHAR",
  channel_metrics: "container_id BIGINT, channel_id BIGINT, channel_name VARCHAR, unit VARCHAR",
  channels: "container_id BIGINT, channel_id BIGINT, tstart BIGINT, tend BIGINT, value DOUBLE",
  poi_channels: "container_id BIGINT, channel_id BIGINT, timestamp BIGINT, value_double DOUBLE, value_string VARCHAR",
};

/** Park and Miller's generator, as a function that gives a number between two bounds. */
function seeded(seed) {
  let state = seed;
  return (low, high) => {
    state = (state * 48271) % 2147483647;
    return low + ((high - low) * state) / 2147483647;
  };
}

/** The speed in each second. */
function speedsAlong(route, between) {
  const speeds = [];
  const stand = () => speeds.push(...Array(Math.round(between(5, 40))).fill(0));
  for (const road of route.split(" ")) {
    stand();
    const [target, length] = [between(...ROADS[road].speed), between(...ROADS[road].seconds)];
    const briskness = between(6, 11);
    let speed = 0;
    for (let second = 0; second < length; second++) {
      const wanted = target * (1 + 0.06 * Math.sin(second / 17)) + between(-1, 1);
      speed += Math.min((wanted - speed) / 2, briskness * (1 - speed / 200));
      speeds.push(speed);
    }
    // In km/h per second. About one stop in six is harsh.
    const braking = between(0, 6) < 1 ? between(15, 22) : between(4, 7);
    for (speed -= braking; speed > 0; speed -= braking) speeds.push(speed);
  }
  stand();
  return speeds;
}

const softwareOn = (day) => (day < SOFTWARE_B_SINCE ? "A" : "B");

/** The car's state in each second. */
function simulate({ day, route, ambient, coolant }, between) {
  const speeds = speedsAlong(route, between);
  let pressure = 100;
  return speeds.map((speed, second) => {
    const gain = (speeds[second + 1] ?? 0) - speed;
    const load = Math.min(1, Math.max(0, speed / 200 + gain / 12));
    // The driver takes the highest gear that keeps the revs up, and holds it longer when accelerating.
    const ratio = RPM_PER_KMH.findLast((each) => each * speed >= (gain > 2 ? 2000 : 1250)) ?? RPM_PER_KMH[0];
    const rpm = Math.max(IDLE_RPM, ratio * speed) + between(-12, 12);
    coolant = Math.min(90, coolant + 0.05 + 0.17 * load);
    const demand = Math.min(1, Math.max(0, speed / 400 + gain / 12));
    pressure += PRESSURE_RESPONSE[softwareOn(day)] * (100 + 140 * demand - pressure);
    return { speed, rpm, load, demand, pressure, coolant, ambient, airFlow: rpm * (0.008 + 0.018 * load) };
  });
}

/** A cell sags under load, by its inner resistance, and the battery drains as the drive goes on. */
function cellVoltages(cell, states, between) {
  const offset = between(-0.015, 0.015);
  const sag = cell === WEAK_CELL ? 0.75 : between(0.18, 0.24);
  return states.map((_, second) => {
    const read = second - (second % CELL_PERIOD);
    return Number((4.05 + offset - (0.4 * read) / states.length - sag * states[read].load).toFixed(2));
  });
}

/** `[start, end, value]` in seconds, with equal neighbours joined. */
function runLengths(values) {
  const samples = [];
  for (const [second, value] of values.entries()) {
    if (samples.at(-1)?.[2] === value) samples.at(-1)[1]++;
    else samples.push([second, second + 1, value]);
  }
  return samples;
}

function addDrive(add, drive, id, between) {
  const states = simulate(drive, between);
  const start = BigInt(Date.parse(`${drive.day}T07:30:00Z`)) * 1000n;
  const at = (second) => start + BigInt(second) * SECOND;
  add("container_metrics", id, "demo_car", start, at(states.length), at(states.length));
  add("container_tags", id, "day", drive.day);
  add("container_tags", id, "software", softwareOn(drive.day));

  const channels = CHANNELS.map(([name, unit, read]) => [name, unit, states.map(read)]);
  for (let cell = 1; cell <= CELLS; cell++)
    channels.push([`Cell ${cell} Voltage`, "V", cellVoltages(cell, states, between)]);
  for (const [index, [name, unit, values]] of channels.entries()) {
    const channel = BigInt(index + 1);
    add("channel_metrics", id, channel, name, unit);
    for (const [from, to, value] of runLengths(values)) add("channels", id, channel, at(from), at(to), value);
  }

  const faultChannel = BigInt(channels.length + 1);
  add("channel_metrics", id, faultChannel, "Fault Code", null);
  for (const code of drive.faults)
    add("poi_channels", id, faultChannel, at(Math.round(between(0.3, 0.8) * states.length)), null, code);
}

/** Writes `<table>.parquet` files into the folder, and gives the number of drives. */
export async function generateData(folder) {
  mkdirSync(folder, { recursive: true });
  const instance = await DuckDBInstance.create(":memory:");
  const connection = await instance.connect();
  try {
    const appenders = {};
    for (const [name, columns] of Object.entries(TABLES)) {
      await connection.run(`CREATE TABLE ${name} (${columns})`);
      appenders[name] = await connection.createAppender(name);
    }
    const add = (table, ...cells) => {
      const appender = appenders[table];
      for (const cell of cells) {
        if (cell === null) appender.appendNull();
        else if (typeof cell === "bigint") appender.appendBigInt(cell);
        else if (typeof cell === "number") appender.appendDouble(cell);
        else appender.appendVarchar(cell);
      }
      appender.endRow();
    };
    const between = seeded(20250114);
    for (const [index, drive] of DRIVES.entries()) addDrive(add, drive, BigInt(index + 1), between);

    for (const [name, appender] of Object.entries(appenders)) {
      appender.closeSync();
      await connection.run(`COPY ${name} TO '${join(folder, `${name}.parquet`).replaceAll("'", "''")}'`);
    }
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
  return DRIVES.length;
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const [folder, ...rest] = process.argv.slice(2);
  if (!folder || folder.startsWith("-") || rest.length > 0) {
    console.error("Usage: node examples/generate-data.mjs DIR");
    process.exit(2);
  }
  console.log(`Wrote ${await generateData(folder)} drives to ${folder}`);
}
