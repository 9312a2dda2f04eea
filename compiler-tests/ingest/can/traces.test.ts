import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { indexes } from "../../../src/base/support/collections.js";
import { BYTES_DBC, blfContainer, blfFile, blfFrame, blfObject, candump, decode, packed } from "./support.js";

const TWELVE = "00 00 00 00 00 00 00 00 00 00 00 1f";

describe("ASC", () => {
  const DATE = "date Tue Mar 5 02:30:00.250 pm 2024\n";
  const asc = (lines, base = "hex  timestamps absolute") =>
    `${DATE}base ${base}\n// version 12.0.0\n${lines.join("\n")}\n`;
  const FRAME = "1.0 1 100 Rx d 2 01 02";

  it("reads frames, and counts every other event by its kind", async () => {
    const { values, times, said, codes, tags } = await decode(
      asc([
        "Begin Triggerblock Tue Mar 5 02:30:01.000 pm 2024",
        "   0.100000 1  100  TxRq d 2 0A 0B",
        "   0.100250 1  100  Tx   d 2 0A 0B  Length = 1 BitCount = 2 ID = 256",
        "   0.2 1  CF00400x  Rx   d D 00 00 00 00 00 00 00 FF",
        `   0.3 CANFD   1 Rx  200  Long  1 0 9 12 ${TWELVE}  1 2 303000 0 0 0 0 0`,
        `   0.4 1 200 Rx d 9 ${TWELVE}`,
        "   0.5 1  ErrorFrame",
        "   0.6 Li 14  Rx  1 2a checksum = 07",
        "   0.7 SV: 1 0 1 ::a::b = 1",
        "End TriggerBlock",
      ]),
    );
    expect(values).toEqual({ A: [10], B: [11], C: [255], D: [31, 31] });
    expect([times.A, codes, tags]).toEqual([[0.10025], [], { format_version: "12.0.0" }]);
    expect(said).toContain("Left out: 1 transmit request, 1 error frame, 1 LIN event, 1 `SV` event");
  });

  it("reads base dec, below which CANFD lines stay hexadecimal", async () => {
    const lines = ["1.0 1 256 Rx d 2 10 255", `2.0 CANFD 1 Rx 200 1 0 9 12 ${TWELVE}`];
    expect((await decode(asc(lines, "dec"))).values).toEqual({ A: [10], B: [255], D: [31] });
    await expect(decode(asc(["2.0 CANFD 1 Rx 256 1 0 2 2 1 20"], "dec"))).rejects.toThrow("MDA702");
  });

  it("knows a message by its name", async () => {
    const eight = "00 00 00 00 00 00 00";
    const { values, said } = await decode(
      asc([
        "1.0 1 Short Rx d 2 01 02",
        `2.0 1 EEC1 Rx d 8 ${eight} 03`,
        `3.0 1 ACC Rx d 8 ${eight} 04 Length = 1 BitCount = 2 ID = 217056256x`,
        "4.0 1 Other Rx d 0",
      ]),
    );
    expect(values).toEqual({ A: [1], B: [2], C: [3, 4] });
    expect(said).toContain("1 unknown `Other` frame");
  });

  it("adds up relative times, unless they keep growing", async () => {
    const relative = (lines) => decode(asc(lines, "hex timestamps relative"));
    expect((await relative([FRAME, "0.25 1 ErrorFrame", FRAME])).times.A).toEqual([1, 2.25]);
    const rising = await relative(indexes(12).map((second) => FRAME.replace("1.0", `${second}.0`)));
    expect([rising.times.A, rising.codes]).toEqual([indexes(12), ["MDA715"]]);
    const swapped = [0, 1, 2, 4, 3, 5, 6, 7, 8, 9, 10, 11];
    expect((await relative(swapped.map((second) => FRAME.replace("1.0", `${second}.0`)))).times.A).toEqual(swapped);
  });

  it("asks which is the day in a date of numbers", async () => {
    await expect(decode(`date 03/05/2024 14:30:00\n${FRAME}\n`)).rejects.toThrow(/MDA704.*trace:1: .*03\/05\/2024/);
  });

  it("takes a date in 1970 for none", async () => {
    const trace = `${DATE}Begin Triggerblock Thu Jan 01 00:00:07.500 1970\n0.0 Start of measurement\n${FRAME}\n`;
    expect(await decode(trace)).toMatchObject({ start: "1970-01-01T00:00:08.500Z", codes: ["MDA715"] });
    const given = await decode(trace, BYTES_DBC, { start: "2024-03-05" });
    expect(given).toMatchObject({ start: "2024-03-05T00:00:00.000Z", codes: [] });
  });

  it.each([
    ["date Di Mär 5 02:30:00.250 nachm. 2024\n", {}, "2024-03-05T14:30:00.250Z"],
    ["date Di Mär 5 12:30:00.250 vorm. 2024\n", {}, "2024-03-05T00:30:00.250Z"],
    ["date mar ago 6 02:30:00.250 p. m. 2024\n", {}, "2024-08-06T14:30:00.250Z"],
    ["date 03/05/2024 14:30:00\n", { dateOrder: "mdy" }, "2024-03-05T14:30:00.000Z"],
    ["date 03/25/2024 14:30:00\n", {}, "2024-03-25T14:30:00.000Z"],
    ["date 05.03.2024 14:30:00\n", {}, "2024-03-05T14:30:00.000Z"],
    [DATE, {}, "2024-03-05T14:30:00.250Z"],
    [DATE, { timeZone: "Europe/Berlin" }, "2024-03-05T13:30:00.250Z"],
    ["date Die Mär 5 14:30:00 2024\n", {}, "2024-03-05T14:30:00.000Z"],
    ["date Tue Mar 5 14:30:00.927000 PM 2024\n", {}, "2024-03-05T14:30:00.927Z"],
    ["date Tue Mar 5 12:30:00 am 2024\n", {}, "2024-03-05T00:30:00.000Z"],
    [
      `${DATE}Begin Triggerblock Fri Mar 1 10:00:00.84 2024\n0.0 Start of measurement\n`,
      {},
      "2024-03-01T10:00:00.084Z",
    ],
    [`${DATE}//0.500000 previous log file: a.asc\n`, {}, "2024-03-05T14:30:00.750Z"],
    ["", { start: "2024-03-05 08:00" }, "2024-03-05T08:00:00.000Z"],
  ])("starts as %j says, with %j", async (header, options, start) => {
    expect(await decode(`${header}${FRAME}\n`, BYTES_DBC, options)).toMatchObject({ start, codes: [] });
  });

  it("starts again where two files were joined", async () => {
    expect((await decode(asc([FRAME]) + asc([FRAME]).replace("02:30", "02:31"))).times.A).toEqual([1, 61]);
  });

  it.each([
    "2.0 1 100 Rx d 2 01",
    "2.0 1 100 Rx d 2 01 GG",
    "2.0 1 100 Rx x 2 01 02",
    "2.0 1 100 d 2 01 02",
    "2.0 1 20000000x Rx d 0",
    "2.x 1 100 Rx d 2 01 02",
    "2.0 CANFD 1 Rx 100 1 0 9 2 01 02",
  ])("refuses `%s`, or leaves it out with --skip-bad-rows", async (line) => {
    await expect(decode(asc([FRAME, line]))).rejects.toThrow(/MDA702.*trace:5: /);
    const skipped = await decode(asc([FRAME, line]), BYTES_DBC, { skipBadRows: true });
    expect(skipped).toMatchObject({ values: { A: [1] }, codes: ["MDA714"] });
  });

  it("gives no wrong value wherever the last line is cut", async () => {
    const last = "2.0 1 100 Rx d 2 03 45";
    for (let length = 1; length < last.length; length++)
      expect(await decode(asc([FRAME]) + last.slice(0, length))).toMatchObject({
        values: { B: [2] },
        codes: ["MDA714"],
      });
    expect(await decode(asc([FRAME]) + last)).toMatchObject({ values: { B: [2, 0x45] }, codes: [] });
  });

  it("reads UTF-16 with Windows' line ends, and zeros after the end", async () => {
    const text = `\ufeff${asc([FRAME]).replaceAll("\n", "\r\n")}\0\0\0`;
    expect(await decode(Buffer.from(text, "utf16le"))).toMatchObject({ values: { A: [1] }, codes: [] });
  });
});

describe("candump", () => {
  it("reads each form of its log files", async () => {
    const frames = [
      "100#01.02 R",
      `200##1${TWELVE.replaceAll(" ", "")}`,
      "0CF00400#00000000000000FF_E",
      "100#R2",
      "20000004#0004000000000000",
      "45123#81:00:12345678#1122",
    ];
    const { values, times, said } = await decode(
      frames.map((each, index) => `(1709649000.00000${index}) can0 ${each}\n`).join(""),
    );
    expect([values, times.C]).toEqual([{ A: [1], B: [2], C: [255], D: [31] }, [0.000002]]);
    expect(said).toContain("Left out: 1 remote frame, 1 error frame, 1 CAN XL frame");
  });

  it("reads what it shows on the screen", async () => {
    const lines = [
      "can0  100   [2]  01 02   '..'",
      "can0  RX - -  100   [2]  03 04",
      `can0  200  [12]  ${TWELVE}`,
      "can0  100   [2]  remote request",
      "can0  20000004   [8]  00 04 00 00 00 00 00 00   ERRORFRAME\n\tcontroller-problem{rx-error-warning}",
    ];
    const text = lines.map((line, index) => ` (2024-03-05 14:30:0${index}.000000)  ${line}\n`).join("");
    const { start, values } = await decode(text, BYTES_DBC, { timeZone: "+01:00" });
    expect([start, values]).toEqual(["2024-03-05T13:30:00.000Z", { A: [1, 3], B: [2, 4], D: [31] }]);
  });

  it("tells times since the frame before from times since the first", async () => {
    const timesOf = async (...times) =>
      (await decode(times.map((time) => `(00${time}) can0 100 [2] 01 02\n`).join(""))).times.A;
    expect(await timesOf(0, 3, 1, 2, 1)).toEqual([0, 3, 4, 6, 7]);
    expect(await timesOf(0, 3, 4, 6, 7)).toEqual([0, 3, 4, 6, 7]);
    expect(await timesOf(0, 2, 2, 2)).toEqual([0, 2, 4, 6]);
    expect(await timesOf(0, 1, 9, 6, 9, 6)).toEqual([0, 1, 10, 16, 25, 31]);
    // The frames of two interfaces may be a little out of order, and a coarse clock stands still.
    expect(await timesOf(0, 11, 10, 21, 20, 31, 30)).toEqual([0, 11, 10, 21, 20, 31, 30]);
    expect(await timesOf(0, 0, 0, 0, 0, 1, 1)).toEqual([0, 0, 0, 0, 0, 1, 1]);
  });

  it("is not seen in the title of a CSV log", async () => {
    expect((await decode("Sensor 100 [1]\ntime,x\n0,1\n1,2\n")).values).toEqual({ x: [1, 2] });
  });

  it("gives each interface a bus of its own", async () => {
    const { said } = await decode(["can1", "vcan1", "can0", "body"].map((name) => `(1.0) ${name} 100#0102\n`).join(""));
    expect(said).toContain("can1 is bus 2, vcan1 is bus 101, can0 is bus 1, body is bus 102");
  });

  it.each([
    ["  can0  100   [2]  01 02\n", /MDA703.*without times/],
    ["(1.0) can0 100#012\n", /MDA702.*trace:1: /],
    ["(1.0) can0 100#01(2.0) can0 100#01\n", /MDA702/],
    ["(1.0) can0 100#R\n", /MDA703.*no CAN data frame.*1 remote frame/],
    [`(1.0) can0 100#01\n${"x".repeat(5 * 2 ** 20)}`, /MDA702.*trace:2: this line is longer/],
  ])("refuses a file, and says why (%#)", (text, error) => expect(decode(text)).rejects.toThrow(error));
});

describe("BLF", () => {
  const frames = Buffer.concat([1, 2, 3].map((each) => blfFrame(each * 1e9, each)));

  it("reads objects that are padded, span containers or stand outside them", async () => {
    const text = Buffer.concat([blfObject(65, 0, Buffer.from("abcde")), Buffer.alloc(1)]);
    const content = Buffer.concat([text, frames]);
    const file = blfFile(
      blfContainer(content.subarray(0, 40)),
      blfContainer(content.subarray(40, 100), { isDeflated: false }),
      blfContainer(content.subarray(100)),
      blfFrame(450_000, 4, { headerSize: 40, timeUnit: 1 }),
    );
    const { start, values, times, codes, said } = await decode(file, BYTES_DBC, { timeZone: "America/Detroit" });
    expect([start, values.A, times.A, codes]).toEqual(["2024-03-05T19:30:00.250Z", [1, 2, 3, 4], [1, 2, 3, 4.5], []]);
    expect(said).toContain("Left out: 1 text or marker event");
  });

  it("reads a CAN FD frame of the newer kind, but not the request to send it", async () => {
    const fd = (direction) =>
      blfObject(101, 0, packed([1, 2], [1, 9], [2, 12], [30, 512], [6, direction], [11, 0], [1, 31]));
    const { channels, values } = await decode(blfFile(fd(2), fd(1)));
    expect([channels[0].tags.bus, values]).toEqual(["2", { D: [31] }]);
  });

  it("gives the whole frames of a file that is cut off", async () => {
    const file = blfFile(blfContainer(frames, { isDeflated: false }));
    expect(await decode(file.subarray(0, -1))).toMatchObject({ values: { A: [1, 2] }, codes: ["MDA714"] });
    expect((await decode(Buffer.concat([file, Buffer.alloc(100_000)]))).values.A).toEqual([1, 2, 3]);
  });

  it.each([
    ["inflates beyond its stated size", blfContainer(Buffer.alloc(2 ** 24), { statedSize: 100 })],
    ["claims to hold 4294967295 bytes", blfContainer(frames, { statedSize: 2 ** 32 - 1 })],
    ["claims to have 0 bytes", Buffer.concat([Buffer.from("LOBJ"), Buffer.alloc(28)])],
    ["does not start where the one before it ends", Buffer.concat([frames, Buffer.alloc(20, 1), frames])],
    ["object is too short", blfObject(1, 0, Buffer.alloc(4))],
  ])("refuses a file in which something %s", (reason, object) =>
    expect(decode(blfFile(object))).rejects.toThrow(new RegExp(`MDA742.*${reason}`)),
  );
});

describe("any trace", () => {
  const LOG = candump("100#0102", "100#0304");

  it.each([LOG, "base hex\n1.0 1 100 Rx d 2 01 02\n2.0 1 100 Rx d 2 03 04\n"])(
    "may be gzipped text: %#",
    async (text) => {
      expect((await decode(gzipSync(text))).values).toEqual({ A: [1, 3], B: [2, 4] });
      const cut = await decode(gzipSync(text).subarray(0, -8));
      expect([cut.values.A, cut.said]).toEqual([[1, 3], expect.stringContaining("is cut off")]);
    },
  );

  it.each([
    ["is compressed with gzip", gzipSync(blfFile(blfFrame(0, 1)))],
    ["is a DBC file", BYTES_DBC],
    ["is a PEAK TRC trace", ";$FILEVERSION=2.1\n;$STARTTIME=45474.5\n 1 10.000 DT 1 0100 Rx - 2 01 02\n"],
  ])("is told that it %s", async (words, content) => {
    await expect(decode(content)).rejects.toThrow(words);
  });

  it("is told why its known frames give no signal", async () => {
    await expect(decode(LOG, BYTES_DBC.replaceAll("(1,0)", "(0,5,0)"))).rejects.toThrow(
      /no signal that can be.*line 2/,
    );
  });

  it("lists its signals if --channels takes none", async () => {
    expect((await decode(LOG, BYTES_DBC, { channels: ["Z*"] })).channels.map(({ name }) => name)).toEqual(["A", "B"]);
  });

  it.each([
    ['(0.5,0) [0|0] ""', '255 "SNA"', [0.5, 127.5], ["MDA749"]],
    ['(1,0) [0|0] "km/h"', '255 "SNA"', [1, 255], ["MDA749"]],
    ['(1,0) [0|0] "km/h"', '254 "Error"', [1, 255], []],
    ['(1,0) [0|0] "enum"', '255 "SNA"', [1, 255], []],
    ['(25,0) [0|0] "%"', '0 "Off" 1 "Low"', [25, 6375], []],
  ])("warns of a labelled value only in a quantity: %s with %s", async (scale, labels, A, codes) => {
    const dbc = `BO_ 256 M: 1 Ecu\n SG_ A : 0|8@1+ ${scale} X\nVAL_ 256 A ${labels};\n`;
    expect(await decode(candump("100#01", "100#FF"), dbc)).toMatchObject({ values: { A }, codes });
  });
});
