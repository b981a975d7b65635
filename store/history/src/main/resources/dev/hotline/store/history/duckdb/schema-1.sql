-- Times are whole minutes since 1970, in UTC. What is unknown is NULL.

-- One row. Each commit is a batch. A minute's row is in the hours too if its batch <= rolled_batch and its minute < rolled_to.
CREATE TABLE state (
  next_id INTEGER, batch BIGINT, rolled_batch BIGINT, rolled_to INTEGER, minutes_from INTEGER, kept_from INTEGER);
INSERT INTO state VALUES (0, 0, 0, 0, 0, 0);

-- By the topic's id, since one that is made anew starts at offset 0.
CREATE TABLE offsets (topic_id VARCHAR, partition INTEGER, next BIGINT, PRIMARY KEY (topic_id, partition));

-- A book numbers the sites of one service on one day. A service may have several, with the same sites.
CREATE TABLE series (
  id INTEGER, book INTEGER, day INTEGER, service VARCHAR, version VARCHAR, labels VARCHAR, event VARCHAR, unit VARCHAR);
CREATE TABLE sites (
  book INTEGER, id INTEGER, file VARCHAR, line INTEGER, "column" INTEGER, bytecode_index INTEGER,
  function VARCHAR, function_file VARCHAR, function_line INTEGER, function_column INTEGER,
  hidden BOOLEAN, inferred BOOLEAN, kind VARCHAR, tier VARCHAR, uncertain BOOLEAN,
  module VARCHAR, build_id VARCHAR, "offset" BIGINT, reason VARCHAR, mapping_offset BIGINT, mapping_size BIGINT);

-- Rows are deltas, and add up.
CREATE TABLE totals (minute INTEGER, batch BIGINT, series INTEGER, samples BIGINT, weight BIGINT, down_sampled BIGINT);
CREATE TABLE minute_lines (
  minute INTEGER, batch BIGINT, series INTEGER, book INTEGER, site INTEGER,
  self BIGINT, charged BIGINT, total BIGINT, self_weight BIGINT, charged_weight BIGINT, total_weight BIGINT,
  unconfirmed BIGINT, broken BIGINT, shed BIGINT);
CREATE TABLE hour_lines AS FROM minute_lines;

-- A scan reads 2,048 rows at once, wanted or not, so a tree is cut into small pieces. It is compressed already.
CREATE TABLE minute_trees (
  minute INTEGER, batch BIGINT, series INTEGER, book INTEGER, start_byte INTEGER, size_bytes INTEGER,
  piece BLOB USING COMPRESSION uncompressed);
CREATE TABLE hour_trees (
  minute INTEGER, batch BIGINT, series INTEGER, book INTEGER, start_byte INTEGER, size_bytes INTEGER,
  piece BLOB USING COMPRESSION uncompressed);

CREATE TABLE vm_profiles (
  minute INTEGER, service VARCHAR, version VARCHAR, labels VARCHAR, file VARCHAR, method VARCHAR,
  unix_millis BIGINT, record BLOB);
