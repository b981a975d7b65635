package dev.hotline.host.follow;

import static java.util.Objects.requireNonNull;

import dev.hotline.host.linux.HeldFile;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.perf.track.LiveCode;
import dev.hotline.perf.track.Program;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.hotspot.JvmDumpReader;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.jitdump.JitDumpReader;
import dev.hotline.runtimes.perfmap.PerfMapReader;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import dev.hotline.runtimes.v8.V8Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads what is new in a program's files, and queues it as changes to its code. */
final class RuntimeFeed {
    private static final long MAX_BYTES_PER_READ = 4 << 20;
    private static final int CHANGE_BYTES = 256;
    private static final int MAX_TABLE_ESTIMATE_BYTES = 64 << 10;

    private enum MapRead {
        UNCHANGED,
        GREW,
        REWRITTEN
    }

    private interface Restorer {
        void restore(StateReader state) throws IOException;
    }

    /** A change waits for its time, since only the mappings of that time show whether it applies to this program. */
    private record Queued(long timeNanos, long heapBytes, Consumer<LiveCode> change) {}

    private final WrittenFiles files;
    private final LiveCode code;
    private final long forkNanos;
    private final SourceMaps sourceMaps;
    private final ClassFiles classes;
    private final boolean infers;
    private final FilePolicy policy;
    private final HostClock clock;
    private final Map<HeldFile, JitDumpReader> dumps = new LinkedHashMap<>();
    private final Map<HeldFile, JvmDumpReader> jvmDumps = new LinkedHashMap<>();
    private final V8Logs logs = new V8Logs();
    private final Set<HeldFile> readLogs = new HashSet<>();
    private final Map<HeldFile, Long> releasedBytes = new HashMap<>();
    private final Deque<Queued> changes = new ArrayDeque<>();
    /** What an earlier agent has kept, by the file's name, until that file's reader takes it. */
    private final Map<String, StateReader> kept = new HashMap<>();

    private final List<Warning> breaks = new ArrayList<>();
    private boolean followsInherited;
    /** A dump that has broken off, after which the perf map names the new code. */
    private @Nullable JitDumpReader brokenDump;

    private @Nullable PerfMapReader map;
    private @Nullable HeldFile mapFile;
    private List<Object> mapVersion = List.of();
    private long completeThroughNanos = Long.MAX_VALUE;
    private long queuedBytes;

    /** The program's code starts with all that it inherited at its fork. */
    RuntimeFeed(
            WrittenFiles files,
            Program program,
            SourceMaps sourceMaps,
            ClassFiles classes,
            boolean infers,
            FilePolicy policy,
            HostClock clock) {
        this.files = files;

        this.sourceMaps = sourceMaps;
        this.classes = classes;
        this.infers = infers;
        this.policy = policy;
        this.clock = clock;
        code = program.code();
        forkNanos = program.startNanos();
    }

    /** Most forks are followed by an exec, so a parent's dump is read only once the child needs it. */
    void followInherited() {
        followsInherited = true;
    }

    /** Reads a bounded part. Returns whether there is more. No sample from {@code unsentNanos} on has been sent. */
    boolean readDumps(boolean areFinal, long unsentNanos) throws IOException {
        long nowNanos = clock.nowNanos();
        boolean isBehind = false;
        completeThroughNanos = Long.MAX_VALUE;
        for (HeldFile file : files.dumps) {
            if (WrittenFiles.isOfJvm(file)) {
                isBehind |= readJvmDump(file, nowNanos, areFinal);
                continue;
            }
            JitDumpReader dump = readerOf(file);
            // The first sign of a new worker is a dump that grows. Its log must be found before its code is read.
            if (Files.size(file.path()) - dump.readBytes() > 64 << 10
                    || (dump.lacksLog(nowNanos) && !readLogs.isEmpty())) files.findLogs();
            for (HeldFile log : files.logsByName.values()) {
                if (!readLogs.add(log)) continue;
                logs.add(log.path(), log.endOfHole());
                restore(log, state -> logs.restore(log.path(), state));
            }
            // This is asked before the read, after which a writer may finish its record and close the file.
            boolean mayBeBroken =
                    brokenDump == null && files.map != null && (areFinal || (dump.breaksOff() && !files.isOpen(file)));
            dump.read(MAX_BYTES_PER_READ).forEach(change -> queue(change, true));
            if (mayBeBroken && dump.breaksOff()) {
                brokenDump = dump;
                breaks.add(dump.continueIn(requireNonNull(files.map).name()));
            }
            isBehind |= dump.isBehind();
            completeThroughNanos = Math.min(completeThroughNanos, dump.completeThrough(nowNanos));
            // Until the dump is read to its end, the reader may hold back code that only the logs have told of.
            if (!dump.isBehind()) shrink(file, dump);
        }
        if (followsInherited) {
            for (HeldFile file : files.inheritedDumps) isBehind |= readInheritedDump(file, nowNanos);
        }
        if (brokenDump != null) continueInMap(Math.max(brokenDump.lastTime(), unsentNanos));
        if (dumps.size() > 1) sortChanges();
        return isBehind;
    }

    private boolean readInheritedDump(HeldFile file, long nowNanos) throws IOException {
        JitDumpReader dump = readerOf(file);
        for (JitChange change : dump.read(MAX_BYTES_PER_READ)) {
            if (change.time() > forkNanos) queue(change, false);
        }
        if (code.sharesCode()) completeThroughNanos = Math.min(completeThroughNanos, dump.completeThrough(nowNanos));
        return dump.isBehind();
    }

    private void queue(JitChange change, boolean openedDump) {
        // The size of a load's table is not at hand here, but it grows with the code's, and is usually less.
        long tableBytes =
                change instanceof JitChange.Load load ? Math.clamp(load.sizeBytes(), 0, MAX_TABLE_ESTIMATE_BYTES) : 0;
        queue(new Queued(change.time(), CHANGE_BYTES + tableBytes, target -> {
            if (target.isChangedBy(change, openedDump, files.ownPid())) target.apply(change);
        }));
    }

    private void queue(Queued change) {
        changes.add(change);
        queuedBytes += change.heapBytes;
    }

    private void sortChanges() {
        List<Queued> sorted = changes.stream()
                .sorted(Comparator.comparingLong(Queued::timeNanos))
                .toList();
        changes.clear();
        changes.addAll(sorted);
    }

    private void continueInMap(long sinceNanos) throws IOException {
        boolean isFirstRead = map == null;
        MapRead read = read(requireNonNull(files.map));
        if (read == MapRead.UNCHANGED) return;
        // A first read leaves out the lines that later ones have replaced, or they would end the dump's own code.
        for (PerfMapReader.Range range :
                isFirstRead ? requireNonNull(map).ranges() : requireNonNull(map).newRanges())
            queue(new Queued(sinceNanos, CHANGE_BYTES, target -> target.loadUnlessKnown(sinceNanos, range)));
    }

    /** The JVM reports code late, and a later report may be dated back. So the reader holds back its newest changes. */
    private boolean readJvmDump(HeldFile file, long nowNanos, boolean isFinal) throws IOException {
        JvmDumpReader dump = jvmReaderOf(file);
        dump.read(MAX_BYTES_PER_READ);
        long throughNanos = isFinal ? dump.completeThroughAtEnd() : dump.completeThrough(nowNanos);
        dump.takeThrough(isFinal && !dump.isBehind() ? Long.MAX_VALUE : throughNanos)
                .forEach(change -> queue(change, true));
        completeThroughNanos = Math.min(completeThroughNanos, throughNanos);
        if (files.mayShrink(file) && isOverBudget(file, FilePolicy.Role.JVM_DUMP, dump.readBytes())) {
            StateWriter state = new StateWriter();
            dump.save(state);
            shrink(file, Map.of(file, state), Map.of(file, dump.readBytes()));
        }
        return dump.isBehind();
    }

    private JitDumpReader readerOf(HeldFile file) {
        JitDumpReader known = dumps.get(file);
        if (known != null) return known;
        JitDumpReader dump = new JitDumpReader(file.path(), sourceMaps, infers, dumps.isEmpty() ? logs : new V8Logs());
        dumps.put(file, dump);
        dump.skipHole(file.endOfHole());
        findKept(file);
        restore(file, state -> {
            List<JitChange> loads = LiveCode.restore(state);
            dump.restore(state);
            loads.stream().sorted(Comparator.comparingLong(JitChange::time)).forEach(load -> queue(load, true));
        });
        return dump;
    }

    private JvmDumpReader jvmReaderOf(HeldFile file) {
        JvmDumpReader known = jvmDumps.get(file);
        if (known != null) return known;
        JvmDumpReader dump = new JvmDumpReader(file.path(), classes, infers, file.endOfHole());
        jvmDumps.put(file, dump);
        findKept(file);
        restore(file, dump::restore);
        return dump;
    }

    private void findKept(HeldFile dump) {
        try {
            kept.putAll(KeptCode.read(dump));
            if (!kept.containsKey(dump.fileName()) && dump.endOfHole() > 0) warnOfLostCode(dump, "none is beside it");
        } catch (IOException e) {
            warnOfLostCode(dump, String.valueOf(e.getMessage()));
        }
    }

    private void restore(HeldFile file, Restorer reader) {
        StateReader state = kept.remove(file.fileName());
        try {
            if (state != null) reader.restore(state);
        } catch (IOException | IndexOutOfBoundsException e) {
            warnOfLostCode(file, String.valueOf(e.getMessage()));
        }
    }

    private void warnOfLostCode(HeldFile file, String cause) {
        breaks.add(Warning.about(
                Warning.Kind.UNNAMED,
                file.name(),
                "an earlier agent has given back its space, and the code that it kept cannot be read (" + cause
                        + "). That code is unresolved until it is compiled again."));
    }

    /** A jitdump and its logs are shrunk together, since what is kept must be of one moment. */
    private void shrink(HeldFile file, JitDumpReader dump) throws IOException {
        if (!files.mayShrink(file)) return;
        Set<HeldFile> ownLogs = file.equals(dumps.keySet().iterator().next()) ? readLogs : Set.of();
        boolean isDue = isOverBudget(file, FilePolicy.Role.JIT_DUMP, dump.readBytes());
        for (HeldFile log : ownLogs) isDue |= isOverBudget(log, FilePolicy.Role.LOG, logs.readBytes(log.path()));
        if (!isDue) return;
        LiveCode newest = code.copy();
        copyThrough(Long.MAX_VALUE, newest);
        StateWriter state = new StateWriter();
        newest.save(state);
        dump.save(state);
        Map<HeldFile, StateWriter> states = new HashMap<>(Map.of(file, state));
        Map<HeldFile, Long> readBytes = new HashMap<>(Map.of(file, dump.readBytes()));
        for (HeldFile log : ownLogs) {
            logs.save(log.path(), states.computeIfAbsent(log, _ -> new StateWriter()));
            readBytes.put(log, logs.readBytes(log.path()));
        }
        shrink(file, states, readBytes);
    }

    private boolean isOverBudget(HeldFile file, FilePolicy.Role role, long readBytes) throws IOException {
        long unreleasedBytes = readBytes - releasedBytes.computeIfAbsent(file, HeldFile::endOfHole);
        return readBytes > 0 && policy.isOverBudget(file, role, unreleasedBytes);
    }

    /** Even if this fails, the next attempt waits until another budget's worth has been read. */
    private void shrink(HeldFile dump, Map<HeldFile, StateWriter> states, Map<HeldFile, Long> readBytes) {
        policy.shrink(dump, states, readBytes);
        releasedBytes.putAll(readBytes);
    }

    /** A closed log is kept until the dump has shown all its code, which would otherwise be loaded without its rows. */
    void forgetIfMatched(HeldFile closedLog) throws IOException {
        if (!readLogs.contains(closedLog) || !logs.removeIfMatched(closedLog.path())) return;
        readLogs.remove(closedLog);
        releasedBytes.remove(closedLog);
        files.finishLog(closedLog, true);
    }

    /** For a program with no dump. A perf map has no times, so its new lines hold from the given one. */
    void readMap(long sinceNanos) throws IOException {
        if (!files.dumps.isEmpty()) return;
        files.findMap();
        boolean usesInherited = files.map == null && files.inheritedDumps.isEmpty() && code.sharesCode();
        if (usesInherited) files.findInheritedMap();
        HeldFile file = usesInherited ? files.inheritedMap : files.map;
        MapRead read = file == null ? MapRead.UNCHANGED : read(file);
        if (read == MapRead.UNCHANGED) return;
        if (read == MapRead.REWRITTEN) code.unloadAll(sinceNanos);
        for (PerfMapReader.Range range : requireNonNull(map).newRanges()) {
            if (!usesInherited || code.isSharedAt(range.address())) code.loadUntimed(sinceNanos, range);
        }
    }

    private MapRead read(HeldFile file) throws IOException {
        boolean isReplaced = mapFile != null && !mapFile.equals(file);
        // A child's own map adds to its parent's.
        boolean endsEarlierLines = isReplaced && !Objects.equals(mapFile, files.inheritedMap);
        List<Object> version = List.of(Files.size(file.path()), Files.getLastModifiedTime(file.path()));
        if (version.equals(mapVersion) && !isReplaced) return MapRead.UNCHANGED;
        mapVersion = version;
        mapFile = file;
        if (map == null || isReplaced) map = new PerfMapReader(file.path(), sourceMaps);
        return map.readAvailable() || endsEarlierLines ? MapRead.REWRITTEN : MapRead.GREW;
    }

    void applyThrough(long timeNanos) {
        while (!changes.isEmpty() && changes.element().timeNanos <= timeNanos) {
            Queued next = changes.remove();
            queuedBytes -= next.heapBytes;
            next.change.accept(code);
        }
    }

    long queuedBytes() {
        return queuedBytes;
    }

    /** Applies the queued changes up to that time to a copy of the code, as for a forked child, and keeps them queued. */
    void copyThrough(long timeNanos, LiveCode childsCode) {
        changes.stream()
                .takeWhile(queued -> queued.timeNanos <= timeNanos)
                .forEach(queued -> queued.change.accept(childsCode));
    }

    /** Later samples may be in code that has not been written yet. */
    long completeThroughNanos() {
        return completeThroughNanos;
    }

    /** Only damage is reported. A live file often ends within a record, which shows as unconfirmed samples. */
    List<Warning> warnings() {
        List<Warning> warnings = new ArrayList<>(logs.warnings());
        dumps.values().forEach(dump -> warnings.addAll(dump.damage()));
        jvmDumps.values().forEach(dump -> warnings.addAll(dump.warnings(/* hasEnded= */ false)));
        warnings.addAll(breaks);
        if (map != null) warnings.addAll(map.warnings());
        warnings.replaceAll(files::withTrueName);
        return warnings;
    }
}
