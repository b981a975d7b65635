package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.NameNodes.Sequence;
import dev.hotline.binaries.demangle.NameNodes.Text;
import org.jspecify.annotations.Nullable;

/** Reads C++ constants: what stands between an {@code L} and its {@code E}. */
final class LiteralParser {
    private LiteralParser() {}

    static Node literal(CxxParser parser) {
        Input in = parser.in;
        in.expect('L');
        // Old versions of GCC leave the underscore out.
        Node literal = in.accept('_', 'Z') || in.accept('Z') ? parser.encoding() : value(parser, in);
        in.expect('E');
        return literal;
    }

    private static Node value(CxxParser parser, Input in) {
        char code = in.peek();
        boolean nullPointer = code == 'D' && in.peek(1) == 'n';
        Node type = parser.types.type();
        if (in.peek() == 'E') {
            if (nullPointer) return type;
            // The symbol has a string's type and not its characters.
            if (code == 'A') return Sequence.of("\"<", type, ">\"");
        }
        Node cast = ExpressionNodes.parenthesized(type);
        if (code >= 'd' && code <= 'g') return Sequence.of(cast, Sequence.of("[", new Text(in.hexDigits()), "]"));

        String sign = in.accept('n') ? "-" : "";
        String digits = in.digits();
        if (digits.isEmpty()) throw new UnreadableException();
        String number = sign.concat(digits);
        if (code == 'b' && number.equals("0")) return Sequence.of(new Text("false"));
        if (code == 'b' && number.equals("1")) return Sequence.of(new Text("true"));
        String suffix = integerSuffix(code);
        return suffix == null ? Sequence.of(cast, new Text(number)) : Sequence.of(number, new Text(suffix));
    }

    /** Returns null for the types that need a cast. */
    private static @Nullable String integerSuffix(char code) {
        return switch (code) {
            case 'i' -> "";
            case 'j' -> "u";
            case 'l' -> "l";
            case 'm' -> "ul";
            case 'x' -> "ll";
            case 'y' -> "ull";
            default -> null;
        };
    }
}
