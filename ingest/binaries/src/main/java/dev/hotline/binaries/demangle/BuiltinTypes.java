package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.NameNodes.Text;
import org.jspecify.annotations.Nullable;

/** The types that C++ itself names. They are never substitution candidates. */
final class BuiltinTypes {
    private BuiltinTypes() {}

    /** Reads nothing and returns null if the next type is not one of them. */
    static @Nullable Node read(Input in) {
        if (in.accept('D', 'F')) return sizedFloat(in);
        boolean extended = in.peek() == 'D';
        String name = extended ? afterD(in.peek(1)) : byLetter(in.peek());
        if (name == null) return null;
        in.skip(extended ? 2 : 1);
        return new Text(name);
    }

    private static Node sizedFloat(Input in) {
        int bits = in.decimal();
        if (bits == 16 && in.accept('b')) return new Text("std::bfloat16_t");
        StringBuilder name = new StringBuilder("_Float").append(bits);
        if (in.accept('x')) name.append('x');
        else in.expect('_');
        return new Text(name.toString());
    }

    private static @Nullable String byLetter(char code) {
        return switch (code) {
            case 'a' -> "signed char";
            case 'b' -> "bool";
            case 'c' -> "char";
            case 'd' -> "double";
            case 'e' -> "long double";
            case 'f' -> "float";
            case 'g' -> "__float128";
            case 'h' -> "unsigned char";
            case 'i' -> "int";
            case 'j' -> "unsigned int";
            case 'l' -> "long";
            case 'm' -> "unsigned long";
            case 'n' -> "__int128";
            case 'o' -> "unsigned __int128";
            case 's' -> "short";
            case 't' -> "unsigned short";
            case 'v' -> "void";
            case 'w' -> "wchar_t";
            case 'x' -> "long long";
            case 'y' -> "unsigned long long";
            case 'z' -> "...";
            default -> null;
        };
    }

    private static @Nullable String afterD(char code) {
        return switch (code) {
            case 'a' -> "auto";
            case 'c' -> "decltype(auto)";
            case 'd' -> "decimal64";
            case 'e' -> "decimal128";
            case 'f' -> "decimal32";
            case 'h' -> "half";
            case 'i' -> "char32_t";
            case 'n' -> "decltype(nullptr)";
            case 's' -> "char16_t";
            case 'u' -> "char8_t";
            default -> null;
        };
    }
}
