package dev.hotline.perf.capture;

import dev.hotline.model.Warning;
import dev.hotline.runtimes.names.JitRuntime;
import dev.hotline.runtimes.perfmap.PerfMapReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The samples in generated code that no file names, and the advice that fits each runtime that had some. */
final class UnnamedCode {
    private static final int MAX_ADDRESSES = 64;

    private static final class Tally {
        final int pid;
        final Optional<JitRuntime> runtime;
        /** The first few, by which a perf map under another pid can be recognized. */
        final Set<Long> addresses = new HashSet<>();

        long samples;

        Tally(int pid, @Nullable JitRuntime runtime) {
            this.pid = pid;
            this.runtime = Optional.ofNullable(runtime);
        }
    }

    private final Map<Integer, Tally> byPid = new TreeMap<>();

    void add(int pid, @Nullable JitRuntime runtime, long address) {
        Tally process = byPid.computeIfAbsent(pid, _ -> new Tally(pid, runtime));
        process.samples++;
        if (process.addresses.size() < MAX_ADDRESSES) process.addresses.add(address);
    }

    /** One for each runtime, about its busiest process. */
    List<Warning> warnings(Path recordingPath, CapturedFiles files) {
        return byPid.values().stream()
                .filter(process -> !files.hasWarnedOf(process.pid))
                .sorted(Comparator.comparingLong(process -> -process.samples))
                .collect(Collectors.groupingBy(process -> process.runtime, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(processes -> Warning.about(
                        Warning.Kind.UNNAMED,
                        recordingPath,
                        "process %d has %d samples in JIT code that %s%s"
                                .formatted(
                                        processes.getFirst().pid,
                                        processes.getFirst().samples,
                                        causeAndCure(processes.getFirst(), files),
                                        processes.size() == 1
                                                ? ""
                                                : " So it is with " + (processes.size() - 1) + " more processes.")))
                .toList();
    }

    private static String causeAndCure(Tally process, CapturedFiles files) {
        List<String> maps = mapsThatFit(process, files.perfMaps());
        if (!maps.isEmpty()) {
            return ("no file under its pid names. Its addresses are in %s, but the recording does not show whose that is."
                            + " A map has the pid inside a container, or that of a process which forked this one:"
                            + " if it is this process's, copy it to perf-%d.map.")
                    .formatted(String.join(" and ", maps), process.pid);
        }
        String howToRecord = process.runtime.map(JitRuntime::howToRecord).orElse("with one turned on");
        if (process.runtime.orElse(null) == JitRuntime.JVM)
            return "no jvm-%d.dump names. Record again %s.".formatted(process.pid, howToRecord);
        return ("no jitdump or perf map beside the recording names. Copy its jit-%1$d.dump or /tmp/perf-%1$d.map there,"
                        + " or record again %2$s.")
                .formatted(process.pid, howToRecord);
    }

    /** A fit is only a hint: without address randomization, the map of another run fits as well. */
    private static List<String> mapsThatFit(Tally process, List<Path> perfMaps) {
        List<String> names = new ArrayList<>();
        for (Path file : perfMaps) {
            PerfMapReader map = new PerfMapReader(file);
            try {
                map.readAvailable();
            } catch (IOException notThisRecordings) {
                continue;
            }
            if (process.addresses.stream().anyMatch(map::covers)) names.add(String.valueOf(file.getFileName()));
        }
        return names;
    }
}
