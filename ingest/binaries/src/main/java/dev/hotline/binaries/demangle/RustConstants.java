package dev.hotline.binaries.demangle;

import org.jspecify.annotations.Nullable;

/** The leaves of a v0 symbol: basic types, and the values that constants of them may have. */
final class RustConstants {
    private static final int LONG_DIGITS = 16;

    private RustConstants() {}

    static @Nullable String basicType(char code) {
        return switch (code) {
            case 'a' -> "i8";
            case 'b' -> "bool";
            case 'c' -> "char";
            case 'd' -> "f64";
            case 'e' -> "str";
            case 'f' -> "f32";
            case 'h' -> "u8";
            case 'i' -> "isize";
            case 'j' -> "usize";
            case 'l' -> "i32";
            case 'm' -> "u32";
            case 'n' -> "i128";
            case 'o' -> "u128";
            case 'p' -> "_";
            case 's' -> "i16";
            case 't' -> "u16";
            case 'u' -> "()";
            case 'v' -> "...";
            case 'x' -> "i64";
            case 'y' -> "u64";
            case 'z' -> "!";
            default -> null;
        };
    }

    /** Reads a type and a value, and prints the value. */
    static void print(Input in, StringBuilder out) {
        switch (in.next()) {
            case 'p' -> out.append('_');
            case 'h', 't', 'm', 'y', 'o', 'j' -> magnitude(in, out);
            case 'a', 's', 'l', 'x', 'n', 'i' -> {
                if (in.accept('n')) out.append('-');
                magnitude(in, out);
            }
            case 'b' -> {
                long value = value(digits(in));
                if (value != 0 && value != 1) throw new UnreadableException();
                out.append(value == 1);
            }
            case 'c' -> character(value(digits(in)), out);
            default -> throw new UnreadableException();
        }
    }

    static boolean isScalarValue(long value) {
        return value >= 0
                && value <= Character.MAX_CODE_POINT
                && (value < Character.MIN_SURROGATE || value > Character.MAX_SURROGATE);
    }

    private static void magnitude(Input in, StringBuilder out) {
        String digits = digits(in);
        if (digits.length() > LONG_DIGITS) out.append("0x").append(digits);
        else out.append(Long.toUnsignedString(value(digits)));
    }

    private static String digits(Input in) {
        String digits = in.hexDigits();
        in.expect('_');
        return digits;
    }

    private static long value(String digits) {
        if (digits.length() > LONG_DIGITS) throw new UnreadableException();
        return digits.isEmpty() ? 0 : Long.parseUnsignedLong(digits, 16);
    }

    private static void character(long value, StringBuilder out) {
        if (!isScalarValue(value)) throw new UnreadableException();
        int c = (int) value;
        out.append('\'');
        switch (c) {
            case 0 -> out.append("\\0");
            case '\t' -> out.append("\\t");
            case '\n' -> out.append("\\n");
            case '\r' -> out.append("\\r");
            case '\'', '\\' -> out.append('\\').append((char) c);
            default -> {
                if ((c >= ' ' && c <= '~') || Character.isLetterOrDigit(c)) out.appendCodePoint(c);
                else out.append("\\u{").append(Integer.toHexString(c)).append('}');
            }
        }
        out.append('\'');
    }
}
