package dev.hotline.store.profile.export;

import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Grouping;
import dev.hotline.store.profile.Row;
import java.util.List;

/** What a result's rows are. */
public enum View {
    LINE,
    FUNCTION,
    FILE,
    STACK,
    BYTECODE,
    VM;

    public boolean needsStacks() {
        return this == FUNCTION || this == FILE || this == STACK;
    }

    public List<Row> rows(EventProfile event) {
        return switch (this) {
            case LINE, STACK, VM -> event.lines();
            case BYTECODE -> event.bytecodes();
            case FUNCTION -> event.rows(Grouping.FUNCTION);
            case FILE -> event.rows(Grouping.FILE);
        };
    }
}
