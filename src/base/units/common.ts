import { unitNamed } from "./spelling.js";
import type { Unit } from "./unit.js";

/** The units that reports usually ask for. Of two with the same size, the first is the one to suggest. */
const COMMON = [
  "1 % ppm deg rad rev",
  "m km mm µm mi ft in m² l ml m³ gal kg g mg t lb",
  "s ms µs min h d Hz kHz 1/min 1/h rpm rev/s rad/s deg/s rad/s² deg/s²",
  "km/h m/s mph mm/s m/s² km/h/s g0 m/s³",
  "N kN lbf kWh Wh MWh J kJ MJ Nm kNm lbft W kW MW mW hp PS",
  "bar mbar Pa kPa MPa psi °C °F K",
  "A mA kA V mV kV Ah mAh As Ω mΩ kΩ",
  "g/s kg/s kg/h g/h l/h l/min l/s ml/s m³/h l/100km l/km km/l mpg g/km mg/km kWh/100km kWh/km Wh/km g/kWh",
].flatMap((line) => line.split(" "));

let parsed: readonly Unit[] | undefined;

export function commonUnits(): readonly Unit[] {
  parsed ??= COMMON.map(unitNamed);
  return parsed;
}
