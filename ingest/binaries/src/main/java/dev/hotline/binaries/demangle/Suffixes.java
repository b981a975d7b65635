package dev.hotline.binaries.demangle;

/** What optimizers add to a finished symbol: {@code .cold}, {@code .constprop.0}, {@code .llvm.1234}. */
final class Suffixes {
    private Suffixes() {}

    /** Reads to the end of the symbol, and returns the whole name. */
    static String finish(Input in, StringBuilder name) {
        while (in.peek() != Input.END) {
            in.expect('.');
            String kind = word(in);
            if (kind.equals("llvm") && in.accept('.')) {
                // The hash only keeps a local symbol apart from those of other modules.
                word(in);
                continue;
            }
            name.append(" [clone .").append(kind);
            while (in.peek() == '.' && Input.isDigit(in.peek(1))) {
                name.append(in.next()).append(in.digits());
            }
            name.append(']');
        }
        Budget.checkLength(name);
        return name.toString();
    }

    private static String word(Input in) {
        int count = 0;
        while (isWordChar(in.peek(count))) count++;
        if (count == 0) throw new UnreadableException();
        return in.take(count);
    }

    private static boolean isWordChar(char c) {
        return Input.isLower(c) || Input.isUpper(c) || Input.isDigit(c) || c == '_';
    }
}
