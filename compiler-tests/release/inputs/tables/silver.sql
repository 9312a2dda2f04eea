-- Three recordings of 60 s, of which the config leaves one out, and two versions of a table of orders.
CREATE SCHEMA release_silver;
USE release_silver;

CREATE TABLE container_metrics AS
SELECT 'drive ' || n AS container_id, 'car ' || n AS vehicle_key, 1700000000000000 + n * 1000000000 AS start_ts,
  start_ts + 60000000 AS stop_ts, TIMESTAMPTZ '2024-01-01 00:00:00.123456+00' + n * INTERVAL 1 DAY AS "timestamp",
  1200.5::DOUBLE + n AS mass, n AS seats
FROM range(1, 4) t (n);

CREATE TABLE container_tags AS
FROM (VALUES
  ('drive 1', 'site', 'north'), ('drive 2', 'site', 'Süd'), ('drive 3', 'site', 'bench'),
  ('drive 1', 'ratio', '3.5'), ('drive 2', 'ratio', '4')
) t (container_id, key, value);

CREATE TABLE channel_metrics AS
SELECT container_id, channel_id, channel_name, unit
FROM container_metrics, (VALUES (1, 'Speed', 'km/h'), (2, 'RPM', 'rpm'), (3, 'DTC', NULL)) t (channel_id, channel_name, unit);

CREATE TABLE channels AS
SELECT container_id, channel_id, start_ts + n * period AS tstart, tstart + period AS tend,
  CASE WHEN n <> 7 THEN ((n * 37 + seats * 11) % 130 * factor)::DOUBLE END AS value
FROM container_metrics, (VALUES (1, 3000000, 1), (2, 5000000, 30)) t (channel_id, period, factor), range(20) r (n)
WHERE n * period < 60000000;

CREATE TABLE poi_channels AS
SELECT container_id, 3 AS channel_id, start_ts + second * 1000000 AS "timestamp", NULL::DOUBLE AS value_double, value_string
FROM container_metrics, (VALUES (10, 'P0300'), (41, 'P0171')) t (second, value_string);

CREATE TABLE orders AS
SELECT n AS id, ['north', 'south'][n % 2 + 1] AS region, (n * 10.25)::DECIMAL(9, 2) AS price, 'order ' || n AS note
FROM range(1, 7) t (n);

CREATE TABLE migrated_orders AS
SELECT id, region, (price + CASE id WHEN 2 THEN 5 WHEN 3 THEN 0.01 ELSE 0 END)::DECIMAL(9, 2) AS price,
  CASE id WHEN 4 THEN 'changed' ELSE note END AS note
FROM orders WHERE id <> 6
UNION ALL SELECT 9, 'north', 1.00, 'added';
