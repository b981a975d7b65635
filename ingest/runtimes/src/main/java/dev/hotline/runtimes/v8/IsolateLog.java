package dev.hotline.runtimes.v8;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A log's code that the jitdump has not had yet, and the distance between their clocks. */
final class IsolateLog {
    /** V8 writes to both files in one go, so only a thread that is descheduled puts much between them. */
    private static final long CLOSE_NANOS = 200_000;

    private static final long MAX_APART_NANOS = 250_000_000;
    /** A write can wait for the disk, as it does while the agent gives back the file's space. */
    private static final long MAX_STALL_NANOS = 10_000_000_000L;

    /** Once this many pairs lie at one distance, that distance is taken to be right. */
    private static final int ENOUGH_PAIRS = 200;

    private static final int MAX_KEPT_PAIRS = 10_000;
    private static final int MAX_WAITING = 30_000;

    private record Pair(int threadId, long distanceNanos) {}

    final V8LogReader reader;

    private final Map<Long, List<LoggedCode>> waitingByAddress = new HashMap<>();
    private final Deque<LoggedCode> waiting = new ArrayDeque<>();
    private final List<Pair> pairs = new ArrayList<>();
    private int agreeingCount;
    private long distanceNanos;
    private int threadId;

    IsolateLog(V8LogReader reader) {
        this.reader = reader;
    }

    void readAvailable(boolean whole) throws IOException {
        for (LoggedCode code : reader.readAvailable(whole ? Integer.MAX_VALUE : MAX_WAITING - waiting.size()))
            await(code);
    }

    private void await(LoggedCode code) {
        waiting.add(code);
        waitingByAddress.computeIfAbsent(code.address, _ -> new ArrayList<>(1)).add(code);
    }

    private boolean isUnmatched(LoggedCode code) {
        return waitingByAddress.getOrDefault(code.address, List.of()).contains(code);
    }

    private Stream<LoggedCode> like(V8Logs.Load load) {
        SourceFunction function = load.name().function();
        return waitingByAddress.getOrDefault(load.address(), List.of()).stream()
                .filter(code -> code.sizeBytes == load.sizeBytes()
                        && Objects.equals(code.name.function().line(), function.line())
                        && Objects.equals(code.name.function().column(), function.column()));
    }

    /**
     * Workers that run one script in turn have much the same code at the same addresses. The distances to another
     * worker's loads scatter, though, and those to the isolate's own thread do not.
     */
    void align(List<V8Logs.Load> loads) {
        if (agreeingCount >= ENOUGH_PAIRS) return;
        for (V8Logs.Load load : loads) {
            if (!waitingByAddress.containsKey(load.address())) continue;
            like(load)
                    .limit(8)
                    .forEach(code -> pairs.add(new Pair(load.threadId(), load.timeNanos() - 1000 * code.micros)));
        }
        pairs.sort(Comparator.comparingInt(Pair::threadId).thenComparingLong(Pair::distanceNanos));
        for (int first = 0, last = 0; last < pairs.size(); last++) {
            Pair pair = pairs.get(last);
            while (pairs.get(first).threadId != pair.threadId
                    || pair.distanceNanos - pairs.get(first).distanceNanos > CLOSE_NANOS) first++;
            if (last - first < agreeingCount) continue;
            agreeingCount = last - first + 1;
            threadId = pair.threadId;
            distanceNanos = pairs.get((first + last) / 2).distanceNanos;
        }
        if (agreeingCount >= ENOUGH_PAIRS || pairs.size() > MAX_KEPT_PAIRS) pairs.clear();
    }

    boolean isAligned() {
        return agreeingCount > 0;
    }

    long timeOf(LoggedCode code) {
        return 1000 * code.micros + distanceNanos;
    }

    Stream<LoggedCode> near(V8Logs.Load load) {
        // Only Wasm is compiled and logged on other threads.
        if (load.threadId() != threadId && load.name().function().line() != null) return Stream.empty();
        long mostLateNanos = load.threadId() == threadId ? MAX_STALL_NANOS : MAX_APART_NANOS;
        return like(load).filter(code -> {
            long lateNanos = load.timeNanos() - timeOf(code);
            return lateNanos > -MAX_APART_NANOS && lateNanos < mostLateNanos;
        });
    }

    void matched(LoggedCode code) {
        waitingByAddress.computeIfPresent(code.address, (_, all) -> all.remove(code) && all.isEmpty() ? null : all);
    }

    /** The code that is newer than the jitdump's end, once. */
    List<LoggedCode> takeAfter(long dumpEndNanos) {
        List<LoggedCode> newest = new ArrayList<>();
        for (LoggedCode code : waiting.reversed()) {
            if (!isAligned() || code.wasGivenOut || timeOf(code) < dumpEndNanos - CLOSE_NANOS) break;
            if (isUnmatched(code)) newest.addFirst(code);
            code.wasGivenOut = true;
        }
        return newest;
    }

    void forgetBefore(long dumpEndNanos) {
        while (!waiting.isEmpty()
                && (isAligned()
                        ? timeOf(waiting.element()) < dumpEndNanos - MAX_APART_NANOS
                        : waiting.size() > MAX_WAITING / 2)) {
            matched(waiting.remove());
        }
    }

    boolean isMatched() {
        return !reader.isBehind() && (waiting.isEmpty() || !isAligned());
    }

    /** With the code that was given out, or the jitdump's poorer load of it would later take its place. */
    void save(StateWriter out) throws IOException {
        reader.save(out);
        List<LoggedCode> givenOut = waiting.stream()
                .filter(code -> code.wasGivenOut && isUnmatched(code))
                .toList();
        out.numbers(agreeingCount, distanceNanos, threadId, givenOut.size());
        for (LoggedCode code : givenOut) {
            out.numbers(code.micros, code.address, code.sizeBytes);
            out.function(code.name.function());
        }
    }

    void restore(StateReader in) throws IOException {
        reader.restore(in);
        agreeingCount = in.smallNumber();
        distanceNanos = in.number();
        threadId = in.smallNumber();
        for (int count = in.count(); count > 0; count--) {
            LoggedCode code = new LoggedCode(
                    in.number(), in.number(), in.number(), new CodeName(Kind.UNKNOWN, null, in.function()));
            code.wasGivenOut = true;
            await(code);
        }
    }
}
