package dev.hotline.binaries.demangle;

/** The qualifiers of a C++ type or member function, as bits. */
final class Qualifiers {
    static final int NONE = 0;
    static final int LVALUE = 1;
    static final int RVALUE = 2;

    private static final int CONST = 4;
    private static final int VOLATILE = 8;
    private static final int RESTRICT = 16;

    private Qualifiers() {}

    /** Leaves the reference qualifiers to the caller, as their place varies. */
    static int read(Input in) {
        int qualifiers = in.accept('r') ? RESTRICT : NONE;
        if (in.accept('V')) qualifiers |= VOLATILE;
        if (in.accept('K')) qualifiers |= CONST;
        return qualifiers;
    }

    static void print(int qualifiers, Printer out) {
        if ((qualifiers & CONST) != 0) out.append(" const");
        if ((qualifiers & VOLATILE) != 0) out.append(" volatile");
        if ((qualifiers & RESTRICT) != 0) out.append(" restrict");
        if ((qualifiers & LVALUE) != 0) out.append(" &");
        if ((qualifiers & RVALUE) != 0) out.append(" &&");
    }
}
