import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const SPARK_VERSION = "4.1.2";
// Delta 4.1.0 is built for Spark 4.1.0, and fails on 4.1.2 when it writes its first checkpoint.
export const DELTA_VERSION = "4.3.1";
const POSTGRES_DRIVER_VERSION = "42.7.7";
const H2_VERSION = "2.3.232";
const PYARROW_VERSION = "27.0.0";

export const CACHE = process.env.MDA_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "mda");
export const SPARK_HOME = join(CACHE, `spark-${SPARK_VERSION}`, "pyspark");
export const DELTA_JARS = join(CACHE, `delta-${DELTA_VERSION}`);
/** What the benchmarks' baselines need, if they have been run. */
export const PYTHON_PACKAGES = join(CACHE, "python-1");
export const PYARROW = join(CACHE, `pyarrow-${PYARROW_VERSION}`);
export const JDBC_JARS = join(CACHE, `jdbc-${POSTGRES_DRIVER_VERSION}-${H2_VERSION}`);

const java = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, "bin", "java") : "java";
const works = (command, ...args) => spawnSync(command, args, { stdio: "ignore" }).status === 0;

function requirePip() {
  if (!works("python3", "-m", "pip", "--version")) throw new Error("Python 3 with pip was not found.");
}

/** Names a missing program before anything is fetched, since Spark is a large download. */
function requireSparkTools() {
  const version = /version "(\d+)/.exec(spawnSync(java, ["-version"], { encoding: "utf8" }).stderr ?? "")?.[1];
  if (!(Number(version) >= 17)) throw new Error("Java 17 or 21 was not found.");
  if (!existsSync(SPARK_HOME)) requirePip();
  if (![DELTA_JARS, JDBC_JARS].every(existsSync) && !works("mvn", "--version")) throw new Error("Maven was not found.");
}

/** Fills a temporary folder and renames it, so that an interrupted download is never taken for a whole one. */
export function fetchInto(target, title, commandFor) {
  if (existsSync(target)) return;
  console.error(`Fetching ${title} into ${target} (only once)`);
  mkdirSync(CACHE, { recursive: true });
  const work = mkdtempSync(join(CACHE, "download-"));
  try {
    const [command, ...args] = commandFor(join(work, "result"), work);
    const { status, stdout, stderr } = spawnSync(command, args, { encoding: "utf8", cwd: work });
    if (status !== 0) throw new Error(`Could not fetch ${title}.\n${stdout}${stderr}`);
    if (!existsSync(target)) renameSync(join(work, "result"), target);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** The jars of some Maven artifacts, and of those of their dependencies that are in `groups`. */
function fetchJars(target, title, artifacts, groups) {
  const dependencies = artifacts.map((artifact) => {
    const [group, name, version] = artifact.split(":");
    return `<dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency>`;
  });
  const project =
    "<modelVersion>4.0.0</modelVersion><groupId>mda</groupId><artifactId>jars</artifactId><version>1</version>";
  fetchInto(target, title, (folder, work) => {
    writeFileSync(
      join(work, "pom.xml"),
      `<project>${project}<dependencies>${dependencies.join("")}</dependencies></project>`,
    );
    return [
      "mvn",
      "--quiet",
      "--batch-mode",
      "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
      "-DincludeScope=runtime",
      `-DincludeGroupIds=${groups}`,
      `-DoutputDirectory=${folder}`,
    ];
  });
}

function fetchWithPip(target, title, requirement) {
  const options = ["--quiet", "--no-deps", "--no-compile"];
  fetchInto(target, title, (folder) => [
    "python3",
    "-m",
    "pip",
    "install",
    ...options,
    "--target",
    folder,
    requirement,
  ]);
}

export function installPyarrow() {
  if (!existsSync(PYARROW)) requirePip();
  fetchWithPip(PYARROW, `pyarrow ${PYARROW_VERSION}`, `pyarrow==${PYARROW_VERSION}`);
  // The download fits one version of Python, which may have been replaced since.
  const env = { ...process.env, PYTHONPATH: PYARROW };
  if (spawnSync("python3", ["-c", "import pyarrow"], { env, stdio: "ignore" }).status !== 0)
    throw new Error(`There is no python3 that can load ${PYARROW}.`);
}

export function installSpark() {
  requireSparkTools();
  fetchWithPip(join(SPARK_HOME, ".."), `Spark ${SPARK_VERSION}`, `pyspark==${SPARK_VERSION}`);
  // Delta's other dependencies are older copies of what Spark ships.
  const delta = `io.delta:delta-spark_4.1_2.13:${DELTA_VERSION}`;
  fetchJars(DELTA_JARS, `Delta ${DELTA_VERSION}`, [delta], "io.delta,io.unitycatalog");
  const drivers = [`org.postgresql:postgresql:${POSTGRES_DRIVER_VERSION}`, `com.h2database:h2:${H2_VERSION}`];
  fetchJars(JDBC_JARS, "the JDBC drivers of PostgreSQL and H2", drivers, "org.postgresql,com.h2database");
}
