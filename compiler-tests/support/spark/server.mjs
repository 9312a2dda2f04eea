import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { availableParallelism, tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DELTA_JARS, installSpark, JDBC_JARS, PYTHON_PACKAGES, SPARK_HOME } from "./install.mjs";

const HOST = "127.0.0.1";

/** Checks that the port is free, and gives it. For 0, gives any free port. */
async function freePort(port) {
  const listener = createServer().listen(port, HOST);
  await once(listener, "listening").catch(() => {
    throw new Error(`Port ${port} is in use. Is a Spark server already running?`);
  });
  const free = listener.address().port;
  await new Promise((done) => listener.close(done));
  return free;
}

function accepts(port) {
  const socket = connect(port, HOST);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Tests run many small statements, for which the optimising JIT compiler takes more time than it saves. */
const FOR_SMALL_DATA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=400m -XX:+UseParallelGC";

/**
 * Spark with Delta on loopback. Its tables are deleted when it stops, unless it keeps them in `warehouse`. With
 * `executors`, it is a standalone cluster of that many processes.
 */
export async function startSpark({
  port: wanted = 0,
  warehouse,
  memory = "4g",
  smallData,
  executors,
  overrides = {},
} = {}) {
  const port = await freePort(wanted);
  installSpark();
  const scratch = mkdtempSync(join(tmpdir(), "mda-spark-"));
  const home = warehouse ? resolve(warehouse) : scratch;
  mkdirSync(home, { recursive: true });
  const classPath = [DELTA_JARS, JDBC_JARS].map((jars) => join(jars, "*")).join(delimiter);
  const javaOptions = `-Dlog4j2.configurationFile=${new URL("log4j2.properties", import.meta.url)} ${smallData ? FOR_SMALL_DATA : ""}`;
  const settings = {
    "spark.connect.grpc.binding.address": HOST,
    "spark.connect.grpc.binding.port": port,
    "spark.driver.bindAddress": HOST,
    "spark.driver.host": HOST,
    "spark.ui.enabled": false,
    // Even without a UI, Spark keeps the plans of 1000 statements.
    "spark.sql.ui.retainedExecutions": 10,
    "spark.ui.retainedJobs": 50,
    "spark.ui.retainedStages": 50,
    "spark.local.dir": scratch,
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.catalogImplementation": warehouse ? "hive" : "in-memory",
    // The defaults, 200 and 50, are for clusters.
    "spark.sql.shuffle.partitions": 2 * availableParallelism(),
    "spark.databricks.delta.snapshotPartitions": 1,
    // Generated classes are cached per session; sharing them saves most of the time of small statements.
    "spark.sql.artifact.isolation.enabled": false,
    "spark.sql.codegen.cache.maxEntries": 5000,
    "spark.executor.extraClassPath": classPath,
    "spark.executor.extraJavaOptions": javaOptions,
    ...overrides,
  };
  const env = {
    ...process.env,
    SPARK_HOME,
    SPARK_LOCAL_IP: HOST,
    SPARK_LOCAL_HOSTNAME: HOST,
    SPARK_SCALA_VERSION: "2.13",
    PYTHONPATH: [PYTHON_PACKAGES, process.env.PYTHONPATH].filter(Boolean).join(delimiter),
  };
  const log = join(scratch, "server.log");
  const output = openSync(log, "w");
  const child = spawn(
    join(SPARK_HOME, "bin", "spark-submit"),
    [
      "--class",
      "org.apache.spark.sql.connect.service.SparkConnectServer",
      "--master",
      executors ? `local-cluster[${executors},1,1024]` : "local[*]",
      "--driver-memory",
      memory,
      "--driver-class-path",
      classPath,
      "--driver-java-options",
      javaOptions,
      ...Object.entries(settings).flatMap(([key, value]) => ["--conf", `${key}=${value}`]),
      "spark-internal",
    ],
    { cwd: home, env, stdio: ["ignore", output, output] },
  );
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill();
    const timer = setTimeout(kill, 20_000);
    await exited;
    clearTimeout(timer);
    process.off("exit", kill);
    rmSync(scratch, { recursive: true, force: true });
  };

  for (const deadline = Date.now() + 180_000; !(await accepts(port)); await sleep(250)) {
    if (child.exitCode === null && child.signalCode === null && Date.now() < deadline) continue;
    const tail = readFileSync(log, "utf8").slice(-3000);
    await stop();
    throw new Error(`Spark did not start.\n${tail}`);
  }
  return { remote: `sc://${HOST}:${port}`, log, exited, stop };
}
