package dev.hotline.store.profile;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.hotline.protocol.code.SourceFunction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the places of one version of a program are in another: by their texts, or else as far as their profiles show. */
final class Moves {
    /** Finding a text may take a few git commands, and colder files have no findings. */
    private static final int MAX_TEXTS = 50;

    private final Map<String, String> files;
    private final Map<String, String> modules;
    private final Map<SourceFunction, SourceFunction> functions = new HashMap<>();
    private final Map<String, MovedLines> linesByLaterFile = new HashMap<>();

    /** Each side has its hottest place first. */
    Moves(SequencedSet<Place> base, SequencedSet<Place> now, Builds builds) {
        files = MovedPaths.pair(filesOf(base), filesOf(now));
        modules = MovedPaths.pair(modulesOf(base), modulesOf(now));
        if (builds.versions() != Builds.Versions.SAME) readTexts(base, now, builds);
        Map<String, List<SourceFunction>> later = functionsByFile(now);
        functionsByFile(base).forEach((file, earlier) -> {
            String laterFile = files.get(file);
            if (laterFile != null) pairFunctions(earlier, later.getOrDefault(laterFile, List.of()), laterFile);
        });
        files.forEach((file, laterFile) -> {
            MovedLines lines = linesOf(laterFile);
            if (lines != null) unpairStrays(lines, functionsByLine(base, file), functionsByLine(now, laterFile));
        });
    }

    /** Where similar functions have changed places, the diff of the texts pairs the lines of one with the other's. */
    private void unpairStrays(
            MovedLines lines, Map<Integer, Set<SourceFunction>> base, Map<Integer, Set<SourceFunction>> now) {
        Map<SourceFunction, SourceFunction> earlierFunctions = new HashMap<>();
        functions.forEach((from, to) -> earlierFunctions.put(to, from));
        Set<Integer> sampled = new HashSet<>(base.keySet());
        now.keySet().stream().map(lines::earlier).filter(Objects::nonNull).forEach(sampled::add);
        for (int line : sampled) {
            Integer laterLine = lines.later(line);
            if (laterLine == null) continue;
            Set<SourceFunction> before = base.getOrDefault(line, Set.of());
            Set<SourceFunction> after = now.getOrDefault(laterLine, Set.of());
            boolean changesFunction = !before.isEmpty()
                    && !after.isEmpty()
                    && before.stream().map(functions::get).noneMatch(after::contains);
            if (changesFunction
                    || before.stream().anyMatch(from -> crossesStart(line, from, laterLine, functions.get(from)))
                    || after.stream().anyMatch(to -> crossesStart(laterLine, to, line, earlierFunctions.get(to))))
                lines.unpair(line);
        }
    }

    /** Whether a line is above its function's start on one side only. */
    private static boolean crossesStart(
            int line, SourceFunction function, int otherLine, @Nullable SourceFunction other) {
        Integer start = function.line();
        Integer otherStart = other == null ? null : other.line();
        return start != null && otherStart != null && (line < start) != (otherLine < otherStart);
    }

    /** Leaves out the lines that a function has from another file, as from a macro. */
    private static Map<Integer, Set<SourceFunction>> functionsByLine(Set<Place> places, String file) {
        return places.stream()
                .filter(place -> place.line() != null
                        && file.equals(place.file())
                        && file.equals(place.function().file()))
                .collect(groupingBy(
                        place -> Objects.requireNonNull(place.line()),
                        mapping(Place::function, toCollection(HashSet::new))));
    }

    private void readTexts(SequencedSet<Place> base, SequencedSet<Place> now, Builds builds) {
        Set<String> hotBefore = hottestFiles(base);
        Set<String> hotNow = hottestFiles(now);
        files.forEach((file, laterFile) -> {
            if (!hotBefore.contains(file) && !hotNow.contains(laterFile)) return;
            List<String> before = builds.base().linesOf(file);
            List<String> after = before == null ? null : builds.now().linesOf(laterFile);
            if (before != null && after != null) linesByLaterFile.put(laterFile, new MovedLines(before, after));
        });
    }

    private static Set<String> hottestFiles(SequencedSet<Place> places) {
        return places.stream()
                .flatMap(place -> Stream.ofNullable(place.file()))
                .distinct()
                .limit(MAX_TEXTS)
                .collect(toSet());
    }

    private void pairFunctions(List<SourceFunction> base, List<SourceFunction> now, String laterFile) {
        MovedLines lines = linesByLaterFile.get(laterFile);
        Set<SourceFunction> free = new HashSet<>(now);
        List<SourceFunction> left = new ArrayList<>();
        for (SourceFunction from : base) {
            Integer line = from.line();
            Integer laterLine = lines == null || line == null ? null : lines.later(line);
            if (lines == null || line == null || laterLine == null) {
                left.add(from);
                continue;
            }
            SourceFunction to =
                    new SourceFunction(from.name(), laterFile, laterLine, lines.laterColumn(line, from.column()));
            if (lines.isEdited(laterLine)) {
                List<SourceFunction> there = free.stream()
                        .filter(each -> laterLine.equals(each.line()) && Objects.equals(each.name(), from.name()))
                        .toList();
                if (there.size() == 1) to = there.getFirst();
            }
            // A JVM's method starts at its first statement, which may be a new one, so its name may still find it.
            if (free.remove(to)) functions.put(from, to);
            else if (from.name() != null) left.add(from);
        }
        functions.putAll(
                MovedFunctions.pair(left, now.stream().filter(free::contains).toList()));
    }

    /** Null if the texts of that later file are not both at hand. */
    @Nullable
    MovedLines linesOf(@Nullable String laterFile) {
        return linesByLaterFile.get(laterFile);
    }

    /** Returns null if the place's function or line has no counterpart. On an edited line it has no column. */
    @Nullable
    Place follow(Place place) {
        SourceFunction from = place.function();
        SourceFunction to = from.file() == null ? from : functions.get(from);
        if (to == null) return null;
        String file = follow(files, place.file());
        MovedLines lines = linesOf(file);
        Integer line = place.line();
        Integer column = place.column();
        if (line != null && lines != null) {
            column = lines.laterColumn(line, column);
            line = lines.later(line);
            if (line == null) return null;
        } else if (line != null && Objects.equals(place.file(), from.file())) {
            // A line from another file, as of a macro, does not move with the function.
            if (column != null && line.equals(from.line())) column += distance(from.column(), to.column());
            line += distance(from.line(), to.line());
        }
        return new Place(
                to,
                file,
                line,
                column,
                follow(modules, place.module()),
                place.kind(),
                place.tier(),
                place.reason(),
                place.group());
    }

    private static @Nullable String follow(Map<String, String> paths, @Nullable String path) {
        return path == null ? null : paths.getOrDefault(path, path);
    }

    private static int distance(@Nullable Integer from, @Nullable Integer to) {
        return from == null || to == null ? 0 : to - from;
    }

    static Set<String> filesOf(Set<Place> places) {
        return places.stream()
                .flatMap(place -> Stream.concat(
                        Stream.ofNullable(place.file()),
                        Stream.ofNullable(place.function().file())))
                .collect(toSet());
    }

    private static Set<String> modulesOf(Set<Place> places) {
        return places.stream()
                .flatMap(place -> Stream.ofNullable(place.module()))
                .collect(toSet());
    }

    private static Map<String, List<SourceFunction>> functionsByFile(Set<Place> places) {
        return places.stream()
                .map(Place::function)
                .filter(function -> function.file() != null)
                .distinct()
                .collect(groupingBy(function -> Objects.requireNonNull(function.file())));
    }
}
