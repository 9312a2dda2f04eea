/** Replaces each `${env:NAME}` with the value of that environment variable. */
export function expandEnvironment(
  text: string,
  refuse: (message: string) => never,
  env: Readonly<Record<string, string | undefined>> = process.env,
): string {
  return text.replace(/\$\{(env|secret):([^}]*)\}/g, (_, kind: string, name: string) => {
    if (kind === "secret") refuse("a ${secret:…} can only be read by Databricks, for `connections`");
    return env[name] ?? refuse(`the environment variable ${name} is not set`);
  });
}
