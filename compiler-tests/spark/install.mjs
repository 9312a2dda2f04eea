import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const SPARK_VERSION = "4.1.2";
// Delta 4.1.0 is built for Spark 4.1.0, and fails on 4.1.2 when it writes its first checkpoint.
export const DELTA_VERSION = "4.3.1";

export const CACHE = process.env.MDA_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "mda");
export const SPARK_HOME = join(CACHE, `spark-${SPARK_VERSION}`, "pyspark");
export const DELTA_JARS = join(CACHE, `delta-${DELTA_VERSION}`);

const java = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, "bin", "java") : "java";
const works = (command, ...args) => spawnSync(command, args, { stdio: "ignore" }).status === 0;

/** What this machine lacks to install and run Spark, or undefined. */
export function missingTool() {
  const version = /version "(\d+)/.exec(spawnSync(java, ["-version"], { encoding: "utf8" }).stderr ?? "")?.[1];
  if (!(Number(version) >= 17)) return "Java 17 or 21";
  if (!existsSync(SPARK_HOME) && !works("python3", "-m", "pip", "--version")) return "Python 3 with pip";
  if (!existsSync(DELTA_JARS) && !works("mvn", "--version")) return "Maven";
  return undefined;
}

/** Fills a temporary folder and renames it, so that an interrupted download is never taken for a whole one. */
function fetchInto(target, title, commandFor) {
  if (existsSync(target)) return;
  console.error(`Fetching ${title} into ${target} (only once)`);
  mkdirSync(CACHE, { recursive: true });
  const work = mkdtempSync(join(CACHE, "download-"));
  try {
    const [command, ...args] = commandFor(join(work, "result"), work);
    const { status, stdout, stderr } = spawnSync(command, args, { encoding: "utf8", cwd: work });
    if (status !== 0) throw new Error(`Could not fetch ${title}:\n${stdout}${stderr}`);
    if (!existsSync(target)) renameSync(join(work, "result"), target);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>mda</groupId><artifactId>delta</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>io.delta</groupId><artifactId>delta-spark_4.1_2.13</artifactId><version>${DELTA_VERSION}</version>
  </dependency></dependencies>
</project>`;

export function install() {
  fetchInto(join(SPARK_HOME, ".."), `Spark ${SPARK_VERSION}`, (folder) => [
    ...["python3", "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"],
    ...["--target", folder, `pyspark==${SPARK_VERSION}`],
  ]);
  fetchInto(DELTA_JARS, `Delta ${DELTA_VERSION}`, (folder, work) => {
    writeFileSync(join(work, "pom.xml"), POM);
    // Delta's other dependencies are older copies of what Spark ships.
    return [
      ...["mvn", "--quiet", "--batch-mode", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"],
      ...["-DincludeScope=runtime", "-DincludeGroupIds=io.delta,io.unitycatalog", `-DoutputDirectory=${folder}`],
    ];
  });
}
