package dev.hotline.store.history.db;

import java.util.Map;

/** Decides which writer's commit counts, for a database that several write to and that cannot decide so itself. */
public interface Referee {
    /** For a writer that is alone. */
    Referee NONE = new Referee() {
        @Override
        public Map<Source, Grant> lastGrants() {
            return Map.of();
        }

        @Override
        public void grant(Map<Source, Grant> grants) {}
    };

    /** The note is the database's own. */
    record Grant(long nextOffset, String note) {}

    /** Of the partitions that this writer has now, whoever had them then. */
    Map<Source, Grant> lastGrants();

    /** Keeps them all or none. It throws unless this writer has had their partitions ever since it asked for {@link #lastGrants}. */
    void grant(Map<Source, Grant> grants);
}
