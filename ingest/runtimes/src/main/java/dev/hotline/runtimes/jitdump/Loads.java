package dev.hotline.runtimes.jitdump;

import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import dev.hotline.runtimes.v8.LoggedCode;
import dev.hotline.runtimes.v8.V8Logs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Turns a jitdump's load records into code, with what V8's logs add to them. */
final class Loads {
    record Stated(
            long time,
            int writerPid,
            int threadId,
            long address,
            long sizeBytes,
            String name,
            @Nullable DebugRows rows) {}

    /** A thread with no log stops mattering when it has long been silent, as one that has ended is. */
    private static final long UNLOGGED_THREAD_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final V8Logs logs;
    private final List<Stated> pending = new ArrayList<>();
    /** For each thread whose last JavaScript load no log had, that load's time. */
    private final Map<Integer, Long> unloggedSince = new HashMap<>();

    private boolean hasLoggedCode;

    Loads(V8Logs logs) {
        this.logs = logs;
    }

    void add(Stated load) {
        pending.add(load);
    }

    /** Call it once all the loads at hand are added, since the rows of each show how to read the others. */
    List<JitChange> take(
            JitTables tables, LongFunction<SampledCode> sampledOfLoad, long dumpTime, boolean isDumpsEnd, boolean whole)
            throws IOException {
        List<V8Logs.Load> loads = pending.stream()
                .map(load -> new V8Logs.Load(
                        load.time, load.threadId, load.address, load.sizeBytes, CommonCode.parse(load.name)))
                .toList();
        logs.catchUpWith(loads, whole);
        @Nullable LoggedCode[] logged = new LoggedCode[loads.size()];
        for (int i = 0; i < logged.length; i++) {
            Stated load = pending.get(i);
            CodeName name = loads.get(i).name();
            LoggedCode code = logs.match(loads.get(i));
            logged[i] = code;
            hasLoggedCode |= code != null;

            // Code that no log has may have inlined code that one has.
            tables.observe(load.name, name, load.rows);
            if (name.function().line() != null)
                unloggedSince.compute(load.threadId, (_, _) -> code == null ? load.time : null);
        }
        List<JitChange> changes = new ArrayList<>();
        for (int i = 0; i < logged.length; i++) {
            Stated load = pending.get(i);
            LoggedCode code = logged[i];
            if (code != null && code.wasGivenOut()) continue;
            tables.compiledAt(load.time);
            SampledCode sampled = sampledOfLoad.apply(load.address);
            if (sampled.nextFrameFrom(load.address) >= load.address + load.sizeBytes) {
                tables.passOver(load.name, loads.get(i).name(), load.rows, code);
                changes.add(new JitChange.Unsampled(load.time, load.address, load.sizeBytes, load.writerPid));
                continue;
            }
            changes.add(new JitChange.Load(
                    load.time,
                    load.address,
                    load.sizeBytes,
                    tables.code(
                            load.name,
                            loads.get(i).name(),
                            load.rows,
                            code,
                            offsets -> sampled.neededRows(load.address, offsets)),
                    load.writerPid));
        }
        pending.clear();
        for (V8Logs.Newest code : logs.finishThrough(dumpTime, isDumpsEnd)) {
            tables.compiledAt(code.timeNanos());
            changes.add(
                    new JitChange.Load(code.timeNanos(), code.address(), code.sizeBytes(), tables.code(code.code())));
        }
        return changes;
    }

    /** Whether every isolate that is compiling has a log, which has its code before the dump does. */
    boolean areLogged(long nowNanos) {
        unloggedSince.values().removeIf(time -> nowNanos - time > UNLOGGED_THREAD_NANOS);
        return hasLoggedCode && unloggedSince.isEmpty() && !logs.isBehind();
    }

    void save(StateWriter out) throws IOException {
        out.flag(hasLoggedCode);
    }

    void restore(StateReader in) throws IOException {
        hasLoggedCode = in.flag();
    }
}
