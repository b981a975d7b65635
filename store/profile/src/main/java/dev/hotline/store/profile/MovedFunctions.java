package dev.hotline.store.profile;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.hotline.protocol.code.SourceFunction;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the functions of two versions of one file. One whose name is unique in both is paired by it. Overloads and
 * anonymous functions must be where they were, or have moved just as far as the nearest such function above or below.
 */
final class MovedFunctions {
    private final Map<SourceFunction, SourceFunction> pairs = new HashMap<>();
    /** How far each function that was paired by name has moved, by its line in the base. */
    private final NavigableMap<Integer, Integer> shifts = new TreeMap<>();

    private MovedFunctions() {}

    static Map<SourceFunction, SourceFunction> pair(List<SourceFunction> base, List<SourceFunction> now) {
        MovedFunctions moved = new MovedFunctions();
        if (!now.isEmpty()) {
            moved.pairByName(base, now);
            moved.pairByNeighbours(base, now);
        }
        return moved.pairs;
    }

    private void pairByName(List<SourceFunction> base, List<SourceFunction> now) {
        Map<String, SourceFunction> later = uniquelyNamed(now);
        uniquelyNamed(base).forEach((name, from) -> {
            SourceFunction to = later.get(name);
            if (to != null && (from.line() == null) == (to.line() == null)) pairs.put(from, to);
        });
        // Each profile may have seen another overload. That is no move if a function below it has stayed in place.
        int lastInPlace = pairs.entrySet().stream()
                .filter(pair -> lineOf(pair.getKey()) == lineOf(pair.getValue()))
                .mapToInt(pair -> lineOf(pair.getKey()))
                .max()
                .orElse(0);
        pairs.entrySet()
                .removeIf(pair -> lineOf(pair.getKey()) != lineOf(pair.getValue())
                        && Math.min(lineOf(pair.getKey()), lineOf(pair.getValue())) < lastInPlace);
        pairs.forEach((from, to) -> {
            if (from.line() != null) shifts.merge(from.line(), lineOf(to) - lineOf(from), Math::min);
        });
    }

    private void pairByNeighbours(List<SourceFunction> base, List<SourceFunction> now) {
        String file = now.getFirst().file();
        Set<SourceFunction> free = new HashSet<>(now);
        pairs.values().forEach(free::remove);
        Map<SourceFunction, SourceFunction> claims = new HashMap<>();
        for (SourceFunction from : base) {
            if (pairs.containsKey(from)) continue;
            List<SourceFunction> found = Stream.concat(
                            Stream.ofNullable(shifts.floorEntry(lineOf(from))),
                            Stream.ofNullable(shifts.ceilingEntry(lineOf(from))))
                    .map(neighbour -> shifted(from, file, neighbour.getValue()))
                    .distinct()
                    .filter(free::contains)
                    .toList();
            SourceFunction to = found.isEmpty() ? shifted(from, file, 0) : found.getFirst();
            if (found.size() <= 1 && free.contains(to)) claims.put(from, to);
        }
        Map<SourceFunction, Long> claimCounts = claims.values().stream().collect(groupingBy(to -> to, counting()));
        claims.forEach((from, to) -> {
            if (claimCounts.getOrDefault(to, 0L) == 1) pairs.put(from, to);
        });
    }

    private static SourceFunction shifted(SourceFunction function, @Nullable String file, int lines) {
        Integer line = function.line();
        return new SourceFunction(function.name(), file, line == null ? null : line + lines, function.column());
    }

    private static Map<String, SourceFunction> uniquelyNamed(List<SourceFunction> functions) {
        Map<String, SourceFunction> byName = new HashMap<>();
        Set<String> overloaded = new HashSet<>();
        for (SourceFunction function : functions) {
            String name = function.name();
            if (name != null && byName.put(name, function) != null) overloaded.add(name);
        }
        byName.keySet().removeAll(overloaded);
        return byName;
    }

    private static int lineOf(SourceFunction function) {
        return requireNonNullElse(function.line(), 0);
    }
}
