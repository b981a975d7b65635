package dev.hotline.app.cli;

import dev.hotline.app.output.Console;
import dev.hotline.model.Warning;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.function.Consumer;

/** Passes each warning on once, so that a process that runs for months does not fill its log. Any thread may call. */
public final class FreshWarnings implements Consumer<Warning> {
    private static final int MAX_REMEMBERED = 1000;

    private final Console console;
    private final SequencedSet<Warning> given = new LinkedHashSet<>();

    public FreshWarnings(Console console) {
        this.console = console;
    }

    @Override
    public synchronized void accept(Warning warning) {
        if (given.add(warning)) console.warn(warning);
        if (given.size() > MAX_REMEMBERED) given.removeFirst();
    }
}
