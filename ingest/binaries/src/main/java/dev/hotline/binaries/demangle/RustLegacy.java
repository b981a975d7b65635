package dev.hotline.binaries.demangle;

/** Rust's legacy mangling: a C++ nested name whose parts hold escapes, and whose last part is a hash. */
final class RustLegacy {
    private static final String HASH_START = "17h";
    private static final int HASH_DIGITS = 16;
    private static final int HASH_CHARS = 19;
    private static final int MAX_CODE_POINT_DIGITS = 6;

    private RustLegacy() {}

    /** A C++ function has parameters after its {@code E}, so only a variable named like a hash could be mistaken. */
    static boolean matches(String symbol) {
        if (symbol.charAt(2) != 'N') return false;
        int start = 3;
        int last = start;
        while (start < symbol.length() && Input.isDigit(symbol.charAt(start))) {
            last = start;
            int length = 0;
            while (start < symbol.length() && Input.isDigit(symbol.charAt(start)) && length < symbol.length()) {
                length = length * 10 + (symbol.charAt(start++) - '0');
            }
            start += length;
        }
        if (last == 3 || start - last != HASH_CHARS || !symbol.startsWith(HASH_START, last)) return false;
        if (!symbol.startsWith("E", start)) return false;
        for (int i = start - HASH_DIGITS; i < start; i++) {
            if (!Input.isHexDigit(symbol.charAt(i))) return false;
        }
        return start + 1 == symbol.length() || symbol.charAt(start + 1) == '.';
    }

    static String demangle(String symbol) {
        Input in = new Input(symbol);
        in.expect('N');
        StringBuilder name = new StringBuilder(symbol.length());
        for (String part = in.identifier(); !in.accept('E'); part = in.identifier()) {
            if (!name.isEmpty()) name.append("::");
            unescape(part, name);
        }
        return Suffixes.finish(in, name);
    }

    private static void unescape(String part, StringBuilder name) {
        // An identifier may not start with `$`, so rustc puts `_` before it.
        int i = part.startsWith("_$") ? 1 : 0;
        while (i < part.length()) {
            char c = part.charAt(i);
            if (c == '$') {
                int end = part.indexOf('$', i + 1);
                if (end < 0) throw new UnreadableException();
                name.appendCodePoint(escaped(part.substring(i + 1, end)));
                i = end + 1;
            } else if (c == '.' && part.startsWith("..", i)) {
                name.append("::");
                i += 2;
            } else {
                name.append(c);
                i++;
            }
        }
    }

    private static int escaped(String code) {
        return switch (code) {
            case "SP" -> '@';
            case "BP" -> '*';
            case "RF" -> '&';
            case "LT" -> '<';
            case "GT" -> '>';
            case "LP" -> '(';
            case "RP" -> ')';
            case "C" -> ',';
            default -> codePoint(code);
        };
    }

    private static int codePoint(String code) {
        if (!code.startsWith("u") || code.length() > 1 + MAX_CODE_POINT_DIGITS) throw new UnreadableException();
        int value = 0;
        for (int i = 1; i < code.length(); i++) {
            if (!Input.isHexDigit(code.charAt(i))) throw new UnreadableException();
            value = value * 16 + Character.digit(code.charAt(i), 16);
        }
        if (!RustConstants.isScalarValue(value) || Character.isISOControl(value)) throw new UnreadableException();
        return value;
    }
}
