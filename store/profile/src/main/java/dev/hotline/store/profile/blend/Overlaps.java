package dev.hotline.store.profile.blend;

import dev.hotline.model.Coverage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * Keeps two samplers of CPU time from being added where they may have sampled the same work. It goes by service and hour,
 * which is the finest that the history keeps for long. The sampler with the most time is always kept whole.
 */
public final class Overlaps {
    /** One sampler's counts in one hour of a service. */
    public record Cell(String service, Sampler sampler, long hour) {
        static Cell of(Part part) {
            return new Cell(part.service(), part.sampler(), part.hour());
        }
    }

    /** Where a process runs. Either may be empty, for unknown. */
    private record Place(String service, boolean inContainer, String host) {
        static Place of(String service, Map<String, String> process) {
            return new Place(
                    service,
                    process.containsKey(Coverage.CONTAINER) || process.containsKey(Coverage.POD),
                    process.getOrDefault(Coverage.HOST, ""));
        }

        /** From inside a container, a profiler sees another host name than an agent does from outside. */
        boolean mayBe(Place other) {
            return service.equals(other.service)
                    && (host.equals(other.host)
                            || host.isEmpty()
                            || other.host.isEmpty()
                            || isAddress(host)
                            || isAddress(other.host)
                            || inContainer != other.inContainer
                            || isShortFor(host, other.host)
                            || isShortFor(other.host, host));
        }

        /** A gateway gives a sender's address for a host that has no name. It may be a pod's, or a proxy's. */
        private static boolean isAddress(String host) {
            return ADDRESS.matcher(host).matches();
        }

        private static boolean isShortFor(String name, String fullName) {
            return fullName.startsWith(name) && fullName.startsWith(".", name.length());
        }
    }

    /** A pod or a container, which is the same one under whatever host name it was seen. */
    private record Enclosure(String service, String label, String value) {
        static List<Enclosure> around(String service, Map<String, String> process) {
            return process.entrySet().stream()
                    .filter(label -> label.getKey().equals(Coverage.POD)
                            || label.getKey().equals(Coverage.CONTAINER))
                    .map(label -> new Enclosure(service, label.getKey(), label.getValue()))
                    .toList();
        }
    }

    private static final Pattern ADDRESS = Pattern.compile("\\d+(\\.\\d+){3}|.*:.*:.*");
    /** An agent labels a pod with its id where it cannot learn the name. */
    private static final Pattern POD_ID = Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");

    /** For each process, the ends of the stretches that are kept, by their starts. No two of them overlap. */
    private final Map<Place, Map<Map<String, String>, NavigableMap<Long, Long>>> kept = new HashMap<>();

    /** The same stretches, of the processes in each. */
    private final Map<Enclosure, Map<Map<String, String>, NavigableMap<Long, Long>>> enclosed = new HashMap<>();

    /** For each process, the stretches of those that may be the same. */
    private final Map<List<Object>, List<NavigableMap<Long, Long>>> suspects = new HashMap<>();

    private Overlaps() {}

    /** The cells that must be left out. */
    static Set<Cell> among(List<Part> parts, Map<Cell, List<Coverage>> coverage) {
        Map<Sampler, Double> weights = new HashMap<>();
        Set<Sampler> primary = new HashSet<>();
        for (Part part : parts) {
            weights.merge(part.sampler(), part.weight(), Double::sum);
            if (!part.event().secondary()) primary.add(part.sampler());
        }
        if (weights.size() < 2) return Set.of();
        List<Sampler> samplers = weights.keySet().stream()
                .sorted(Comparator.comparing((Sampler sampler) -> !primary.contains(sampler))
                        .thenComparingDouble(sampler -> -weights.getOrDefault(sampler, 0.0))
                        .thenComparing(Sampler::toString))
                .toList();
        Overlaps overlaps = new Overlaps();
        Set<Cell> leftOut = new HashSet<>();
        for (Sampler sampler : samplers) {
            Map<Cell, List<Coverage>> own = new HashMap<>(coverage);
            own.keySet().removeIf(cell -> !cell.sampler.equals(sampler));
            own.forEach((cell, stretches) -> {
                if (stretches.stream().anyMatch(each -> overlaps.meets(cell.service, each))) leftOut.add(cell);
            });
            own.keySet().removeAll(leftOut);
            own.forEach((cell, stretches) -> stretches.forEach(each -> overlaps.keep(cell.service, each)));
            overlaps.suspects.clear();
        }
        return leftOut;
    }

    private boolean meets(String service, Coverage stretch) {
        return suspects
                .computeIfAbsent(List.of(service, stretch.process()), _ -> suspectsOf(service, stretch.process()))
                .stream()
                .map(ends -> ends.lowerEntry(stretch.toMillis()))
                .anyMatch(before -> before != null && before.getValue() > stretch.fromMillis());
    }

    private List<NavigableMap<Long, Long>> suspectsOf(String service, Map<String, String> process) {
        Place own = Place.of(service, process);
        List<NavigableMap<Long, Long>> found = new ArrayList<>();
        BiConsumer<Map<String, String>, NavigableMap<Long, Long>> consider = (other, ends) -> {
            if (mayBeTheSame(process, other)) found.add(ends);
        };
        kept.forEach((place, processes) -> {
            if (own.mayBe(place)) processes.forEach(consider);
        });
        for (Enclosure each : Enclosure.around(service, process))
            enclosed.getOrDefault(each, Map.of()).forEach(consider);
        return found;
    }

    /** For two processes that may run in one place. */
    private static boolean mayBeTheSame(Map<String, String> one, Map<String, String> other) {
        // A container has its own process ids, even where it has the host's name.
        boolean seeSameIds = Objects.equals(one.get(Coverage.HOST), other.get(Coverage.HOST))
                && one.containsKey(Coverage.CONTAINER) == other.containsKey(Coverage.CONTAINER);
        return !(seeSameIds && differ(Coverage.PID, one, other))
                && !differ(Coverage.INSTANCE, one, other)
                && !(differ(Coverage.POD, one, other) && hasPodId(one) == hasPodId(other));
    }

    private static boolean hasPodId(Map<String, String> process) {
        return POD_ID.matcher(process.getOrDefault(Coverage.POD, "")).matches();
    }

    private static boolean differ(String label, Map<String, String> one, Map<String, String> other) {
        String value = one.get(label);
        return value != null && other.containsKey(label) && !value.equals(other.get(label));
    }

    private void keep(String service, Coverage stretch) {
        NavigableMap<Long, Long> ends = kept.computeIfAbsent(Place.of(service, stretch.process()), _ -> new HashMap<>())
                .computeIfAbsent(stretch.process(), _ -> new TreeMap<>());
        if (ends.isEmpty()) {
            for (Enclosure each : Enclosure.around(service, stretch.process()))
                enclosed.computeIfAbsent(each, _ -> new HashMap<>()).put(stretch.process(), ends);
        }
        long fromMillis = stretch.fromMillis();
        long toMillis = stretch.toMillis();
        for (Map.Entry<Long, Long> touching = ends.floorEntry(toMillis);
                touching != null && touching.getValue() >= fromMillis;
                touching = ends.floorEntry(toMillis)) {
            fromMillis = Math.min(fromMillis, touching.getKey());
            toMillis = Math.max(toMillis, touching.getValue());
            ends.remove(touching.getKey());
        }
        ends.put(fromMillis, toMillis);
    }
}
