package dev.hotline.perf.capture;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.binaries.symbols.SymbolFinder;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.binaries.symbols.TableCache;
import dev.hotline.files.CaptureException;
import dev.hotline.formats.Naming;
import dev.hotline.formats.jfr.JfrImport;
import dev.hotline.formats.jfr.chunk.Chunks;
import dev.hotline.model.Limits;
import dev.hotline.model.Warning;
import dev.hotline.perf.records.PerfData;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.MethodProfile;
import dev.hotline.runtimes.JitOptions;
import dev.hotline.runtimes.classes.ClassFiles;
import dev.hotline.runtimes.hotspot.VmProfileFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A perf.data with the files that its runtimes wrote beside it, or JFR files, or both; or else other profilers' files. */
public final class Capture {
    private static final String PERF_NAME = "perf.data";
    private static final String JFR_NAME = ".*\\.jfr(\\.gz)?";

    private static final String PROFILE_NAME = ".*\\.(cpuprofile|pprof|pb|folded|collapsed|otlp)(\\.gz)?";

    private final Path folder;
    private final @Nullable PerfCapture perf;
    private final List<JfrCapture> jfrs = new ArrayList<>();
    private final List<ProfileCapture> profiles = new ArrayList<>();
    private final ClassFiles classes;
    private final Map<Integer, List<MethodProfile>> vmProfilesByPid = new TreeMap<>();
    /** Unix times, of which only the first and the last matter. */
    private final LongSummaryStatistics timesNanos = new LongSummaryStatistics();

    private final Consumer<Warning> warnings;
    private SampleFilter filter = SampleFilter.ALL;

    /**
     * Reads and checks all but the samples, so that a capture which cannot be used fails before any of it is sent.
     *
     * @param path the folder, or one file under any name
     */
    public Capture(Path path, JitOptions options, Consumer<Warning> warnings) throws IOException {
        this(
                path,
                Files.isDirectory(path) ? path : requireNonNullElse(path.getParent(), Path.of(".")),
                options,
                warnings);
    }

    /** For a file that lies apart from its folder, as a copy of standard input does. */
    public Capture(Path path, Path folder, JitOptions options, Consumer<Warning> warnings) throws IOException {
        boolean isFolder = Files.isDirectory(path);
        this.folder = folder;
        Path perfPath = isFolder ? path.resolve(PERF_NAME) : path;
        List<Path> jfrPaths = isFolder ? jfrFiles() : Chunks.isJfr(path) ? List.of(path) : List.of();
        boolean hasPerf = Files.exists(perfPath) && !jfrPaths.contains(perfPath) && (isFolder || isMeantAsPerf(path));
        List<Path> profilePaths = hasPerf || !jfrPaths.isEmpty()
                ? List.of()
                : isFolder
                        ? entriesOf(path, PROFILE_NAME, Files::isRegularFile)
                        : Files.exists(path) ? List.of(path) : List.of();
        if (!hasPerf && jfrPaths.isEmpty() && profilePaths.isEmpty()) {
            throw new CaptureException(
                    path,
                    (isFolder ? "this folder has no perf.data" : "no such file or folder")
                            + ". Give the file that `perf record -k mono -g` wrote, a JFR, pprof, OTLP, .cpuprofile or folded file, or the folder that holds it.");
        }
        classes = hasPerf || !jfrPaths.isEmpty() ? ClassFiles.ofCapture(folder) : ClassFiles.ofThisJdk();
        perf = hasPerf ? new PerfCapture(perfPath, folder, classes, options, warnings) : null;
        if (perf != null) List.of(perf.start(), perf.end()).forEach(time -> timesNanos.accept(nanosOf(time)));
        for (Path file : jfrPaths) addJfr(file, options, warnings);
        for (Path file : profilePaths) profiles.add(ProfileCapture.read(file, folder, options, warnings));
        profiles.forEach(each -> timesNanos.combine(each.profile.timesNanos()));
        this.warnings = warnings;
        if (perf == null && sampleCount() == 0)
            warnings.accept(Warning.about(Warning.Kind.SETUP, path, "it has no samples."));
        if (hasBytecode()) readVmProfiles(isFolder, warnings);
    }

    /** A pipe cannot be looked into, and a file named perf.data should get that reader's error even if it is broken. */
    private static boolean isMeantAsPerf(Path file) throws IOException {
        if (!Files.isRegularFile(file) || String.valueOf(file.getFileName()).matches("perf\\.data(\\.old)?"))
            return true;
        try (InputStream in = Files.newInputStream(file)) {
            byte[] start = in.readNBytes(8);
            return start.length == 0 || PerfData.startsLike(start);
        }
    }

    /** The JDK's recorder keeps its chunks in a folder, named by the date and its pid, until it ends. */
    private List<Path> jfrFiles() throws IOException {
        List<Path> files = new ArrayList<>(entriesOf(folder, JFR_NAME, Files::isRegularFile));
        for (Path chunks : entriesOf(folder, "\\d{4}(_\\d\\d){5}_\\d+", Files::isDirectory))
            files.addAll(entriesOf(chunks, JFR_NAME, Files::isRegularFile));
        return files;
    }

    private static List<Path> entriesOf(Path folder, String regex, Predicate<Path> isWanted) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> entry.getFileName().toString().matches(regex) && isWanted.test(entry))
                    .sorted()
                    .toList();
        }
    }

    private void addJfr(Path file, JitOptions options, Consumer<Warning> warnings) throws IOException {
        if (Files.size(file) > 0 && !Chunks.isJfr(file)) {
            warnings.accept(Warning.damageAt(file, 0, "this is not a JFR file, so it is left out."));
            return;
        }
        JfrCapture jfr = new JfrCapture(() -> new Chunks(file), classes, options.infers(), warnings);
        boolean overlapsPerf =
                jfr.timesNanos.getMin() <= timesNanos.getMax() && jfr.timesNanos.getMax() >= timesNanos.getMin();
        if (perf != null && !perf.uses(jfr.pid) && !overlapsPerf) return;
        jfrs.add(jfr);
        timesNanos.combine(jfr.timesNanos);
    }

    private void readVmProfiles(boolean takesAll, Consumer<Warning> warnings) throws IOException {
        for (Path file : entriesOf(folder, VmProfileFile.FILE_NAME.pattern(), Files::isRegularFile)) {
            Matcher name = VmProfileFile.FILE_NAME.matcher(file.getFileName().toString());
            int pid = name.matches() ? Integer.parseInt(name.group(1)) : 0;
            if (perf != null ? perf.uses(pid) : takesAll || jfrs.stream().anyMatch(jfr -> jfr.pid == pid))
                vmProfilesByPid.put(pid, VmProfileFile.read(file, warnings));
        }
    }

    static long nanosOf(Instant time) {
        return Duration.between(Instant.EPOCH, time).toNanos();
    }

    /** Turns a recording's copies of stacks into frames, by the binaries that the settings find. Call it before all else. */
    public void unwind(SymbolSettings settings, Consumer<String> activity) throws IOException {
        if (perf != null) perf.unwind(settings, activity);
    }

    public boolean needsUnwinding() {
        return perf != null && perf.needsUnwinding();
    }

    /**
     * Finds and converts the symbols of the native code that was sampled, and returns the tables that a resolver needs.
     * Call it before {@link #replay}, which then gives each mapping its place in its table.
     *
     * @param activity hears of each slow step as it starts
     */
    public List<NativeTable> readSymbols(SymbolSettings settings, Consumer<String> activity) throws IOException {
        if (perf != null) return perf.readSymbols(settings, activity);
        if (profiles.isEmpty()) return List.of();
        SymbolFinder finder = new SymbolFinder(settings, folder, warnings, activity);
        TableCache cache = new TableCache(settings.cache(), warnings, activity);
        return profiles.stream()
                .flatMap(each -> each.readSymbols(finder, cache, warnings).stream())
                .distinct()
                .toList();
    }

    /**
     * Sends every sample, with the code that it needs. Each process also gets the labels {@code pid} and {@code command}.
     *
     * @param end the time to give the last sample
     */
    public void replay(HotlineProducer producer, ProcessLabels labels, Instant end, Runnable onSample)
            throws IOException {
        replay(producer, Naming.chosen(labels), end, onSample);
    }

    /** The same, for a profile that may name its own services. */
    public void replay(HotlineProducer producer, Naming naming, Instant end, Runnable onSample) throws IOException {
        ProcessLabels labels = naming.fallback();
        long shiftNanos = nanosOf(end) - nanosOf(end());
        if (perf != null) perf.replay(producer, labels, perf.end().plusNanos(shiftNanos), filter, onSample);
        for (JfrCapture jfr : jfrs) jfr.replay(producer, labels, shiftNanos, filter, timesNanos.getMin(), onSample);
        for (ProfileCapture each : profiles)
            each.replay(producer, naming, shiftNanos, filter, timesNanos.getMin(), onSample);
    }

    /** Throws {@link IllegalArgumentException} if the labels leave no room for a process's own. */
    public static ProcessLabels labelsOfProcess(ProcessLabels labels, int pid, String command) {
        Map<String, String> all = new HashMap<>(labels.labels());
        all.put("pid", Integer.toString(pid));
        all.put("command", command.substring(0, Math.min(command.length(), Limits.MAX_LABEL_CHARS)));
        return new ProcessLabels(labels.service(), labels.version(), all);
    }

    public boolean hasPerfData() {
        return perf != null;
    }

    /** Later replays send only these samples. */
    public void keepOnly(SampleFilter wanted) {
        filter = wanted;
    }

    /** Each JVM's own profiles of its methods, if it wrote any. */
    public Map<Integer, List<MethodProfile>> vmProfilesByPid() {
        Map<Integer, List<MethodProfile>> wanted = new TreeMap<>(vmProfilesByPid);
        wanted.keySet().removeIf(pid -> !filter.allowsProcess(pid, JfrImport.COMMAND));
        return wanted;
    }

    /** Copies into its folder what was read of binaries, debug files, scripts, maps and classes, so that it can be moved. */
    public void makeSelfContained() throws IOException {
        if (perf != null) perf.makeSelfContained();
        classes.keepIn(folder);
    }

    /** What a filter could choose from. */
    public String describeChoices() {
        Set<String> processes = new LinkedHashSet<>();
        Set<String> threads = new LinkedHashSet<>(List.of("main"));
        if (perf != null) perf.addChoices(processes, threads);
        for (JfrCapture jfr : jfrs) {
            processes.add((jfr.pid == 0 ? "" : jfr.pid + " ") + JfrImport.COMMAND);
            threads.addAll(jfr.threadNames);
        }
        if (!profiles.isEmpty())
            return "Of other profilers' formats, only OTLP and Austin's name processes and threads, and pprof and folded stacks have no times.";
        return String.format(
                Locale.ROOT,
                "It lasts %.1f s. Its processes: %s. Its threads: %s.",
                (timesNanos.getMax() - timesNanos.getMin()) / 1e9,
                String.join(", ", processes.stream().limit(20).toList()),
                String.join(", ", threads.stream().limit(20).toList()));
    }

    public long sampleCount() {
        return (perf == null ? 0 : perf.sampleCount())
                + jfrs.stream().mapToLong(jfr -> jfr.timesNanos.getCount()).sum()
                + profiles.stream()
                        .mapToLong(each -> each.profile.sampleCount())
                        .sum();
    }

    /** How many steps a replay takes. A profile holds equal samples as one entry, which is one step. */
    public long entryCount() {
        return profiles.isEmpty() ? sampleCount() : timesNanos.getCount();
    }

    /** The services that its profiles name, with an empty name for any samples that have none. */
    public Set<String> services() {
        Set<String> services = new TreeSet<>(profiles.isEmpty() ? Set.of("") : Set.of());
        profiles.forEach(each ->
                each.profile.processes().forEach(process -> services.add(requireNonNullElse(process.service, ""))));
        return services;
    }

    /** Whether a line may have several positions, one for each bytecode. */
    public boolean hasBytecode() {
        return !jfrs.isEmpty() || (perf != null && perf.hasJvm());
    }

    public Path folder() {
        return folder;
    }

    /** The folder's path on the host that was recorded, with a closing slash, if the recording shows it. */
    public @Nullable String recordedFolder() {
        return perf == null ? null : perf.recordedFolder();
    }

    public @Nullable String host() {
        return perf == null ? null : perf.host();
    }

    /** When the last sample was taken. */
    public Instant end() {
        return Instant.EPOCH.plusNanos(Math.max(0, timesNanos.getMax()));
    }
}
