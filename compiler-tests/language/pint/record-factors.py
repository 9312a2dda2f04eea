"""Writes factors.jsonl: what PyPI's Pint says of each unit, in base units, and of some conversions.

Run it with Python 3 after `pip install pint`.
"""

import json
from pathlib import Path

import pint

registry = pint.UnitRegistry()
BASES = {"meter": "m", "kilogram": "kg", "second": "s", "ampere": "A", "kelvin": "K", "mole": "mol", "candela": "cd"}

# Pint reads these as mda should.
AS_WRITTEN = """
    pm nm μm um mm cm dm dam hm km Mm Gm Tm m meter metres kilometer in inch inches ft foot feet yd yard mi mile miles nmi
    mg g gram kg t tonne lb ns μs us ms s sec second msec min minute h hr hour d day Hz kHz MHz hertz
    rad mrad radian deg degree revolution rpm rps % percent ppm count kph mph kt knot g0
    l ml liter litre L mL cc gal gallon N daN kN newton lbf kgf Pa hPa kPa MPa pascal bar mbar psi atm mmHg inHg
    J kJ MJ joule eV W mW kW MW watt Wh mWh kWh MWh hp A μA mA kA amp ampere C mC Ah mAh V μV mV kV volt VA kVA
    Ω mΩ kΩ MΩ ohm kohm S mS F pF nF μF Wb mWb T nT mT H μH mH K mK kelvin °C degC celsius °F degF fahrenheit
    mol mmol cd lx lux
    m/s km/h m/s² m/s^2 km/h/s ft/s² N·m N*m g/s kg/h l/h m³/h rad/s deg/s 1/s 1/min min^-1 Wh/km g/kWh kg/m³ N/mm² K/min
    J/(kg*K) A·h kW·h lbf·ft
""".split()

# Pint reads these in another way, as it does Nm, or not at all.
TRANSLATED = {
    "Nm": "N*m", "mNm": "mN*m", "kNm": "kN*m", "N m": "N*m", "N-m": "N*m", "lbft": "lbf*ft", "lb-ft": "lbf*ft",
    "ft-lb": "lbf*ft", "rev": "revolution", "rev/s": "revolution/s", "U/min": "revolution/min", "RPM": "rpm",
    "°": "degree", "°/s": "degree/s", "‰": "permille", "kn": "knot", "kmh": "km/h", "mpg": "mile/gallon",
    "Ws": "W*s", "As": "A*s", "PS": "metric_horsepower", "bhp": "hp", "Ohm": "ohm", "mOhm": "milliohm",
    "Â°C": "degC", "deg F": "degF", "ΔK": "K", "Δ°F": "delta_degF", "°C/min": "delta_degC/min",
    "l/100km": "l/hectokilometer", "kWh/100km": "kWh/hectokilometer",
}

# Each is from, to, and what a logger means by the first.
STORED = [
    *[(text, "rad/s", "rpm") for text in ["RPM", "1/min", "/min", "U/min", "min^-1"]],
    ("g", "m/s²", "g0"), ("mg", "m/s²", "millig0"), ("g", "kg", "g"), ("1/min", "Hz", "1/min"),
    ("C", "°F", "degC"), ("F", "°C", "degF"), ("°F", "°C", "degF"), ("K", "°F", "K"), ("Â°C", "K", "degC"),
    ("mph", "km/h", "mph"), ("m/s", "mph", "m/s"), ("psi", "bar", "psi"), ("hp", "kW", "hp"), ("g/s", "kg/h", "g/s"),
    ("deg", "rad", "deg"), ("rad/s", "rpm", "rad/s"), ("Ah", "C", "Ah"), ("kWh", "MJ", "kWh"),
]

# Each is an expression of mda, the same for Pint, and the unit of the result.
DERIVED = [
    ("250 [Nm] * 3000 [rpm]", "250 N*m * 3000 rpm", "kW"),
    ("180 [lb-ft] * 5252 [rpm]", "180 lbf*ft * 5252 rpm", "hp"),
    ("75 [kW] * 40min", "75 kW * 40 min", "kWh"),
    ("65 [mph] * 90s", "65 mph * 90 s", "km"),
    ("400 [V] * 120 [A]", "400 V * 120 A", "PS"),
    ("3.7 [V] * 2500 [mAh]", "3.7 V * 2500 mAh", "Wh"),
    ("6 [l/h] / 80 [km/h]", "(6 l/h) / (80 km/h)", "l/100km"),
    ("100 [km/h] / 8s", "(100 km/h) / (8 s)", "m/s²"),
    ("1.5 [t] * pow(50 [km/h], 2) / 2", "1.5 t * (50 km/h)**2 / 2", "kJ"),
    ("sqrt(2 [g0] * 10 [ft])", "(2 g0 * 10 ft)**0.5", "km/h"),
    ("30 [psi] * 2 [l]", "30 psi * 2 l", "J"),
    ("80 [%] * 60 [kWh]", "80 percent * 60 kWh", "kWh"),
]

registry.define("hectokilometer = 100 * kilometer")
for_pint = lambda text: TRANSLATED.get(text, text)


def line_of(source, target):
    """The results for 0 and for 1,000 give the offset and the factor."""
    offset, far = (registry.Quantity(value, source).to(target).magnitude for value in (0.0, 1000.0))
    return {"factor": (far - offset) / 1000, "offset": offset}


def in_base_units(text):
    base = registry.Quantity(1.0, for_pint(text)).to_base_units()
    powers = {BASES[name]: power for name, power in base.unit_items() if name in BASES}
    return {"unit": text, "powers": dict(sorted(powers.items())), **line_of(for_pint(text), base.units)}


rows = [
    {"pint": pint.__version__},
    *map(in_base_units, [*AS_WRITTEN, *TRANSLATED]),
    *({"stored": text, "to": to, **line_of(meant, for_pint(to))} for text, to, meant in STORED),
    *({"expression": ours, "to": to, "value": registry(theirs).to(for_pint(to)).magnitude} for ours, theirs, to in DERIVED),
]
text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
Path(__file__).with_name("factors.jsonl").write_text(text, encoding="utf-8")
