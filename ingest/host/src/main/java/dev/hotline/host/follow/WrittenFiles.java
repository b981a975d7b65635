package dev.hotline.host.follow;

import dev.hotline.host.linux.HeldFile;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.runtimes.hotspot.JvmDumpReader;
import dev.hotline.runtimes.v8.V8Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds and holds the jitdumps, logs and perf map of one program. */
final class WrittenFiles {
    private static final Pattern PID_IN_DUMP_NAME = Pattern.compile("(?:jit|jvm)-(\\d{1,9})\\b.*");
    private static final Pattern PERF_MAP = Pattern.compile("/tmp/perf-\\d{1,9}\\.map");

    final List<HeldFile> dumps = new ArrayList<>();
    /** The dumps that its parent had open when it was forked. */
    final List<HeldFile> inheritedDumps = new ArrayList<>();

    final Map<String, HeldFile> logsByName = new LinkedHashMap<>();

    @Nullable
    HeldFile map;

    @Nullable
    HeldFile inheritedMap;

    private final Proc proc;
    private final Instant startedAt;
    private final FilePolicy policy;
    private final FileHolders holders;
    private final Set<String> finishedLogs = new HashSet<>();
    private int ownPid;
    private int owner = Proc.ANY_OWNER;
    private boolean isKnown;
    private boolean hasStatedPid;
    private boolean hasSoughtInheritedMap;

    WrittenFiles(Proc proc, Instant startedAt, FilePolicy policy, FileHolders holders) {
        this.proc = proc;
        this.startedAt = startedAt;
        this.policy = policy;
        this.holders = holders;
        ownPid = proc.pid();
    }

    private void learnOfProcess() {
        if (isKnown) return;
        isKnown = true;
        OptionalInt statedPid = proc.ownPid();
        hasStatedPid = statedPid.isPresent();
        ownPid = statedPid.orElse(ownPid);
        owner = proc.owner();
    }

    /** The pid that it knows itself by. */
    int ownPid() {
        learnOfProcess();
        return ownPid;
    }

    void inheritFrom(WrittenFiles parent) {
        Stream.concat(parent.inheritedDumps.stream(), parent.dumps.stream())
                .filter(dump -> !isOfJvm(dump))
                .forEach(dump -> inheritedDumps.add(holders.share(dump)));
        HeldFile parentsMap = parent.map != null ? parent.map : parent.inheritedMap;
        if (parentsMap != null) inheritedMap = holders.share(parentsMap);
    }

    static boolean isOfJvm(HeldFile dump) {
        return JvmDumpReader.FILE_NAME.matcher(dump.fileName()).matches();
    }

    /** Returns false if the dump has gone, or if another file has taken its name. */
    boolean holdDump(ProcessChange.JitDumpOpened opened) throws IOException {
        learnOfProcess();
        for (HeldFile dump : dumps) {
            if (dump.name().toString().equals(opened.recordedPath())) return true;
        }
        HeldFile relatives = holders.find(opened);
        if (relatives != null) {
            dumps.add(holders.share(relatives));
            return true;
        }
        Path name = Path.of(opened.recordedPath());
        Path openAs = proc.openFiles().get(name);
        // A worker that has given up its master's rights still has that one's dump open.
        HeldFile dump = openAs == null ? null : hold(name, openAs);
        // The process may have ended since its open files were listed.
        if (dump == null) dump = holdOwn(name, null);
        if (dump == null) return false;
        if (opened.inode() != 0 && (int) dump.inode() != (int) opened.inode()) {
            dump.close();
            return false;
        }
        Matcher pid = PID_IN_DUMP_NAME.matcher(String.valueOf(name.getFileName()));
        if (!hasStatedPid && pid.matches()) ownPid = Integer.parseInt(pid.group(1));
        boolean mayChange = isOwn(dump);
        dumps.add(dump);
        FilePolicy.Role role = isOfJvm(dump) ? FilePolicy.Role.JVM_DUMP : FilePolicy.Role.JIT_DUMP;
        holders.addDump(dump, role, opened, mayChange);
        findLogs();
        if (mayChange) policy.found(proc, dump, role);
        return true;
    }

    private @Nullable HeldFile hold(Path name, @Nullable Path openAs) {
        if (!name.isAbsolute() || name.getParent() == null) return null;
        Path path = openAs != null ? openAs : proc.resolve(name);
        HeldFile file = HeldFile.open(path, proc.resolve(name.getParent()), name);
        // A path into a container dies with its process. Another process there may then lead to the file.
        return file == null && openAs == null && !path.equals(proc.resolve(name)) ? hold(name, null) : file;
    }

    private @Nullable HeldFile holdOwn(Path name, @Nullable Path openAs) throws IOException {
        HeldFile file = hold(name, openAs);
        if (file == null || isOwn(file)) return file;
        file.close();
        return null;
    }

    /** An agent that runs as root must not be led to change a file that the process's own user could not. */
    private boolean isOwn(HeldFile file) throws IOException {
        return owner == Proc.ANY_OWNER || file.owner() == owner || policy.processesStartAs(file.owner());
    }

    /** Looks among the process's open files, and beside its dump for the logs of workers that have ended. */
    void findLogs() throws IOException {
        if (dumps.isEmpty()) return;
        HeldFile dump = dumps.getFirst();
        if (!isOwn(dump)) return;
        for (Map.Entry<Path, Path> open : proc.openFiles().entrySet()) {
            if (isNewLog(open.getKey())) addLog(holdOwn(open.getKey(), open.getValue()));
        }
        for (Path file : Proc.list(dump.folder())) {
            if (!isNewLog(file) || Files.isSymbolicLink(file)) continue;
            HeldFile log =
                    HeldFile.open(file, dump.folder(), dump.name().resolveSibling(String.valueOf(file.getFileName())));
            if (log != null && (log.owner() != dump.owner() || isStale(log))) log.close();
            else addLog(log);
        }
    }

    private boolean isNewLog(Path file) {
        String name = String.valueOf(file.getFileName());
        return V8Logs.pidInName(name).orElse(-1) == ownPid
                && !logsByName.containsKey(name)
                && !finishedLogs.contains(name);
    }

    /** An earlier process may have had the pid. */
    private boolean isStale(HeldFile file) throws IOException {
        return Files.getLastModifiedTime(file.path()).toInstant().isBefore(startedAt);
    }

    private void addLog(@Nullable HeldFile log) throws IOException {
        if (log == null) return;
        logsByName.put(log.fileName(), log);
        policy.found(proc, log, FilePolicy.Role.LOG);
    }

    /** The logs that the process has closed, as it does when a worker ends. */
    List<HeldFile> closedLogs() {
        if (logsByName.size() < 2) return List.of();
        Set<Path> open = proc.openFiles().keySet();
        return logsByName.values().stream()
                .filter(log -> !open.contains(log.name()))
                .toList();
    }

    void finishLog(HeldFile log, boolean isClosed) throws IOException {
        String name = log.fileName();
        logsByName.remove(name);
        try (log) {
            policy.finished(proc.pid(), log, FilePolicy.Role.LOG, isClosed);
            if (Files.exists(log.folder().resolve(name))) finishedLogs.add(name);
        }
    }

    /** A JVM may put a new file in the place of the old. */
    void findMap() throws IOException {
        learnOfProcess();
        HeldFile found = holdOwn(Path.of("/tmp/perf-" + ownPid + ".map"), null);
        if (found == null) return;
        if (isStale(found) || (map != null && map.inode() == found.inode())) {
            found.close();
            return;
        }
        if (map != null) holders.discard(map);
        map = found;
        holders.addMap(found, proc.pid(), true);
        policy.found(proc, found, FilePolicy.Role.MAP);
    }

    /** A worker that was forked before the profiling began has its master's map among its open files. */
    void findInheritedMap() {
        if (inheritedMap != null || hasSoughtInheritedMap) return;
        hasSoughtInheritedMap = true;
        proc.openFiles().forEach((name, openAs) -> {
            if (inheritedMap != null || !PERF_MAP.matcher(name.toString()).matches()) return;
            inheritedMap = hold(name, openAs);
            if (inheritedMap != null) holders.addMap(inheritedMap, proc.pid(), false);
        });
    }

    private Stream<HeldFile> dumpsAndMaps() {
        return Stream.of(
                        dumps.stream(),
                        inheritedDumps.stream(),
                        Stream.ofNullable(map),
                        Stream.ofNullable(inheritedMap))
                .flatMap(files -> files);
    }

    /** Lets go of every file, even if some of them fail. */
    void finish(boolean processEnded) throws IOException {
        IOException failure = null;
        for (HeldFile log : List.copyOf(logsByName.values())) {
            try {
                finishLog(log, processEnded);
            } catch (IOException e) {
                failure = e;
            }
        }
        for (HeldFile file : dumpsAndMaps().toList()) {
            try {
                holders.letGo(file, processEnded);
            } catch (IOException e) {
                failure = e;
            }
        }
        if (failure != null) throw failure;
    }

    void findAll() throws IOException {
        findLogs();
        findMap();
    }

    /** Whether the process may still write to it. */
    boolean isOpen(HeldFile file) {
        return proc.openFiles().containsKey(file.name());
    }

    boolean mayShrink(HeldFile dump) {
        return holders.mayShrink(dump);
    }

    /** A reader knows a file only by the path of the descriptor that holds it. */
    Warning withTrueName(Warning warning) {
        Warning named = warning;
        for (HeldFile file :
                Stream.concat(dumpsAndMaps(), logsByName.values().stream()).toList())
            named = named.renamed(file.path(), file.name().toString());
        return named;
    }

    /** The same for the message of an exception, which starts with its file. */
    String withTrueName(String message) {
        return Stream.concat(dumpsAndMaps(), logsByName.values().stream())
                .filter(file -> message.matches("(?s)" + file.path() + "\\b.*"))
                .findFirst()
                .map(file ->
                        file.name() + message.substring(file.path().toString().length()))
                .orElse(message);
    }
}
