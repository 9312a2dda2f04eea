// npm run spark [-- --port N --memory 8g --warehouse DIR]
import { parseArgs } from "node:util";
import { DELTA_VERSION, SPARK_VERSION } from "./install.mjs";
import { startSpark } from "./server.mjs";

try {
  const text = { type: "string" };
  const { values } = parseArgs({ options: { port: text, memory: text, warehouse: text } });
  const server = await startSpark({ ...values, port: Number(values.port ?? 15002) });
  let wasAsked = false;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      wasAsked = true;
      void server.stop();
    });
  }
  console.log(`Spark ${SPARK_VERSION} with Delta ${DELTA_VERSION} is serving at ${server.remote}. Ctrl-C stops it.`);
  console.log(
    values.warehouse
      ? `Tables are kept in ${values.warehouse}.`
      : "Its tables go with it; `-- --warehouse DIR` keeps them.",
  );
  await server.exited;
  if (!wasAsked) throw new Error(`Spark has ended by itself. Its log is ${server.log}.`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
