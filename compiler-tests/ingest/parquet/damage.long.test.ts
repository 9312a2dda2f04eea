import { it } from "vitest";
import { expectResultsOrDiagnostics } from "./support.js";

it.each(["pandas-long", "pandas-duration", "pyarrow-types"])("gives a result or a diagnostic for damaged %s", (name) =>
  expectResultsOrDiagnostics(name, 600),
);
