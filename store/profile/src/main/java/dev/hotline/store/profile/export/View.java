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
    MODULE,
    PACKAGE,
    SERVICE,
    STACK,
    BYTECODE,
    VM;

    public boolean needsStacks() {
        return this == STACK || grouping() != Grouping.LINE;
    }

    /** For the views whose rows are finer than lines, that of lines. */
    public Grouping grouping() {
        return switch (this) {
            case LINE, STACK, BYTECODE, VM -> Grouping.LINE;
            case FUNCTION -> Grouping.FUNCTION;
            case FILE -> Grouping.FILE;
            case MODULE -> Grouping.MODULE;
            case PACKAGE -> Grouping.PACKAGE;
            case SERVICE -> Grouping.SERVICE;
        };
    }

    public List<Row> rows(EventProfile event) {
        return switch (this) {
            case LINE, STACK, VM -> event.lines();
            case BYTECODE -> event.bytecodes();
            case FUNCTION, FILE, MODULE, PACKAGE, SERVICE -> event.rows(grouping());
        };
    }
}
