package dev.hotline.binaries.nativetable;

import dev.hotline.binaries.demangle.Demangler;
import dev.hotline.model.Limits;
import dev.hotline.protocol.table.TableColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Code that a linker or a compiler has given to several equal functions. Nothing tells which of them ran, so it is named
 * after them all, and keeps lines only if they are all made from one piece of source, as a template's instances are.
 * Symbols show where it may be, and DWARF then adds what it knows.
 */
public final class SharedCode {
    public enum Definition {
        ORDINARY,
        /** The body of a function that is declared inline. A C library also gives its aliases one, in its headers. */
        INLINE,
        /** Rust has no aliases, and keeps no definition of a function that it merged into another. */
        RUST
    }

    private static final int MAX_NAMES_SHOWN = 3;
    private static final int MAX_SHOWN_NAME_CHARS = Limits.MAX_TEXT_CHARS / (MAX_NAMES_SHOWN + 1);
    private static final Pattern BEFORE_PARAMETERS = Pattern.compile("\\b(\\w++)\\((?!anonymous namespace)");

    /** Where a function is defined. {@code path} is one of the table's strings. */
    private record Place(int path, int line) {}

    private record Shared(int end, int function, boolean keepsLines) {}

    private final FunctionSymbols symbols;
    private final TableColumns columns;
    private final NavigableMap<Integer, List<Symbol>> candidatesByOffset = new TreeMap<>();
    private final NavigableMap<Integer, Integer> repeatedEndsByOffset = new TreeMap<>();
    private final Map<String, Set<Place>> placesByName = new HashMap<>();
    private final Set<String> compiledNames = new HashSet<>();
    private final Set<String> rustNames = new HashSet<>();
    private final List<Shared> found = new ArrayList<>();
    private final Steps numbers = new Steps();
    private boolean mayFoldGlobals;
    private boolean hasDefinitions;

    SharedCode(FunctionSymbols symbols, TableColumns columns) {
        this.symbols = symbols;
        this.columns = columns;
    }

    /**
     * Call it once all the symbols are added, and before DWARF is read.
     *
     * @param mayFoldGlobals whether the file's tools can give two global C functions one address
     * @param oldVersions the names that are exported only for programs that were linked long ago
     */
    public void findCandidates(boolean mayFoldGlobals, Set<String> oldVersions) {
        this.mayFoldGlobals = mayFoldGlobals;
        for (List<Symbol> same : symbols.withEqualRanges()) {
            if (Twins.areVariants(same)) continue;
            List<Symbol> candidates = same.stream()
                    .filter(symbol -> !symbol.name().contains(".localalias"))
                    .map(symbol -> oldVersions.contains(symbol.name()) ? symbol.asAlias() : symbol)
                    .toList();
            if (candidates.size() < 2) continue;
            candidatesByOffset.put(same.getFirst().offset(), new ArrayList<>(candidates));
            for (Symbol symbol : candidates) {
                for (String name : namesInDwarf(symbol)) placesByName.putIfAbsent(name, new HashSet<>());
            }
        }
    }

    /** GCC gives a C++ function that is local to its file no mangled name in DWARF. */
    private static List<String> namesInDwarf(Symbol symbol) {
        if (!symbol.name().startsWith("_ZL") && !symbol.name().contains("_GLOBAL__N_"))
            return List.of(symbol.baseName());
        Matcher plainName = BEFORE_PARAMETERS.matcher(symbol.sourceName());
        return plainName.find() ? List.of(symbol.baseName(), plainName.group(1)) : List.of(symbol.baseName());
    }

    /**
     * Whether a function whose code starts at this offset may be a twin. One that was folded away has {@link
     * CodeRanges#NOT_CODE}, except with gold.
     */
    public boolean mayHold(int offset) {
        return offset == CodeRanges.NOT_CODE ? !candidatesByOffset.isEmpty() : candidatesByOffset.containsKey(offset);
    }

    public boolean asksFor(@Nullable String name) {
        return placesByName.containsKey(name);
    }

    /** DWARF defines a function of that name. */
    public void define(String name, int path, int line, Definition kind) {
        hasDefinitions = true;
        Set<Place> places = placesByName.get(name);
        if (places != null) places.add(new Place(path, line));
        if (kind != Definition.INLINE) compiledNames.add(name);
        if (kind == Definition.RUST) rustNames.add(name);
    }

    /** DWARF gives the range to two functions, whether or not both still have a symbol. */
    public void addCandidates(String firstName, String secondName, int start, int end) {
        List<Symbol> candidates = candidatesByOffset.computeIfAbsent(start, _ -> new ArrayList<>());
        List<String> known = candidates.stream()
                .flatMap(symbol -> namesInDwarf(symbol).stream())
                .toList();
        for (String name : List.of(firstName, secondName)) {
            placesByName.putIfAbsent(name, new HashSet<>());
            if (!known.contains(name)) candidates.add(new Symbol(name, start, end, true, false, false));
        }
    }

    /** One unit has lines for the range twice. That shows a fold even where no name of the second function is left. */
    public void noteRepeatedLines(int start, int end) {
        if (start < end) repeatedEndsByOffset.put(start, end);
    }

    /** For code written in assembly, whose names are all labels of the same lines. */
    public void ruleOut(int start, int end) {
        candidatesByOffset.subMap(start, end).clear();
    }

    /** Call it once, when all that is known has been told. */
    void decide() {
        NavigableMap<Integer, Shared> byOffset = new TreeMap<>();
        candidatesByOffset.forEach((offset, candidates) -> {
            Shared shared = sharedBy(twinsAmong(candidates));
            if (shared != null) byOffset.put(offset, shared);
        });
        repeatedEndsByOffset.forEach((offset, end) -> {
            if (!candidatesByOffset.containsKey(offset)) byOffset.put(offset, sharedWithUnknown(offset, end));
        });
        byOffset.forEach((offset, shared) -> {
            if (!found.isEmpty() && offset < found.getLast().end) return;
            found.add(shared);
            numbers.add(offset, found.size());
            numbers.add(shared.end, Steps.NONE);
        });
    }

    private Shared sharedWithUnknown(int offset, int end) {
        String symbol = symbols.nameAt(offset);
        String name =
                symbol == null ? "shared by several functions" : nameOf(List.of(Demangler.demangle(symbol), "others"));
        return new Shared(Math.min(end, symbols.end()), columns.function(columns.string(name), 0, 0, 0), false);
    }

    private List<Symbol> twinsAmong(List<Symbol> candidates) {
        if (candidates.stream().anyMatch(symbol -> rustNames.contains(symbol.baseName())))
            return Twins.byNames(candidates, true);
        if (candidates.stream().allMatch(symbol -> placesOf(symbol).isEmpty()))
            return Twins.byNames(candidates, mayFoldGlobals);
        boolean inlineIsEnough = !Twins.hasWrittenAliases(candidates);
        return Twins.byDefinitions(
                candidates,
                symbol -> inlineIsEnough ? !placesOf(symbol).isEmpty() : compiledNames.contains(symbol.baseName()));
    }

    private Set<Place> placesOf(Symbol symbol) {
        if (!hasDefinitions) return Set.of();
        return namesInDwarf(symbol).stream()
                .map(name -> placesByName.getOrDefault(name, Set.of()))
                .filter(places -> !places.isEmpty())
                .findFirst()
                .orElse(Set.of());
    }

    /** Null if they are one function after all. */
    private @Nullable Shared sharedBy(List<Symbol> twins) {
        if (twins.size() < 2) return null;
        Map<String, Set<Place>> placesByTwin = new TreeMap<>();
        for (Symbol twin : twins)
            placesByTwin
                    .computeIfAbsent(twin.sourceName(), _ -> new HashSet<>())
                    .addAll(placesOf(twin));
        Set<Place> places = placesByTwin.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
        if (placesByTwin.size() == 1 && places.size() <= 1) return null;
        int end = twins.getFirst().end();
        int name = columns.string(nameOf(List.copyOf(placesByTwin.keySet())));
        boolean isOneGeneric = twins.stream()
                        .map(twin -> Demangler.definitionOf(twin.baseName()))
                        .distinct()
                        .count()
                == 1;
        if (places.size() != 1 || (placesByTwin.containsValue(Set.of()) && !isOneGeneric))
            return new Shared(end, columns.function(name, 0, 0, 0), false);
        Place place = places.iterator().next();
        return new Shared(end, columns.function(name, place.path, place.line, 0), true);
    }

    private static String nameOf(List<String> twins) {
        if (twins.size() == 1) return "shared by several functions named " + twins.getFirst();
        List<String> parts = new ArrayList<>();
        for (String twin : twins.subList(0, Math.min(twins.size(), MAX_NAMES_SHOWN)))
            parts.add(Limits.clip(twin, MAX_SHOWN_NAME_CHARS));
        if (twins.size() > MAX_NAMES_SHOWN) parts.add((twins.size() - MAX_NAMES_SHOWN) + " more");
        return "shared by " + String.join(", ", parts.subList(0, parts.size() - 1)) + " and " + parts.getLast();
    }

    /** What the table has in place of a position. Inlined calls go, since they too are those of only one twin. */
    int positionAt(int offset, int described) {
        int number = numbers.valueAt(offset);
        if (number == Steps.NONE) return described;
        Shared shared = found.get(number - 1);
        return shared.keepsLines && described != 0
                ? columns.outermostAs(described, shared.function)
                : columns.position(shared.function, 0, 0, 0, 0);
    }

    /** Up to where the last answer holds. */
    int end() {
        return numbers.end();
    }
}
