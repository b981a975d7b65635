package dev.hotline.runtimes.v8;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Warning;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The logs of one process's isolates, joined to its jitdump, which has the times. For use by one thread. */
public final class V8Logs {
    /** A load that the jitdump has. */
    public record Load(long timeNanos, int threadId, long address, long sizeBytes, CodeName name) {}

    /** Code that the jitdump does not have yet, with its time on that one's clock. */
    public record Newest(long timeNanos, long address, long sizeBytes, LoggedCode code) {}

    private static final Pattern FILE_NAME = Pattern.compile("isolate-(?:0x)?\\p{XDigit}+-(\\d{1,9})-.*");

    private final Map<Path, IsolateLog> logs = new LinkedHashMap<>();

    /** V8 puts this before whatever name it is given. */
    public static OptionalInt pidInName(String fileName) {
        Matcher name = FILE_NAME.matcher(fileName);
        return name.matches() ? OptionalInt.of(Integer.parseInt(name.group(1))) : OptionalInt.empty();
    }

    /** {@code startBytes} is past any part whose space has been given back. */
    public void add(Path file, long startBytes) {
        logs.put(file, new IsolateLog(new V8LogReader(file, startBytes)));
    }

    /** Reads what is new, and learns the clocks from these loads. Unless {@code whole}, its memory is bounded. */
    public void catchUpWith(List<Load> loads, boolean whole) throws IOException {
        for (IsolateLog log : logs.values()) {
            log.readAvailable(whole);
            log.align(loads);
        }
    }

    /** What the logs say of that load, once. */
    public @Nullable LoggedCode match(Load load) {
        IsolateLog bestLog = null;
        LoggedCode best = null;
        long bestApartNanos = Long.MAX_VALUE;
        for (IsolateLog log : logs.values()) {
            for (LoggedCode code : log.near(load).toList()) {
                long apartNanos = Math.abs(log.timeOf(code) - load.timeNanos());
                if (apartNanos >= bestApartNanos) continue;
                bestApartNanos = apartNanos;
                bestLog = log;
                best = code;
            }
        }
        if (bestLog != null && best != null) bestLog.matched(best);
        return best;
    }

    /** Call it once the loads up to that time are matched. Only at the jitdump's end is later code taken from here. */
    public List<Newest> finishThrough(long dumpTimeNanos, boolean isDumpsEnd) {
        List<Newest> newest = new ArrayList<>();
        for (IsolateLog log : logs.values()) {
            for (LoggedCode code : isDumpsEnd ? log.takeAfter(dumpTimeNanos) : List.<LoggedCode>of()) {
                newest.add(new Newest(log.timeOf(code), code.address, code.sizeBytes, code));
            }
            log.forgetBefore(dumpTimeNanos);
        }
        return newest;
    }

    public boolean isBehind() {
        return logs.values().stream().anyMatch(log -> log.reader.isBehind());
    }

    public long readBytes(Path file) {
        return requireNonNull(logs.get(file)).reader.readBytes();
    }

    public List<Warning> warnings() {
        return logs.values().stream()
                .flatMap(log -> log.reader.warnings().stream())
                .toList();
    }

    /** Returns false, and keeps it, while it has code that the jitdump is still to have. */
    public boolean removeIfMatched(Path file) {
        return requireNonNull(logs.get(file)).isMatched() && logs.remove(file) != null;
    }

    /** What a later reader needs to go on from {@link #readBytes}. It has the scripts' line lengths, and not their text. */
    public void save(Path file, StateWriter out) throws IOException {
        requireNonNull(logs.get(file)).save(out);
    }

    /** Before that log's first read. */
    public void restore(Path file, StateReader in) throws IOException {
        requireNonNull(logs.get(file)).restore(in);
    }
}
