import { describe } from "vitest";
import { itSurvivesDamage } from "./damage.js";

describe("the MDF reader", () => itSurvivesDamage(5000));
