package dev.hotline.store.profile;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.hotline.protocol.code.SourceFunction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the places of one version of a program are in another, as far as their two profiles show. */
final class Moves {
    private final Map<String, String> files;
    private final Map<String, String> modules;
    private final Map<SourceFunction, SourceFunction> functions = new HashMap<>();

    Moves(Set<Place> base, Set<Place> now) {
        files = MovedPaths.pair(filesOf(base), filesOf(now));
        modules = MovedPaths.pair(modulesOf(base), modulesOf(now));
        Map<String, List<SourceFunction>> later = functionsByFile(now);
        functionsByFile(base).forEach((file, earlier) -> {
            String laterFile = files.get(file);
            if (laterFile != null)
                functions.putAll(MovedFunctions.pair(earlier, later.getOrDefault(laterFile, List.of())));
        });
    }

    /** Returns null if the place's function has no sure counterpart. */
    @Nullable
    Place follow(Place place) {
        SourceFunction from = place.function();
        SourceFunction to = from.file() == null ? from : functions.get(from);
        if (to == null) return null;
        Integer line = place.line();
        Integer column = place.column();
        // A line from another file, as of a macro, does not move with the function.
        if (line != null && Objects.equals(place.file(), from.file())) {
            if (column != null && line.equals(from.line())) column += distance(from.column(), to.column());
            line += distance(from.line(), to.line());
        }
        return new Place(
                to,
                follow(files, place.file()),
                line,
                column,
                follow(modules, place.module()),
                place.kind(),
                place.tier(),
                place.reason());
    }

    private static @Nullable String follow(Map<String, String> paths, @Nullable String path) {
        return path == null ? null : paths.getOrDefault(path, path);
    }

    private static int distance(@Nullable Integer from, @Nullable Integer to) {
        return from == null || to == null ? 0 : to - from;
    }

    private static Set<String> filesOf(Set<Place> places) {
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
