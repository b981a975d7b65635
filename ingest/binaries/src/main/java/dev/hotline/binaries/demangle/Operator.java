package dev.hotline.binaries.demangle;

/** A C++ operator, by the two letters that stand for it. A prefix operator always comes before its one operand. */
record Operator(String symbol, boolean prefix) {
    static Operator of(String code) {
        return switch (code) {
            case "ad" -> unary("&");
            case "aw" -> unary("co_await");
            case "co" -> unary("~");
            case "da" -> unary("delete[]");
            case "de" -> unary("*");
            case "dl" -> unary("delete");
            case "ng" -> unary("-");
            case "nt" -> unary("!");
            case "ps" -> unary("+");
            case "aa" -> other("&&");
            case "an" -> other("&");
            case "aN" -> other("&=");
            case "aS" -> other("=");
            case "cm" -> other(",");
            case "ds" -> other(".*");
            case "dt" -> other(".");
            case "dv" -> other("/");
            case "dV" -> other("/=");
            case "eo" -> other("^");
            case "eO" -> other("^=");
            case "eq" -> other("==");
            case "ge" -> other(">=");
            case "gt" -> other(">");
            case "le" -> other("<=");
            case "ls" -> other("<<");
            case "lS" -> other("<<=");
            case "lt" -> other("<");
            case "mi" -> other("-");
            case "mI" -> other("-=");
            case "ml" -> other("*");
            case "mL" -> other("*=");
            case "ne" -> other("!=");
            case "oo" -> other("||");
            case "or" -> other("|");
            case "oR" -> other("|=");
            case "pl" -> other("+");
            case "pL" -> other("+=");
            case "pm" -> other("->*");
            case "pt" -> other("->");
            case "rm" -> other("%");
            case "rM" -> other("%=");
            case "rs" -> other(">>");
            case "rS" -> other(">>=");
            case "ss" -> other("<=>");
            case "cl" -> other("()");
            case "ix" -> other("[]");
            case "mm" -> other("--");
            case "na" -> other("new[]");
            case "nw" -> other("new");
            case "pp" -> other("++");
            case "qu" -> other("?");
            default -> throw new UnreadableException();
        };
    }

    /** Whether it needs a space to part it from a name. */
    boolean isWord() {
        return Input.isLower(symbol.charAt(0));
    }

    private static Operator unary(String symbol) {
        return new Operator(symbol, true);
    }

    private static Operator other(String symbol) {
        return new Operator(symbol, false);
    }
}
