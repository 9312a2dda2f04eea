import { it } from "vitest";
import { damageTests, expectAsCantools, RANDOM } from "./support.js";

it.each(["asc", "blf", "log"])("decodes python-can's .%s of random frames as cantools does", (ending) =>
  expectAsCantools(RANDOM, ending),
);

it.each(damageTests(100))("gives a result or a diagnostic for damaged %s", (_, test) => test());
