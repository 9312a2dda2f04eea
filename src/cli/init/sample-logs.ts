/** A leg of a drive: its seconds, and the speed in km/h that the driver aims at. */
type Leg = readonly [number, number];

const DRIVES: Readonly<Record<string, readonly Leg[]>> = {
  "2024-03-04_van_town.csv": [
    [20, 0],
    [90, 50],
    [40, 0],
    [120, 30],
    [150, 50],
    [30, 0],
  ],
  "2024-03-05_van_motorway.csv": [
    [15, 0],
    [60, 50],
    [240, 125],
    [40, 80],
    [180, 135],
    [45, 0],
  ],
  "2024-03-06_car_country.csv": [
    [10, 0],
    [60, 50],
    [200, 95],
    [50, 50],
    [120, 105],
    [40, 0],
  ],
};

/** Made-up drives, as a logger would save them, by their file names. */
export function sampleLogs(): [string, string][] {
  return Object.entries(DRIVES).map(([name, legs]) => {
    const [unit, kmInUnit] = name.includes("_car_") ? ["mph", 1.609344] : ["km/h", 1];
    const lines = [`Time,Speed [${unit}],Engine RPM [rpm],Coolant [°C]`];
    let [speed, coolant] = [0, 15];
    for (const [second, target] of legs.flatMap(([seconds, aim]) => new Array<number>(seconds).fill(aim)).entries()) {
      const wanted = target * (1 + 0.04 * Math.sin(second / 9));
      speed += Math.max(-8, Math.min(4, wanted - speed));
      const gear = Math.min(5, 1 + Math.floor(speed / 22));
      const rpm = Math.max(800, (speed * 112) / gear);
      coolant += ((92 - coolant) * rpm) / 250_000;
      const clock = new Date((8 * 3600 + second) * 1000).toISOString().slice(11, 19);
      lines.push([clock, (speed / kmInUnit).toFixed(1), rpm.toFixed(0), coolant.toFixed(0)].join(","));
    }
    return [name, `${lines.join("\n")}\n`];
  });
}
