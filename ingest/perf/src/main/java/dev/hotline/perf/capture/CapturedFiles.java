package dev.hotline.perf.capture;

import dev.hotline.files.CaptureException;
import dev.hotline.files.RecordedFiles;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.hotspot.JvmDumpReader;
import dev.hotline.runtimes.jitdump.JitChange;
import dev.hotline.runtimes.jitdump.JitDumpReader;
import dev.hotline.runtimes.jitdump.SampledCode;
import dev.hotline.runtimes.perfmap.PerfMapReader;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import dev.hotline.runtimes.v8.V8Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds each process's jitdump or perf map in a capture's folder, and checks that it belongs with the recording. */
final class CapturedFiles {
    private static final Pattern JIT_DUMP = Pattern.compile("jit-(\\d{1,9})\\.dump");
    private static final Pattern PERF_MAP = Pattern.compile("perf-(\\d{1,9})\\.map");
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Path recordingPath;
    private final PerfData recording;
    private final Consumer<Warning> warnings;
    private final SourceMaps sourceMaps;
    private final boolean infers;
    private final SampledCode sampled;
    private final List<Path> files;
    private final Map<Integer, List<DumpCursor.Dump>> openedByPid = new HashMap<>();
    /** For the processes that were forked before the recording began. */
    private final Map<Integer, List<DumpCursor.Dump>> inheritedByPid = new HashMap<>();

    private final Map<Integer, List<PerfMapReader.Range>> mapsByPid = new HashMap<>();
    /** By the pid that perf sees, where that is known, and otherwise by the one in the name. */
    private final Map<Integer, Path> perfMaps = new TreeMap<>();

    private final Map<String, List<ProcessChange.JitDumpOpened>> openersByFileName = new TreeMap<>();
    private final Set<Integer> pidsWarnedOf = new HashSet<>();
    private boolean hasJvm;

    CapturedFiles(
            Path folder,
            Path recordingPath,
            PerfData recording,
            ClassFiles classes,
            JitOptions options,
            RecordedFiles.Listener filesUsed,
            Consumer<Warning> warnings)
            throws IOException {
        this.recordingPath = recordingPath;
        this.recording = recording;
        this.warnings = warnings;
        for (ProcessChange change : recording.changes()) {
            if (change instanceof ProcessChange.JitDumpOpened opened && recording.uses(opened.pid())) {
                String fileName =
                        opened.recordedPath().substring(opened.recordedPath().lastIndexOf('/') + 1);
                // A capture that Hotline has made names each file by the pid that perf sees, and not that in a
                // container.
                String ownName = fileName.replaceFirst("\\d+", Integer.toString(opened.pid()));
                openersByFileName
                        .computeIfAbsent(
                                Files.exists(folder.resolve(ownName)) && fileName.matches("\\w+-\\d+\\.dump")
                                        ? ownName
                                        : fileName,
                                _ -> new ArrayList<>())
                        .add(opened);
            }
        }
        infers = options.infers();
        // The dumps are read before any stack is unwound.
        sampled =
                options.keepsUnsampledCode() || recording.hasStackCopies() ? SampledCode.ALL : recording::nextFrameFrom;
        sourceMaps = options.usesSourceMaps()
                ? new SourceMaps(
                        new RecordedFiles(recordedFolder(), folder, recording.end()).tellingOf(filesUsed), warnings)
                : SourceMaps.none();
        try (Stream<Path> listing = Files.list(folder)) {
            files = listing.sorted().toList();
        }
        for (Path file : files) pidInName(file, PERF_MAP).ifPresent(pid -> perfMaps.put(pid, file));
        findContainersMaps();
        for (Path file : files) readJitDump(file);
        for (Path file : files) readJvmDump(file, classes);
        for (Map.Entry<Integer, Path> map : perfMaps.entrySet()) {
            if (recording.uses(map.getKey()) && !openedByPid.containsKey(map.getKey()))
                mapsByPid.put(map.getKey(), readPerfMap(map.getValue()));
        }
        warnOfMissingDumps(folder);
    }

    /** In a container, a process names its perf map by its own pid there. Its dump's name shows which pid that is. */
    private void findContainersMaps() {
        Map<Integer, Path> byNamedPid = Map.copyOf(perfMaps);
        openersByFileName.forEach((fileName, openers) -> {
            ProcessChange.JitDumpOpened first = openers.getFirst();
            OptionalInt innerPid = pidInName(fileName, JIT_DUMP);
            Path map = innerPid.isEmpty() ? null : byNamedPid.get(innerPid.getAsInt());
            if (map != null && openers.stream().allMatch(opened -> opened.pid() == first.pid()))
                perfMaps.putIfAbsent(first.pid(), map);
        });
    }

    List<DumpCursor> dumpsOpenedBy(int pid) {
        return cursors(openedByPid, pid, true);
    }

    List<DumpCursor> dumpsInheritedBy(int pid) {
        return cursors(inheritedByPid, pid, false);
    }

    private static List<DumpCursor> cursors(Map<Integer, List<DumpCursor.Dump>> byPid, int pid, boolean isOpener) {
        return byPid.getOrDefault(pid, List.of()).stream()
                .map(dump -> new DumpCursor(dump, pid, isOpener))
                .toList();
    }

    private static void add(Map<Integer, List<DumpCursor.Dump>> byPid, int pid, DumpCursor.Dump dump) {
        byPid.computeIfAbsent(pid, _ -> new ArrayList<>()).add(dump);
    }

    /** The lines of a process's perf map. A map is not used where there is a dump. */
    List<PerfMapReader.Range> mapOf(int pid) {
        return mapsByPid.getOrDefault(pid, List.of());
    }

    /** Every perf map in the folder, whether or not it is used. */
    List<Path> perfMaps() {
        return perfMaps.values().stream().distinct().toList();
    }

    boolean hasWarnedOf(int pid) {
        return pidsWarnedOf.contains(pid);
    }

    /** Where the runtimes wrote their dumps, which is usually the program's own folder. */
    @Nullable
    String recordedFolder() {
        return openersByFileName.values().stream()
                .map(openers -> openers.getFirst().recordedPath())
                .filter(path -> !path.matches(".*/" + JvmDumpReader.FILE_NAME))
                .map(path -> path.substring(0, path.lastIndexOf('/') + 1))
                .findFirst()
                .orElse(null);
    }

    private static OptionalInt pidInName(Path file, Pattern pattern) {
        return pidInName(file.getFileName().toString(), pattern);
    }

    private static OptionalInt pidInName(String fileName, Pattern pattern) {
        Matcher name = pattern.matcher(fileName);
        return name.matches() ? OptionalInt.of(Integer.parseInt(name.group(1))) : OptionalInt.empty();
    }

    private void readJitDump(Path file) throws IOException {
        if (pidInName(file, JvmDumpReader.FILE_NAME).isPresent()) return;
        OptionalInt namedPid = pidInName(file, JIT_DUMP);
        List<ProcessChange.JitDumpOpened> openers =
                openersByFileName.getOrDefault(file.getFileName().toString(), List.of());
        if (openers.isEmpty()
                && (namedPid.isEmpty() || !recording.uses(namedPid.getAsInt()) || opensAnyDump(namedPid.getAsInt())))
            return;
        V8Logs logs = new V8Logs();
        for (Path log : files) {
            if (namedPid.isPresent()
                    && namedPid.equals(V8Logs.pidInName(log.getFileName().toString()))
                    && Files.isRegularFile(log)) logs.add(log, 0);
        }
        Instant clockZero = recording.monotonicZero();
        JitDumpReader dump = new JitDumpReader(
                file, clockZero == null ? sourceMaps : sourceMaps.ofOneProcess(clockZero::plusNanos), infers, logs);
        List<JitChange> changes = dump.readEnded(sampled);
        ProcessChange.JitDumpOpened owner = openers.isEmpty()
                ? new ProcessChange.JitDumpOpened(0, namedPid.getAsInt(), file.toString(), 0, 0)
                : owner(openers, namedPid, changes);

        if (owner == null) {
            openers.forEach(opened -> pidsWarnedOf.add(opened.pid()));
            warnings.accept(
                    Warning.about(
                            Warning.Kind.UNNAMED,
                            file,
                            "several processes that were already running have a jitdump of this name, so it is not used. Record one of them at a time."));
            return;
        }
        LongUnaryOperator toNanos = clockOf(dump, changes);
        if (toNanos == null) {
            String cause = dump.claimsTicks()
                    ? "its times are ticks of the processor's counter, and " + recordingPath + " cannot convert them"
                    : "its times cannot be compared with those of " + recordingPath
                            + ", which was recorded without -k mono";
            if (!perfMaps.containsKey(owner.pid())) {
                String cure = dump.claimsTicks()
                        ? "Turn the runtime's counter timestamps off, and record with"
                        : "Record again with";
                throw new CaptureException(
                        file, cause + ", so no line could be trusted. " + cure + " `perf record -k mono -g`.");
            }
            warnings.accept(
                    Warning.about(Warning.Kind.UNNAMED, file, cause + ". Using the perf map, which has no lines."));
        } else if (!changes.isEmpty() && !overlapsRun(changes, toNanos, owner)) {
            pidsWarnedOf.add(owner.pid());
            warnings.accept(
                    Warning.about(
                            Warning.Kind.UNNAMED,
                            file,
                            "its times lie outside the run of process " + owner.pid()
                                    + ", so it is not used. It is from another run, or its runtime does not use CLOCK_MONOTONIC."));
        } else {
            DumpCursor.Dump timed = timed(dump, changes, toNanos, owner);
            logs.warnings().forEach(warnings);
            share(timed, owner, openers, namedPid);
        }
    }

    private DumpCursor.Dump timed(
            JitDumpReader dump, List<JitChange> changes, LongUnaryOperator toNanos, ProcessChange.JitDumpOpened owner)
            throws IOException {
        Path perfMap = perfMaps.get(owner.pid());
        List<PerfMapReader.Range> afterBreak = List.of();
        if (perfMap != null && dump.breaksOff()) {
            warnings.accept(dump.continueIn(perfMap));
            afterBreak = readPerfMap(perfMap);
        }
        dump.warnings().forEach(warnings);
        OptionalLong incompleteAfter = dump.incompleteAfter();
        List<JitChange> timed = changes.stream()
                .map(change -> change.at(toNanos.applyAsLong(change.time())))
                .toList();
        return new DumpCursor.Dump(
                timed,
                incompleteAfter.isEmpty() ? Long.MAX_VALUE : toNanos.applyAsLong(incompleteAfter.getAsLong()),
                timed.isEmpty()
                        ? Math.max(owner.timeNanos(), recording.firstSampleNanos())
                        : timed.getLast().time(),
                afterBreak);
    }

    /** Processes that were already running may have the dump from a fork, and its opener may not be among them. */
    private void share(
            DumpCursor.Dump dump,
            ProcessChange.JitDumpOpened owner,
            List<ProcessChange.JitDumpOpened> openers,
            OptionalInt namedPid) {
        Set<Integer> pids = new HashSet<>(Set.of(owner.pid()));
        openers.stream().filter(owner::isSameMappingAs).forEach(opened -> pids.add(opened.pid()));
        for (int pid : pids) {
            boolean isOpener = pids.size() == 1 || namedPid.equals(OptionalInt.of(pid));
            add(isOpener ? openedByPid : inheritedByPid, pid, dump);
        }
    }

    private void readJvmDump(Path file, ClassFiles classes) throws IOException {
        OptionalInt namedPid = pidInName(file, JvmDumpReader.FILE_NAME);
        if (namedPid.isEmpty()) return;
        List<Integer> pids = openersByFileName.getOrDefault(file.getFileName().toString(), List.of()).stream()
                .map(ProcessChange::pid)
                .distinct()
                .toList();
        int pid = pids.size() == 1 ? pids.getFirst() : namedPid.getAsInt();
        if (!recording.uses(pid)) return;
        if (!recording.usesMonotonicClock()) {
            throw new CaptureException(
                    file,
                    "its times cannot be compared with those of " + recordingPath
                            + ", so no line could be trusted. Record again with `perf record -k mono -g`.");
        }
        JvmDumpReader dump = new JvmDumpReader(file, classes, infers, 0);
        dump.read(Long.MAX_VALUE);
        // perf gives time 0 to a dump that was opened before it began.
        boolean isOfThisRun = dump.startNanos() <= recording.lastSampleNanos() + SECOND_NANOS
                && openersByFileName.getOrDefault(file.getFileName().toString(), List.of()).stream()
                        .allMatch(opened ->
                                opened.timeNanos() <= dump.startNanos() + SECOND_NANOS || dump.startNanos() == 0);
        if (!isOfThisRun) {
            pidsWarnedOf.add(pid);
            warnings.accept(Warning.about(
                    Warning.Kind.UNNAMED,
                    file,
                    "it is from another run than process " + pid + "'s, so it is not used."));
            return;
        }
        hasJvm = true;
        dump.warnings(/* hasEnded= */ true).forEach(warnings);
        add(openedByPid, pid, new DumpCursor.Dump(dump.takeThrough(Long.MAX_VALUE), dump.completeThroughAtEnd()));
    }

    boolean hasJvm() {
        return hasJvm;
    }

    private boolean opensAnyDump(int pid) {
        return openersByFileName.values().stream().flatMap(List::stream).anyMatch(opened -> opened.pid() == pid);
    }

    /** In containers the name has the pid inside, so many processes may write a jit-1.dump. This is its writer, if that can be told. */
    private static ProcessChange.@Nullable JitDumpOpened owner(
            List<ProcessChange.JitDumpOpened> openers, OptionalInt namedPid, List<JitChange> changes) {
        List<ProcessChange.JitDumpOpened> named = openers.stream()
                .filter(opened -> namedPid.equals(OptionalInt.of(opened.pid())))
                .toList();
        List<ProcessChange.JitDumpOpened> candidates = named.isEmpty() ? openers : named;
        long firstTime = changes.isEmpty() ? Long.MAX_VALUE : changes.getFirst().time();
        ProcessChange.JitDumpOpened latest = candidates.reversed().stream()
                .filter(opened -> opened.timeNanos() <= firstTime)
                .findFirst()
                .orElse(candidates.getFirst());
        // perf gives time 0 to all that was mapped before it began.
        boolean tied = candidates.stream()
                .anyMatch(other -> other.timeNanos() == latest.timeNanos()
                        && other.pid() != latest.pid()
                        && !other.isSameMappingAs(latest));
        return tied ? null : latest;
    }

    /** Returns null if the dump's times cannot be put on the recording's clock. */
    private @Nullable LongUnaryOperator clockOf(JitDumpReader dump, List<JitChange> changes) {
        LongUnaryOperator same = recording.usesMonotonicClock() ? LongUnaryOperator.identity() : null;
        if (!dump.claimsTicks() || changes.isEmpty()) return same;
        // Some writers make the claim falsely, so it is the times themselves that decide.
        LongUnaryOperator toNanos = same != null ? same : recording.ticksToNanos();
        if (toNanos == null) return null;
        long startNanos = recording.firstSampleNanos() - SECOND_NANOS;
        boolean fits = changes.stream()
                .mapToLong(change -> toNanos.applyAsLong(change.time()))
                .anyMatch(timeNanos -> timeNanos >= startNanos && timeNanos <= recording.lastSampleNanos());
        return fits ? toNanos : null;
    }

    private boolean overlapsRun(List<JitChange> changes, LongUnaryOperator toNanos, ProcessChange.JitDumpOpened owner) {
        // A short process may have its last sample before its first load.
        long endNanos = recording.lastSampleNanos() + SECOND_NANOS;
        return toNanos.applyAsLong(changes.getFirst().time()) <= endNanos
                && toNanos.applyAsLong(changes.getLast().time()) >= owner.timeNanos();
    }

    private List<PerfMapReader.Range> readPerfMap(Path file) throws IOException {
        PerfMapReader map = new PerfMapReader(file, sourceMaps);
        map.readAvailable();
        map.warnings().forEach(warnings);
        return map.ranges();
    }

    private boolean hasCode(int pid) {
        return openedByPid.containsKey(pid) || inheritedByPid.containsKey(pid) || mapsByPid.containsKey(pid);
    }

    private void warnOfMissingDumps(Path folder) {
        openersByFileName.forEach((fileName, openers) -> {
            for (ProcessChange.JitDumpOpened opened : openers) {
                if (hasCode(opened.pid()) || !pidsWarnedOf.add(opened.pid())) continue;
                warnings.accept(Warning.about(
                        Warning.Kind.MISSING_FILE,
                        folder.resolve(fileName),
                        "the " + (fileName.startsWith("jit") ? "jitdump" : "HotSpot agent's file") + " of process "
                                + opened.pid() + " is missing, so its JIT code is unresolved. Copy "
                                + opened.recordedPath() + " beside the perf.data."));
            }
        });
    }
}
