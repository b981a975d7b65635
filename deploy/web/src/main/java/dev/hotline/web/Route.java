package dev.hotline.web;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.store.history.Snapshot;

/** One route of the API. It checks its parameters first, so that a wrong query never waits for the database. */
interface Route {
    interface Query {
        ObjectNode answer(Snapshot history);
    }

    Query read(Parameters parameters);
}
