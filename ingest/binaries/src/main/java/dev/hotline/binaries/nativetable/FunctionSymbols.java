package dev.hotline.binaries.nativetable;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The function that symbols give each offset. Add them all before asking. */
public final class FunctionSymbols {
    private final CodeRanges code;
    private final List<Symbol> symbols = new ArrayList<>();
    private @Nullable Steps numbers;

    public FunctionSymbols(CodeRanges code) {
        this.code = code;
    }

    /** One of size 0 lasts until the next symbol or its section's end. Returns false if it is not in code. */
    public boolean add(String name, long address, long sizeBytes, boolean global) {
        return add(name, address, sizeBytes, global, /* alias= */ true);
    }

    /** The same for a symbol that may name a function of its own, even where others name the same code. */
    public boolean add(String name, long address, long sizeBytes, boolean global, boolean alias) {
        int offset = code.offsetOf(address);
        if (offset == CodeRanges.NOT_CODE) return false;
        int sectionEnd = code.endOfRangeAt(offset);
        int end = sizeBytes == 0 ? sectionEnd : Math.min(sectionEnd, code.endOffsetOf(address + sizeBytes));
        symbols.add(new Symbol(name, offset, end, sizeBytes != 0, global, alias));
        return true;
    }

    /** The winner comes last: an inner symbol over an outer, and of aliases the name that a programmer calls. */
    private static int compare(Symbol a, Symbol b) {
        if (a.offset() != b.offset()) return Integer.compare(a.offset(), b.offset());
        if (a.sized() != b.sized()) return Boolean.compare(b.sized(), a.sized());
        if (a.end() != b.end()) return Integer.compare(b.end(), a.end());
        if (a.global() != b.global()) return Boolean.compare(a.global(), b.global());
        int underscores = Integer.compare(leadingUnderscores(b.name()), leadingUnderscores(a.name()));
        if (underscores != 0) return underscores;
        return a.name().length() != b.name().length()
                ? Integer.compare(b.name().length(), a.name().length())
                : b.name().compareTo(a.name());
    }

    private static int leadingUnderscores(String name) {
        int count = 0;
        while (count < name.length() && name.charAt(count) == '_') count++;
        return count;
    }

    private Steps numbers() {
        if (numbers != null) return numbers;
        symbols.sort(FunctionSymbols::compare);
        Spans spans = new Spans();
        int sizedEnd = 0;
        for (int i = 0; i < symbols.size(); i++) {
            Symbol symbol = symbols.get(i);
            int nextOffset = i + 1 < symbols.size() ? symbols.get(i + 1).offset() : symbol.end();
            if (symbol.sized()) {
                spans.add(symbol.offset(), symbol.end(), i + 1);
                sizedEnd = Math.max(sizedEnd, symbol.end());
            } else if (symbol.offset() >= sizedEnd) {
                // Within a function it would only be a label.
                spans.add(symbol.offset(), Math.min(symbol.end(), nextOffset), i + 1);
            }
        }
        numbers = spans.flatten();
        return numbers;
    }

    /** Each set of several symbols with a size that cover the very same code. */
    List<List<Symbol>> withEqualRanges() {
        numbers();
        List<List<Symbol>> sets = new ArrayList<>();
        for (int first = 0, next = 0; first < symbols.size(); first = next) {
            Symbol symbol = symbols.get(first);
            while (next < symbols.size() && symbols.get(next).hasRangeOf(symbol)) next++;
            if (symbol.sized() && next - first > 1)
                sets.add(symbols.subList(first, next).reversed());
        }
        return sets;
    }

    /** The name as the file spells it, before it is demangled. */
    public @Nullable String nameAt(int offset) {
        int number = numbers().valueAt(offset);
        return number == Steps.NONE ? null : symbols.get(number - 1).name();
    }

    /** Up to where the last name holds. */
    public int end() {
        return numbers().end();
    }
}
