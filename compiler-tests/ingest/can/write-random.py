"""Writes a random DBC with cantools, random frames with python-can, and the values that cantools decodes from them.

Usage: write-random.py FOLDER SEED FRAMES. The files in random/ are those of seed 1 with 150 frames.
"""
import json, math, os, random, sys, time

os.environ["TZ"] = "UTC"
time.tzset()
import can
from cantools.database.can import Database, Message, Signal
from cantools.database.conversion import BaseConversion

folder, rng, frame_count = sys.argv[1], random.Random(int(sys.argv[2])), int(sys.argv[3])
START = 1709683198.084
names = (f"S{n}" + ("_with_a_name_that_is_too_long_for_a_plain_dbc" if n % 7 == 0 else "") for n in range(10**6))


def signal(first, bits, is_big, is_plain=False, **multiplexing):
    """`first` counts from the lowest bit of the first byte if little-endian, and from its highest bit if big-endian."""
    is_float = bits in (32, 64) and rng.random() < 0.6
    scale, offset = (1, 0) if is_plain else (rng.choice([1, 0.1, -0.125, 1e-7, 3]), rng.choice([0, -40, 0.5]))
    return Signal(
        next(names), first // 8 * 8 + 7 - first % 8 if is_big else first, bits,
        "big_endian" if is_big else "little_endian", is_signed=not is_plain and rng.random() < 0.5,
        conversion=BaseConversion.factory(scale, offset, is_float=is_float), unit=rng.choice(["", "°C", "km/h"]),
        **multiplexing)


def plain_signals(first, end, is_big, **multiplexing):
    while True:
        bits = rng.choice([rng.randint(1, 64), rng.randint(1, 16), 32, 64])
        first += rng.randint(0, 3)
        if first + bits > end:
            return
        yield signal(first, bits, is_big, **multiplexing)
        first += bits


def branch(first, end, is_big, depth, **multiplexing):
    if depth == 0:
        return list(plain_signals(first, end, is_big, **multiplexing))
    multiplexer = signal(first, 2, is_big, is_plain=True, is_multiplexer=True, **multiplexing)
    signals = [multiplexer]
    for values in rng.choice([[[0], [1], [2], [3]], [[0, 1, 3], [2]]]):
        chosen = {"multiplexer_signal": multiplexer.name, "multiplexer_ids": values}
        signals += [signal(first + 2, 3, is_big, **chosen)] + branch(first + 5, end, is_big, rng.randrange(depth), **chosen)
    return signals


def message(index):
    length, is_extended = rng.choice([3, 8, 8, 8, 12, 24, 64]), index % 2 == 1
    # Each small id is there once with 11 bits, and once with 29.
    frame_id = 0x100 + index // 2 if index < 4 else rng.randrange(0x200, 2**29 if is_extended else 0x800, 16) + index
    depth = rng.choice([0, 0, 1, 2]) if length < 64 else 0
    signals = branch(0, 8 * length, rng.random() < 0.5, depth)
    return Message(frame_id, f"M{index}", length, signals, is_extended_frame=is_extended)


os.makedirs(folder, exist_ok=True)
# The values come from these messages, since cantools loses the signals of a multiplexer with a long name when it loads a file.
messages = [message(index) for index in range(12)]
with open(f"{folder}/bus.dbc", "w", encoding="cp1252", newline="") as file:
    file.write(Database(messages).as_dbc_string())

frames, readings, micros = [], {}, 0
for index in range(frame_count):
    chosen, channel = rng.choice(messages), rng.randrange(2)
    data = rng.randbytes(chosen.length)
    frames.append(can.Message(
        timestamp=START + micros / 1e6, arbitration_id=chosen.frame_id, is_extended_id=chosen.is_extended_frame,
        is_fd=chosen.length > 8, data=data, channel=channel))
    for name, value in chosen.decode(data).items():
        label = f"{channel + 1} {chosen.name} {name} {chosen.get_signal_by_name(name).unit or ''}".strip()
        readings.setdefault(label, []).append([micros, float(value) if math.isfinite(value) else None])
    micros += rng.randrange(1, 2000) * 10

for ending in ("asc", "blf", "log"):
    with can.Logger(f"{folder}/trace.{ending}") as log:
        for frame in frames:
            log(frame)
with open(f"{folder}/readings.txt", "w", encoding="utf-8") as file:
    file.writelines(json.dumps([label, readings[label]], ensure_ascii=False) + "\n" for label in sorted(readings))
