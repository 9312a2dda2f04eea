// The units that mda knows. The factors are the exact ones by which they are defined.

export const PREFIXES: Readonly<Record<string, number>> = {
  p: -12,
  n: -9,
  μ: -6,
  u: -6,
  m: -3,
  c: -2,
  d: -1,
  da: 1,
  h: 2,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
};

export interface Entry {
  readonly symbol: string;
  /** A decimal or a fraction, and a unit that is made of earlier entries and base units. */
  readonly is: readonly [factor: string, unit: string];
  /** The factor is also multiplied by π. */
  readonly hasPi?: boolean;
  /** The prefixes that loggers use with it. If it has any, it takes all of `PREFIXES`. */
  readonly prefixes?: string;
  /** Other spellings, in which case does not matter. */
  readonly words?: string;
}

export const ENTRIES: readonly Entry[] = [
  { symbol: "m", is: ["1", "m"], prefixes: "μ u m c k", words: "meter meters metre metres" },
  { symbol: "km", is: ["1000", "m"], words: "km kilometer kilometers kilometre kilometres" },
  { symbol: "in", is: ["0.0254", "m"], words: "inch inches" },
  { symbol: "ft", is: ["0.3048", "m"], words: "ft foot feet" },
  { symbol: "yd", is: ["0.9144", "m"], words: "yard yards" },
  { symbol: "mi", is: ["1609.344", "m"], words: "mi mile miles" },
  { symbol: "nmi", is: ["1852", "m"] },

  { symbol: "g", is: ["0.001", "kg"], prefixes: "m k", words: "gram grams" },
  { symbol: "kg", is: ["1", "kg"], words: "kg" },
  { symbol: "t", is: ["1000", "kg"], words: "tonne tonnes" },
  { symbol: "lb", is: ["0.45359237", "kg"], words: "lb lbs lbm" },

  { symbol: "s", is: ["1", "s"], prefixes: "n μ u m", words: "sec secs second seconds" },
  { symbol: "ms", is: ["0.001", "s"], words: "msec msecs milliseconds" },
  { symbol: "min", is: ["60", "s"], words: "min mins minute minutes" },
  { symbol: "h", is: ["3600", "s"], words: "hr hrs hour hours" },
  { symbol: "d", is: ["86400", "s"], words: "day days" },
  { symbol: "Hz", is: ["1", "1/s"], prefixes: "k M G", words: "hz hertz" },

  { symbol: "rad", is: ["1", "rad"], prefixes: "m", words: "rad radian radians" },
  { symbol: "deg", is: ["1/180", "rad"], hasPi: true, words: "° deg degree degrees" },
  { symbol: "rev", is: ["2", "rad"], hasPi: true, words: "rev revs revolution revolutions" },
  { symbol: "rpm", is: ["1", "rev/min"], words: "rpm upm" },
  { symbol: "rps", is: ["1", "rev/s"] },

  { symbol: "%", is: ["0.01", "1"], words: "percent pct" },
  { symbol: "‰", is: ["0.001", "1"] },
  { symbol: "ppm", is: ["0.000001", "1"], words: "ppm" },
  { symbol: "count", is: ["1", "1"], words: "count counts ratio" },

  { symbol: "kph", is: ["1", "km/h"], words: "kph kmh kmph" },
  { symbol: "mph", is: ["1", "mi/h"], words: "mph" },
  { symbol: "kn", is: ["1", "nmi/h"], words: "kt kts knot knots" },
  { symbol: "g0", is: ["9.80665", "m/s2"] },

  { symbol: "l", is: ["0.001", "m3"], prefixes: "m", words: "liter liters litre litres" },
  { symbol: "L", is: ["1", "l"], prefixes: "m" },
  { symbol: "cc", is: ["1", "ml"], words: "ccm" },
  { symbol: "gal", is: ["231", "in3"], words: "gallon gallons" },
  { symbol: "mpg", is: ["1", "mi/gal"], words: "mpg" },

  { symbol: "N", is: ["1", "kg*m/s2"], prefixes: "da k M", words: "newton newtons" },
  { symbol: "lbf", is: ["1", "lb*g0"], words: "lbf" },
  { symbol: "kgf", is: ["1", "kg*g0"] },
  { symbol: "Nm", is: ["1", "N*m"], prefixes: "m k" },
  { symbol: "lbft", is: ["1", "lbf*ft"], words: "lbft ftlb ftlbs ftlbf" },

  { symbol: "Pa", is: ["1", "N/m2"], prefixes: "h k M G", words: "pa pascal" },
  { symbol: "hPa", is: ["100", "Pa"], words: "hpa" },
  { symbol: "kPa", is: ["1000", "Pa"], words: "kpa" },
  { symbol: "bar", is: ["100000", "Pa"], prefixes: "m", words: "bar" },
  { symbol: "mbar", is: ["100", "Pa"], words: "mbar" },
  { symbol: "psi", is: ["1", "lbf/in2"], words: "psi" },
  { symbol: "atm", is: ["101325", "Pa"] },
  { symbol: "mmHg", is: ["133.322387415", "Pa"], words: "mmhg" },
  { symbol: "inHg", is: ["25.4", "mmHg"], words: "inhg" },

  { symbol: "J", is: ["1", "N*m"], prefixes: "k M G", words: "joule joules" },
  { symbol: "eV", is: ["1.602176634e-19", "J"] },
  { symbol: "W", is: ["1", "J/s"], prefixes: "m k M G", words: "watt watts" },
  { symbol: "kW", is: ["1000", "W"], words: "kw" },
  { symbol: "Wh", is: ["1", "W*h"], prefixes: "m k M G" },
  { symbol: "kWh", is: ["1000", "Wh"], words: "kwh" },
  { symbol: "Ws", is: ["1", "J"] },
  { symbol: "hp", is: ["550", "lbf*ft/s"], words: "hp bhp" },
  { symbol: "PS", is: ["75", "kgf*m/s"] },

  { symbol: "A", is: ["1", "A"], prefixes: "μ u m k", words: "amp amps ampere amperes" },
  { symbol: "C", is: ["1", "A*s"], prefixes: "m" },
  { symbol: "As", is: ["1", "C"] },
  { symbol: "Ah", is: ["1", "A*h"], prefixes: "m" },
  { symbol: "V", is: ["1", "W/A"], prefixes: "μ u m k", words: "v volt volts" },
  { symbol: "VA", is: ["1", "W"], prefixes: "k" },
  { symbol: "Ω", is: ["1", "V/A"], prefixes: "m k M", words: "ohm ohms" },
  { symbol: "Ohm", is: ["1", "Ω"], prefixes: "m k M" },
  { symbol: "ohm", is: ["1", "Ω"], prefixes: "m k M" },
  { symbol: "S", is: ["1", "A/V"], prefixes: "m" },
  { symbol: "F", is: ["1", "C/V"], prefixes: "p n μ u" },
  { symbol: "Wb", is: ["1", "V*s"], prefixes: "m" },
  { symbol: "T", is: ["1", "Wb/m2"], prefixes: "n μ u m" },
  { symbol: "H", is: ["1", "Wb/A"], prefixes: "μ u m" },

  { symbol: "K", is: ["1", "K"], prefixes: "m", words: "kelvin degk °k" },
  { symbol: "°C", is: ["1", "K"], words: "°c degc celsius" },
  { symbol: "°F", is: ["5/9", "K"], words: "°f degf fahrenheit" },

  { symbol: "mol", is: ["1", "mol"], prefixes: "m" },
  { symbol: "cd", is: ["1", "cd"] },
  { symbol: "lx", is: ["1", "cd/m2"], words: "lux" },
];

/** The degrees by which each scale's zero lies above absolute zero. */
export const ZERO_POINTS: Readonly<Record<string, string>> = { "°C": "273.15", "°F": "459.67" };

/** Spellings that loggers use, but that do not follow from the rules for products. */
export const IDIOMS: readonly (readonly [written: RegExp, meant: string])[] = [
  // Nothing that is logged is per henry or per siemens.
  [/\/H$/, "/h"],
  [/\/S(?=\^?\d?$)/, "/s"],
  [/\/MIN$/i, "/min"],
  [/^[Ur]\/(min|s)$/, "rev/$1"],
  [/^(lbs?[-*]ft|ft[-*]lbs?)$/i, "lbft"],
  // OBD-II's timing advance. Degrees after top dead centre have the other sign, so they stay unknown.
  [/^deg\*before\*TDC$/i, "deg"],
  [/(?<=[a-z])-(?=[a-z])/gi, "*"],
];

/** What a spelling means as a stored unit, if its own meaning does not fit the unit that is asked for. */
export const OTHER_READINGS: Readonly<Record<string, string>> = {
  "1/min": "rpm",
  g: "g0",
  G: "g0",
  mg: "0.001g0",
  C: "°C",
  F: "°F",
  nm: "Nm",
  NM: "Nm",
  "ms^-1": "m/s",
  "ms-1": "m/s",
  "ms^-2": "m/s2",
  "ms-2": "m/s2",
};

/** Products that loggers write. In each, `a|b` stands for both. */
export const USUAL_PRODUCTS = [
  "mm|cm|m|km|Km|KM|ft|mi / s|min|h|H|hr",
  "m|ft / s²|s^2|s2|s/s|s³|s^3",
  "km|mi / h/s",
  "1|U|r|rev|rad|deg|°|degrees / s|sec|min",
  "rad|deg|° / s²|s^2",
  "/min|/s|min^-1|min-1|min⁻¹|s^-1|s-1|s⁻¹",
  "mg|g|grams|kg|lb|ml|l|L|m³|m^3|m3|gal / s|sec|min|h",
  "l|L|kWh / 100km|100 km",
  "mg|g|Wh|kWh / km|mi",
  "km / l|L|kWh",
  "g|kg / l|L|m³|m^3|m3|cm³|kWh",
  "m²|m^2|m2|mm²|m³|m^3|m3|cm³|cm3",
  "N·m|N*m|N.m|N m|N-m|lb-ft|ft-lb|lb·ft|lbf·ft|lbf-ft|A·h|W·h|kW·h|mA·h|mA.h",
  "N / m|mm|mm²|m²",
  "Â°C|Â°F|Â°|ºC|℃|℉|deg C|deg F|° C|degC|degF|DegC|DegF|degK|m/sÂ²|µs|µm|µA|µV|RPM|MPH|KPH|KPa|KW|PSI|Volts|Amps",
  "K|°C / s|min",
  "1|deg before TDC",
];
