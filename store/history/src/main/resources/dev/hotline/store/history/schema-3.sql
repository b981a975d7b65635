-- Every row says which commit wrote it, so that a query can leave out the later ones.
ALTER TABLE coverage ADD COLUMN batch BIGINT DEFAULT 0;
ALTER TABLE vm_profiles ADD COLUMN batch BIGINT DEFAULT 0;
