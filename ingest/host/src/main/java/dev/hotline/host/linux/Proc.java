package dev.hotline.host.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.ProcessRecords;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One process in {@code /proc}. It may end at any moment, so whatever cannot be read is empty.
 *
 * @param ancestors the nearest first. Once the process has gone, its paths are looked up under their root.
 */
public record Proc(int pid, List<Integer> ancestors) {
    public static final int ANY_OWNER = -1;

    private static final int MAX_LINKS = 40;
    private static final String DELETED = " (deleted)";

    public static Proc of(int pid) {
        return new Proc(pid, List.of());
    }

    public static Proc self() {
        return of((int) ProcessHandle.current().pid());
    }

    private static boolean hasRoot(Path folder) {
        return Files.isDirectory(folder.resolve("root"));
    }

    /** Once the main thread has exited, only the other threads' folders show the process. */
    private Path folder() {
        Path own = Path.of("/proc/" + pid);
        if (hasRoot(own)) return own;
        return list(own.resolve("task")).stream()
                .filter(Proc::hasRoot)
                .findFirst()
                .orElse(own);
    }

    public static List<Path> list(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        } catch (IOException | UncheckedIOException gone) {
            return List.of();
        }
    }

    public Path file(String name) {
        return folder().resolve(name);
    }

    public String read(String file) {
        try {
            return new String(Files.readAllBytes(file(file)), UTF_8);
        } catch (IOException gone) {
            return "";
        }
    }

    /** The words of a line of its status. */
    public List<String> status(String field) {
        return read("status")
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .flatMap(line -> Stream.of(line.split("\\s+")).skip(1))
                .toList();
    }

    public List<Integer> threadIds() {
        return list(Path.of("/proc/" + pid + "/task")).stream()
                .map(thread -> Integer.valueOf(String.valueOf(thread.getFileName())))
                .toList();
    }

    public boolean isGone() {
        List<String> state = status("State");
        return state.isEmpty()
                || (state.getFirst().matches("[ZX]")
                        && list(Path.of("/proc/" + pid + "/task")).size() <= 1);
    }

    /** The pid that it knows itself by, which in a container is often 1. */
    public OptionalInt ownPid() {
        List<String> pids = status("NSpid");
        return pids.isEmpty() ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(pids.getLast()));
    }

    /** The user that it acts as, or {@link #ANY_OWNER} once it has gone. */
    public int owner() {
        return status("Uid").stream()
                .skip(1)
                .mapToInt(Integer::parseUnsignedInt)
                .findFirst()
                .orElse(ANY_OWNER);
    }

    public Path executable() {
        return targetOf(folder().resolve("exe"));
    }

    public Path workingFolder() {
        return Path.of("/").resolve(targetOf(folder().resolve("cwd")));
    }

    /** The program comes first. */
    public List<String> arguments() {
        return Stream.of(read("cmdline").split("\0", 0))
                .filter(each -> !each.isEmpty())
                .toList();
    }

    /** As far as its command line and its variables show. */
    public boolean wasGiven(String option) {
        return read("cmdline").contains(option) || read("environ").contains(option);
    }

    /** The path of a file that it has mapped. */
    public Optional<Path> mapped(String nameRegex) {
        Pattern name = Pattern.compile(nameRegex);
        return read("maps")
                .lines()
                .filter(line -> line.contains(" /"))
                .map(line -> withoutDeleted(line.substring(line.indexOf(" /") + 1)))
                .filter(path -> name.matcher(String.valueOf(path.getFileName())).matches())
                .findFirst();
    }

    public Optional<Instant> startedAt() {
        return ProcessHandle.of(pid).flatMap(process -> process.info().startInstant());
    }

    /** Whether it has a jitdump or a perf map. An older map is that of an earlier process with its pid. */
    public boolean hasJitFiles() {
        return mapped("jit-\\d+.*\\.dump").isPresent()
                || resolve(Path.of("/tmp/perf-" + ownPid().orElse(pid) + ".map"))
                                .toFile()
                                .lastModified()
                        > startedAt().orElse(Instant.EPOCH).toEpochMilli()
                || openFiles().keySet().stream()
                        .anyMatch(file -> file.toString().matches("/tmp/perf-\\d+\\.map"));
    }

    public boolean catches(int signal) {
        return status("SigCgt").stream().anyMatch(mask -> (Long.parseUnsignedLong(mask, 16) >>> (signal - 1) & 1) != 0);
    }

    public Map<String, String> environment() {
        Map<String, String> variables = new HashMap<>();
        for (String entry : read("environ").split("\0", -1)) {
            int equals = entry.indexOf('=');
            if (equals > 0) variables.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1));
        }
        return variables;
    }

    /** Its executable mappings, as perf would report them, with the time 0. */
    public List<ProcessChange> mappings() {
        return read("maps")
                .lines()
                .map(line -> line.split(" +", 6))
                .filter(fields -> fields.length >= 5 && fields[1].contains("x") && !fields[0].startsWith("ffff"))
                .map(fields -> {
                    String[] range = fields[0].split("-", 2);
                    long start = Long.parseLong(range[0], 16);
                    return ProcessRecords.userMapping(
                            0,
                            pid,
                            start,
                            Long.parseLong(range[1], 16) - start,
                            Long.parseUnsignedLong(fields[2], 16),
                            fields.length == 6 ? fields[5] : "",
                            null,
                            Long.parseUnsignedLong(fields[4]),
                            fields[1].endsWith("s"));
                })
                .toList();
    }

    /** Each open file's path as the process knows it, and a path that leads to it from here. */
    public Map<Path, Path> openFiles() {
        Map<Path, Path> files = new HashMap<>();
        for (Path link : list(folder().resolve("fd"))) {
            try {
                files.put(withoutDeleted(Files.readSymbolicLink(link).toString()), link);
            } catch (IOException _) {
                // It was closed meanwhile.
            }
        }
        return files;
    }

    public static Path withoutDeleted(String path) {
        return Path.of(path.endsWith(DELETED) ? path.substring(0, path.length() - DELETED.length()) : path);
    }

    /** Leads to the very file, even a deleted one, for a reader who has the right. */
    public Path mappedFile(ProcessChange.Mapping mapping) {
        return Path.of("/proc/%d/map_files/%x-%x".formatted(pid, mapping.address(), mapping.lastAddress() + 1));
    }

    /** Where an absolute path of the process leads. The kernel would follow an absolute link out of a container. */
    public Path resolve(Path path) {
        for (Path root = root(); ; root = root()) {
            Path resolved = resolve(path, root);
            // If the root went with its process meanwhile, links were missed, so the next root is tried.
            if (Files.isDirectory(root)) return resolved;
        }
    }

    static Path resolve(Path path, Path root) {
        Deque<Path> rest = new ArrayDeque<>();
        path.forEach(rest::add);
        Path at = root;
        for (int links = 0; !rest.isEmpty() && links < MAX_LINKS; ) {
            Path name = rest.remove();
            if (name.toString().equals("..")) {
                at = at.equals(root) ? root : requireNonNull(at.getParent());
            } else if (!Files.isSymbolicLink(at.resolve(name))) {
                at = name.toString().equals(".") ? at : at.resolve(name);
            } else {
                Path target = targetOf(at.resolve(name));
                for (int i = target.getNameCount() - 1; i >= 0; i--) rest.addFirst(target.getName(i));
                if (target.isAbsolute()) at = root;
                links++;
            }
        }
        return rest.isEmpty() ? at : root;
    }

    /** A path under {@code /proc} dies with its process, perhaps before it is opened, so our own root is used if it is the same. */
    private Path root() {
        return Stream.concat(Stream.of(this), ancestors.stream().map(Proc::of))
                .map(Proc::folder)
                .filter(Proc::hasRoot)
                .findFirst()
                .filter(folder -> !sharesOurRoot(folder))
                .map(folder -> folder.resolve("root"))
                .orElse(Path.of("/"));
    }

    private static boolean sharesOurRoot(Path folder) {
        try {
            return Files.isSameFile(folder.resolve("ns/mnt"), Path.of("/proc/self/ns/mnt"))
                    && Files.isSameFile(folder.resolve("root"), Path.of("/"));
        } catch (IOException gone) {
            return false;
        }
    }

    private static Path targetOf(Path link) {
        try {
            return Files.readSymbolicLink(link);
        } catch (IOException gone) {
            return requireNonNull(link.getFileName());
        }
    }

    /** A child has what it inherited, so its ancestors can answer for it once it has gone. */
    public <T> T readOrAncestors(Function<Proc, T> reader) {
        return reader.apply(Stream.concat(Stream.of(this), ancestors.stream().map(Proc::of))
                .filter(each -> !each.isGone())
                .findFirst()
                .orElse(this));
    }
}
