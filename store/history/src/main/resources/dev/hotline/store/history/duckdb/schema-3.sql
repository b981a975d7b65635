-- A site was numbered in a book, and is now named by a hash of its content. BookMigration fills the new tables from the old.
ALTER TABLE sites RENAME TO book_sites;
ALTER TABLE minute_lines RENAME TO book_minute_lines;
ALTER TABLE hour_lines RENAME TO book_hour_lines;
ALTER TABLE minute_trees RENAME TO book_minute_trees;
ALTER TABLE hour_trees RENAME TO book_hour_trees;

-- A site is kept until its last day is dropped. It has a row for each day on which it was counted, or several.
CREATE TABLE sites AS SELECT 0::INTEGER AS day, 0::BIGINT AS id, * EXCLUDE (book, id) FROM book_sites LIMIT 0;

CREATE TABLE minute_lines (
  minute INTEGER, batch BIGINT, series INTEGER, site BIGINT,
  self BIGINT, charged BIGINT, total BIGINT, self_weight BIGINT, charged_weight BIGINT, total_weight BIGINT,
  unconfirmed BIGINT, broken BIGINT, shed BIGINT, unconfirmed_weight BIGINT, broken_weight BIGINT, shed_weight BIGINT,
  snapshot BIGINT);
CREATE TABLE hour_lines AS FROM minute_lines;

CREATE TABLE minute_trees (
  minute INTEGER, batch BIGINT, series INTEGER, start_byte INTEGER, size_bytes INTEGER,
  piece BLOB USING COMPRESSION uncompressed, snapshot BIGINT);
CREATE TABLE hour_trees (
  minute INTEGER, batch BIGINT, series INTEGER, start_byte INTEGER, size_bytes INTEGER,
  piece BLOB USING COMPRESSION uncompressed, snapshot BIGINT);

-- Few rows that sum many lines, so that a whole fleet can be read. The enum Outline says what each kind's site stands for.
CREATE TABLE minute_outlines (
  minute INTEGER, batch BIGINT, series INTEGER, outline TINYINT, site BIGINT,
  self BIGINT, charged BIGINT, total BIGINT, self_weight BIGINT, charged_weight BIGINT, total_weight BIGINT,
  unconfirmed BIGINT, broken BIGINT, shed BIGINT, unconfirmed_weight BIGINT, broken_weight BIGINT, shed_weight BIGINT,
  snapshot BIGINT);
CREATE TABLE hour_outlines AS FROM minute_outlines;

CREATE TABLE minute_usage (
  minute INTEGER, batch BIGINT, series INTEGER, label VARCHAR, value VARCHAR, samples BIGINT, weight BIGINT);
CREATE TABLE hour_usage AS FROM minute_usage;

-- Where in Kafka the samples lie. An epoch's rows all have the minute of its opening, by Kafka's time.
CREATE TABLE provenance (
  minute INTEGER, batch BIGINT, series INTEGER, opened INTEGER, partition INTEGER, epoch_high BIGINT, epoch_low BIGINT,
  labels VARCHAR, sample_labels VARCHAR, samples BIGINT, batch_offsets BIGINT[], code_offsets BIGINT[]);
