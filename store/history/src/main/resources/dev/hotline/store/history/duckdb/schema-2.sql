-- A series with no measure has the one that its event and unit imply. The sender is 0 unless it comes in snapshots.
ALTER TABLE series ADD COLUMN measure VARCHAR;
ALTER TABLE series ADD COLUMN uncounted BOOLEAN;
ALTER TABLE series ADD COLUMN secondary BOOLEAN;
ALTER TABLE series ADD COLUMN sender BIGINT DEFAULT 0;

-- A row with no snapshot is its minute's.
ALTER TABLE totals ADD COLUMN snapshot BIGINT;
ALTER TABLE totals ADD COLUMN down_sampled_weight BIGINT DEFAULT 0;
ALTER TABLE totals ADD COLUMN longest_period BIGINT DEFAULT 0;

-- Which processes an event of CPU time sampled, and when. Times are in Unix milliseconds.
CREATE TABLE coverage (minute INTEGER, series INTEGER, process VARCHAR, from_millis BIGINT, to_millis BIGINT);

-- Only a sum since the start has a snapshot in these. The rows of a level are all added, and then divided.
ALTER TABLE minute_lines ADD COLUMN unconfirmed_weight BIGINT DEFAULT 0;
ALTER TABLE minute_lines ADD COLUMN broken_weight BIGINT DEFAULT 0;
ALTER TABLE minute_lines ADD COLUMN shed_weight BIGINT DEFAULT 0;
ALTER TABLE minute_lines ADD COLUMN snapshot BIGINT DEFAULT 0;
ALTER TABLE hour_lines ADD COLUMN unconfirmed_weight BIGINT DEFAULT 0;
ALTER TABLE hour_lines ADD COLUMN broken_weight BIGINT DEFAULT 0;
ALTER TABLE hour_lines ADD COLUMN shed_weight BIGINT DEFAULT 0;
ALTER TABLE hour_lines ADD COLUMN snapshot BIGINT DEFAULT 0;
ALTER TABLE minute_trees ADD COLUMN snapshot BIGINT DEFAULT 0;
ALTER TABLE hour_trees ADD COLUMN snapshot BIGINT DEFAULT 0;

-- Every row says which commit wrote it, so that a query can leave out the later ones.
ALTER TABLE coverage ADD COLUMN batch BIGINT DEFAULT 0;
ALTER TABLE vm_profiles ADD COLUMN batch BIGINT DEFAULT 0;

-- Where a site's expression ends, if its runtime says so.
ALTER TABLE sites ADD COLUMN end_line INTEGER;
ALTER TABLE sites ADD COLUMN end_column INTEGER;
