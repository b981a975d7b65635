package dev.hotline.store.history;

import dev.hotline.store.history.db.Database;
import java.io.IOException;

/** Tests that every database must pass. */
public abstract class Suite {
    public interface Databases {
        /** An empty one. */
        Opener fresh() throws IOException;
    }

    /** Each call is a restart. */
    public interface Opener {
        Database open() throws IOException;
    }

    final Databases databases;
    private Opener own;

    Suite(Databases databases) {
        this.databases = databases;
    }

    /** The same one throughout a test. */
    History open() throws IOException {
        if (own == null) own = databases.fresh();
        return new History(own.open());
    }
}
