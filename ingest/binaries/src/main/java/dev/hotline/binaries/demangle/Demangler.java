package dev.hotline.binaries.demangle;

/**
 * Gives the symbols of C++ (the Itanium ABI) and Rust (legacy and v0) as people read them.
 *
 * <pre>{@code
 * Demangler.demangle("_ZN4node5StartEiPPc.cold") // node::Start(int, char**) [clone .cold]
 * }</pre>
 *
 * <p>C++ is spelled as {@code c++filt} spells it. Rust comes without hashes, crate disambiguators and the types of
 * constants. Any thread may call at any time: nothing is shared and nothing blocks.
 */
public final class Demangler {
    private Demangler() {}

    /**
     * Never throws. The result is not clipped, and may be far longer than the symbol.
     *
     * <p>The limits are {@value Budget#MAX_SYMBOL_CHARS} characters of symbol, {@value Budget#MAX_NAME_CHARS} of name,
     * {@value Budget#MAX_DEPTH} levels of nesting and {@value Budget#MAX_STEPS} steps in each pass.
     *
     * @return the symbol itself if it is not mangled, cannot be read to its end, or passes a limit
     */
    public static String demangle(String symbol) {
        if (symbol.length() < 3 || symbol.charAt(0) != '_') return symbol;
        char scheme = symbol.charAt(1);
        if ((scheme != 'Z' && scheme != 'R') || symbol.length() > Budget.MAX_SYMBOL_CHARS) return symbol;
        try {
            if (scheme == 'R') return RustV0.demangle(symbol);
            return RustLegacy.matches(symbol) ? RustLegacy.demangle(symbol) : CxxParser.demangle(symbol);
        } catch (UnreadableException | StackOverflowError _) {
            // The quick compiler's frames are large, and may fill a small stack before the limit of depth is reached.
            return symbol;
        }
    }

    /**
     * A text that is equal for all the instances of one generic function in Rust's v0 mangling, and differs between
     * functions. Any other symbol is returned as it is.
     */
    public static String definitionOf(String symbol) {
        if (!symbol.startsWith("_R") || symbol.length() > Budget.MAX_SYMBOL_CHARS) return symbol;
        try {
            return RustV0.definitionOf(symbol);
        } catch (UnreadableException | StackOverflowError _) {
            return symbol;
        }
    }

    /** Whether it starts as a name of C++ or of Rust does. */
    public static boolean isMangled(String symbol) {
        return symbol.startsWith("_Z") || symbol.startsWith("_R");
    }
}
