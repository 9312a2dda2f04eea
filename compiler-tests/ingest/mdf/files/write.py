"""Has asammdf and python-can write the files beside this one, and the tutorial's docs/samples/van.mf4.

expected.json holds the values that went in, or for a conversion what asammdf makes of them.
Needs: pip install asammdf==8.8.35 python-can==4.6.1
"""
import json
import struct
from datetime import datetime, timedelta, timezone
from pathlib import Path

import can
import numpy as np
from asammdf import MDF, Signal, Source
from asammdf.blocks import v2_v3_blocks

HERE = Path(__file__).parent
START = datetime(2024, 7, 1, 14, 30, tzinfo=timezone(timedelta(hours=2)))
COUNT = 24
TIMES = np.arange(COUNT) / 4
STEPS = np.arange(COUNT)


def rows(**columns):
    return {f"{key}_{index}": value for key, values in columns.items() for index, value in enumerate(values)}


def numbers():
    for name in ["u1", "i1", "<u2", ">i2", ">u4", "<i4", "<u8", ">i8", "<f4", ">f4", "<f8", ">f8"]:
        kind = np.dtype(name)
        top = 1e3 if kind.kind == "f" else min(np.iinfo(kind).max, 2**52)
        values = np.linspace(0 if kind.kind == "u" else -top, top, COUNT).astype(kind)
        yield Signal(values, TIMES, name=name, unit="V")


def conversions(version):
    table = rows(raw=[2, 6, 20], phys=[-1.0, 7.0, 10.5])
    rules = {
        "linear": {"a": 0.5, "b": -3.0},
        "rational": dict(zip(["P1", "P2", "P3", "P4", "P5", "P6"], [1.0, 2.0, 3.0, 0.0, 1.0, 4.0])),
        "formula": {"formula": "2 * sin(X) + X**2 / 4"},
        "interpolated": table | {"interpolation": True},
        "nearest": table,
        "gear": rows(val=[0, 1, 2], text=[b"P", b"R", b"D"]),
        "band": rows(lower=[0, 10], upper=[4, 15], text=[b"low", b"high"]) | {"default_addr": b"other"},
    }
    if version >= "4":
        rules["ranges"] = rows(lower=[0, 10], upper=[4, 15], phys=[1.5, 2.5]) | {"default": -1.0}
    else:
        for name, kind, parameters in [
            ("polynomial", 6, [2.0, 3.0, 0.25, 5.0, -20.0, 0.0]),
            ("exponential", 7, [8.0, 2.0, 1.0, 0.0, 0.0, 1.0, -3.0]),
            ("logarithmic", 8, [0.0, 0.0, 90.0, 2.0, 4.0, 1.0, -3.0]),
        ]:
            given = {f"P{index + 1}": value for index, value in enumerate(parameters)}
            rules[name] = v2_v3_blocks.ChannelConversion(conversion_type=kind, **given)
    for name, rule in rules.items():
        # asammdf takes the wrong range for integers, so these values come from the rule itself.
        given = [1.5] * 5 + [-1] * 5 + [2.5] * 6 + [-1] * 8 if name == "ranges" else None
        yield Signal(STEPS.astype("u1"), TIMES + 0.125, name=name, conversion=rule), given


def others(version):
    words = ["idle", "Zündung an", "", "idle"] * (COUNT // 4)
    source = Source("ECU 1", "Powertrain", "", Source.SOURCE_ECU, Source.BUS_TYPE_NONE)
    for encoding in ["latin-1"] + (["utf-8", "utf-16-le", "utf-16-be"] if version >= "4" else []):
        encoded = np.array([word.encode(encoding) for word in words], dtype="S24")
        yield Signal(encoded, TIMES, name=encoding, encoding=encoding, source=source, comment="A word"), words
    if version >= "4":
        yield Signal((STEPS / 8 - 1).astype("<f2"), TIMES, name="half"), None
        for index in range(10):
            yield Signal(STEPS * 1.0, TIMES, name=f"valid{index}", invalidation_bits=STEPS % (index + 2) == 1), None


def values_of(signal):
    values = signal.physical().samples.tolist()
    if signal.invalidation_bits is not None:
        values = [None if invalid else value for value, invalid in zip(values, signal.invalidation_bits)]
    return [value.decode() if isinstance(value, bytes) else value for value in values]


def write(name, version, compression=0, fragment=None, by_columns=False):
    groups = [[(s, None) for s in numbers()], list(conversions(version)), list(others(version))]
    if by_columns:
        # asammdf's writer of columns fails on invalidation bits, and on signals without these three attributes.
        groups = [[(s, given) for s, given in group if s.invalidation_bits is None] for group in groups]
        for signal, _ in sum(groups, []):
            signal.axes = signal.conversions = signal.units = {}
    with MDF(version=version) as mdf:
        mdf._mdf._column_storage = by_columns
        mdf.configure(write_fragment_size=fragment)
        mdf.start_time = START
        mdf.header.author, mdf.header.project = "Test bench 3", "Brakes & tyres"
        if version < "4":
            mdf.header.author_field, mdf.header.project_field = b"Test bench 3", b"Brakes & tyres"
        for group in groups:
            mdf.append([signal for signal, _ in group], common_timebase=True)
        mdf.save(HERE / name, overwrite=True, compression=compression)
    return {s.name: {"first": s.timestamps[0], "values": given or values_of(s)} for group in groups for s, given in group}


def write_van(path):
    """The drive of the tutorial's first log, as a CAN logger would record it ten times a second."""
    start = datetime(2024, 5, 2, 8, tzinfo=timezone.utc)
    speeds, revolutions = [0, 48.5, 104, 112, 60, 0], [800, 1900, 2600, 2800, 1700, 800]
    with can.MF4Writer(path) as log:
        log._mdf.header.start_time = start
        log.last_timestamp = log._start_time = start.timestamp()
        for tick in range(501):
            frames = {
                0x100: struct.pack("<H6x", revolutions[tick // 100] * 4),
                0x200: struct.pack(">H6x", round(speeds[tick // 100] * 100)),
            } | ({0x7E8: bytes(8)} if tick % 100 == 0 else {})
            for id, data in frames.items():
                time = start.timestamp() + tick / 10
                log(can.Message(timestamp=time, channel=1, arbitration_id=id, is_extended_id=False, data=data))


expected = {"3": write("2.14.mdf", "2.14"), "4": write("4.00.mf4", "4.00")}
write("3.30.mdf", "3.30")
write("4.10-lists.mf4", "4.10", fragment=500)
write("4.10-deflated.mf4", "4.10", compression=1, fragment=500)
write("4.11-transposed.mf4", "4.11", compression=2, fragment=500)
write("4.20-columns.mf4", "4.20", compression=2, by_columns=True)
(HERE / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")
write_van(HERE / "../../../../docs/samples/van.mf4")
