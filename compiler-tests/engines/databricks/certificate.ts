import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generate } from "selfsigned";

/**
 * Makes a key and a certificate for 127.0.0.1, which every process started from now on trusts: the tests' workers, and
 * the commands that they run. None of them sees the developer's own workspace.
 */
export async function trustLoopback(folder) {
  const { private: key, cert } = await generate([{ name: "commonName", value: "mda tests" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [
      {
        name: "subjectAltName",
        altNames: [
          { type: 7, ip: "127.0.0.1" },
          { type: 2, value: "localhost" },
        ],
      },
    ],
  });
  const { env } = process;
  const others = existsSync(env.NODE_EXTRA_CA_CERTS ?? "") ? readFileSync(env.NODE_EXTRA_CA_CERTS, "utf8") : "";
  env.NODE_EXTRA_CA_CERTS = join(folder, "trusted.pem");
  writeFileSync(env.NODE_EXTRA_CA_CERTS, `${others}\n${cert}\n`);
  env.no_proxy = [env.no_proxy ?? env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  for (const name of Object.keys(env)) if (name.startsWith("DATABRICKS_")) delete env[name];
  env.DATABRICKS_CONFIG_FILE = join(folder, "no-databrickscfg");
  env.DATABRICKS_CLI_PATH = join(folder, "no-databricks");
  return { key, cert };
}
