package dev.hotline.binaries.nativetable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Tells which of the symbols of one piece of code name functions of their own, which a compiler or a linker found equal,
 * and which are only further names for one function. ELF does not say.
 */
final class Twins {
    /** Allocators give these operators the code of malloc and free, and GCC gives a transaction's clone its original's. */
    private static final Pattern MANGLED_ALIAS = Pattern.compile("_Z(nw|na|dl|da|GT).*");

    private Twins() {}

    /** Whether they are two variants of a constructor or a destructor, as in C++ most are. Those differ in one digit. */
    static boolean areVariants(List<Symbol> symbols) {
        if (symbols.size() != 2 || !symbols.getFirst().isMangled()) return false;
        String first = symbols.getFirst().name();
        String second = symbols.getLast().name();
        int rest = Arrays.mismatch(first.toCharArray(), second.toCharArray()) + 1;
        return rest > 0
                && first.length() == second.length()
                && first.regionMatches(rest, second, rest, first.length() - rest)
                && symbols.getFirst().sourceName().equals(symbols.getLast().sourceName());
    }

    /**
     * By names alone.
     *
     * @param mayFoldGlobals whether the file's tools can give two global C functions one address
     */
    static List<Symbol> byNames(List<Symbol> symbols, boolean mayFoldGlobals) {
        List<Symbol> twins = new ArrayList<>(
                symbols.stream().filter(Twins::isMangledFunction).toList());
        List<Symbol> plain =
                symbols.stream().filter(symbol -> !symbol.isMangled()).toList();
        if (hasWrittenAliases(symbols)) return twins;
        plain.stream().filter(symbol -> !symbol.global()).forEach(twins::add);
        plain.stream()
                .filter(Symbol::global)
                .limit(mayFoldGlobals ? plain.size() : 1)
                .forEach(twins::add);
        return twins;
    }

    /**
     * Where DWARF defines at least one of them. It has no definition for an alias, which is also what clang makes of a
     * destructor that only calls its base's. Any other mangled name is a function, if only of a unit with no DWARF.
     */
    static List<Symbol> byDefinitions(List<Symbol> symbols, Predicate<Symbol> isDefined) {
        return symbols.stream()
                .filter(symbol -> isDefined.test(symbol)
                        || (isMangledFunction(symbol) && !symbol.sourceName().contains("::~")))
                .toList();
    }

    /** Whoever wrote one alias of a C function wrote the others too, and linking may have erased their marks. */
    static boolean hasWrittenAliases(List<Symbol> symbols) {
        return symbols.stream()
                .filter(symbol -> !symbol.isMangled())
                .anyMatch(symbol -> symbol.alias()
                        || symbol.name().startsWith("__")
                        || symbol.name().startsWith("_IO_"));
    }

    private static boolean isMangledFunction(Symbol symbol) {
        return symbol.isMangled()
                && !symbol.alias()
                && !MANGLED_ALIAS.matcher(symbol.name()).matches();
    }
}
