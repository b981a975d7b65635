package dev.hotline.perf.track;

import dev.hotline.model.Usage;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.Label;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/** The names of one program's threads. A long-lived process may start threads without end, so the idlest are forgotten. */
final class ThreadNames {
    private static final int MAX_THREADS = 4096;

    /** With the labels that its samples get, made once. */
    record Name(String text, List<Label> labels) {
        static Name of(String text) {
            return new Name(
                    text, text.isEmpty() ? List.of() : Labels.toWire(Map.of(Usage.THREAD_NAME, Labels.clip(text))));
        }
    }

    /** The one that was used longest ago first. */
    private final SequencedMap<Integer, Name> byThread = new LinkedHashMap<>(4, 0.75f, true);

    private Name ofProcess;

    ThreadNames(String command) {
        ofProcess = Name.of(command);
    }

    /** A thread of which nothing is known has the process's name. */
    Name of(int threadId) {
        return byThread.isEmpty() ? ofProcess : byThread.getOrDefault(threadId, ofProcess);
    }

    void renameProcess(String command) {
        ofProcess = Name.of(command);
    }

    void put(int threadId, Name name) {
        byThread.put(threadId, name);
        if (byThread.size() > MAX_THREADS) byThread.pollFirstEntry();
    }
}
