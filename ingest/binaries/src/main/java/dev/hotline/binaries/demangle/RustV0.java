package dev.hotline.binaries.demangle;

/** Rust's v0 mangling. Its parts come in the order in which they print, so one pass reads and prints. */
final class RustV0 {
    /** Back references count from after the {@code _R}. */
    private static final int BACK_REFERENCE_BASE = 2;

    private static final int LETTERS = 26;

    /** What a back reference stands for; the symbol leaves that to the place where it is used. */
    private enum Part {
        VALUE_PATH,
        TYPE_PATH,
        TYPE,
        CONSTANT
    }

    private final Input in;
    private final StringBuilder out = new StringBuilder(256);
    private final Budget budget = new Budget();
    /** Whether it prints where an item is defined, with the numbers that tell items apart and with no types. */
    private boolean printsDefinition;

    private int boundLifetimes;
    private boolean skipping;

    private RustV0(String symbol) {
        in = new Input(symbol);
    }

    static String demangle(String symbol) {
        RustV0 reader = new RustV0(symbol);
        reader.print(Part.VALUE_PATH);
        // The crate that instantiated a generic is no part of its name.
        if (Input.isUpper(reader.in.peek())) reader.skipPath();
        return Suffixes.finish(reader.in, reader.out);
    }

    static String definitionOf(String symbol) {
        RustV0 reader = new RustV0(symbol);
        reader.printsDefinition = true;
        reader.print(Part.VALUE_PATH);
        return reader.out.toString();
    }

    private void print(Part part) {
        budget.enter();
        Budget.checkLength(out);
        if (in.accept('B')) backReference(part);
        else if (part == Part.TYPE) type();
        else if (part == Part.CONSTANT) RustConstants.print(in, out);
        else path(part);
        budget.leave();
    }

    private void backReference(Part part) {
        int limit = in.position() - 1 - BACK_REFERENCE_BASE;
        int target = base62Below(limit);
        if (skipping) return;
        int resume = in.position();
        in.moveTo(BACK_REFERENCE_BASE + target);
        print(part);
        in.moveTo(resume);
    }

    private void path(Part part) {
        char tag = in.next();
        switch (tag) {
            case 'C' -> {
                disambiguate(disambiguator());
                out.append(identifier());
            }
            case 'N' -> nestedPath(part);
            case 'M', 'X', 'Y' -> {
                if (tag != 'Y') {
                    disambiguate(disambiguator());
                    if (printsDefinition) print(Part.TYPE_PATH);
                    else skipPath();
                }
                out.append('<');
                int typeStart = out.length();
                print(Part.TYPE);
                dropTypesFrom(typeStart);
                if (tag != 'M') {
                    out.append(" as ");
                    print(Part.TYPE_PATH);
                }
                out.append('>');
            }
            case 'I' -> {
                print(part);
                int argumentsStart = out.length();
                out.append(part == Part.VALUE_PATH ? "::<" : "<");
                for (int i = 0; !in.accept('E'); i++) {
                    if (i > 0) out.append(", ");
                    if (in.accept('L')) lifetime(base62());
                    else print(in.accept('K') ? Part.CONSTANT : Part.TYPE);
                }
                out.append('>');
                dropTypesFrom(argumentsStart);
            }
            default -> throw new UnreadableException();
        }
    }

    private void disambiguate(long number) {
        if (printsDefinition) out.append('[').append(number).append(']');
    }

    private void dropTypesFrom(int start) {
        if (!printsDefinition) return;
        budget.steps(out.length() - start);
        out.setLength(start);
    }

    private void nestedPath(Part part) {
        char namespace = in.next();
        print(part);
        long number = disambiguator();
        disambiguate(number);
        String name = identifier();
        if (Input.isLower(namespace)) {
            if (!name.isEmpty()) out.append("::").append(name);
            return;
        }
        if (!Input.isUpper(namespace)) throw new UnreadableException();
        out.append("::{");
        switch (namespace) {
            case 'C' -> out.append("closure");
            case 'S' -> out.append("shim");
            default -> out.append(namespace);
        }
        if (!name.isEmpty()) out.append(':').append(name);
        out.append('#').append(Long.toUnsignedString(number)).append('}');
    }

    private void skipPath() {
        int length = out.length();
        boolean wasSkipping = skipping;
        skipping = true;
        print(Part.TYPE_PATH);
        skipping = wasSkipping;
        // Skipped text escapes the limit on the name's length.
        budget.steps(out.length() - length);
        out.setLength(length);
    }

    private void type() {
        char tag = in.next();
        switch (tag) {
            case 'A', 'S' -> {
                out.append('[');
                print(Part.TYPE);
                if (tag == 'A') {
                    out.append("; ");
                    print(Part.CONSTANT);
                }
                out.append(']');
            }
            case 'T' -> {
                out.append('(');
                int count = types();
                out.append(count == 1 ? ",)" : ")");
            }
            case 'R', 'Q' -> {
                out.append('&');
                long lifetime = in.accept('L') ? base62() : 0;
                if (lifetime != 0) {
                    lifetime(lifetime);
                    out.append(' ');
                }
                if (tag == 'Q') out.append("mut ");
                print(Part.TYPE);
            }
            case 'P', 'O' -> {
                out.append(tag == 'P' ? "*const " : "*mut ");
                print(Part.TYPE);
            }
            case 'F' -> functionPointer();
            case 'D' -> traitObject();
            case 'C', 'N', 'M', 'X', 'Y', 'I' -> {
                in.skip(-1);
                path(Part.TYPE_PATH);
            }
            default -> {
                String basic = RustConstants.basicType(tag);
                if (basic == null) throw new UnreadableException();
                out.append(basic);
            }
        }
    }

    /** Returns how many there were. */
    private int types() {
        int count = 0;
        while (!in.accept('E')) {
            if (count++ > 0) out.append(", ");
            print(Part.TYPE);
        }
        return count;
    }

    private void functionPointer() {
        int outerLifetimes = boundLifetimes;
        binder();
        if (in.accept('U')) out.append("unsafe ");
        if (in.accept('K')) {
            String abi = in.accept('C') ? "C" : identifier().replace('_', '-');
            out.append("extern \"").append(abi).append("\" ");
        }
        out.append("fn(");
        types();
        out.append(')');
        if (!in.accept('u')) {
            out.append(" -> ");
            print(Part.TYPE);
        }
        boundLifetimes = outerLifetimes;
    }

    private void traitObject() {
        out.append("dyn ");
        int outerLifetimes = boundLifetimes;
        binder();
        for (int i = 0; !in.accept('E'); i++) {
            if (i > 0) out.append(" + ");
            print(Part.TYPE_PATH);
            while (in.accept('p')) associatedType();
        }
        boundLifetimes = outerLifetimes;
        in.expect('L');
        long lifetime = base62();
        if (lifetime != 0) {
            out.append(" + ");
            lifetime(lifetime);
        }
    }

    /** Joins the trait's generic arguments, if it has any: {@code Fn<(u8,), Output = u8>}. */
    private void associatedType() {
        int last = out.length() - 1;
        if (!skipping && last >= 0 && out.charAt(last) == '>') out.replace(last, last + 1, ", ");
        else out.append('<');
        out.append(identifier()).append(" = ");
        print(in.accept('K') ? Part.CONSTANT : Part.TYPE);
        out.append('>');
    }

    private void binder() {
        if (!in.accept('G')) return;
        int count = base62Below(Budget.MAX_SYMBOL_CHARS) + 1;
        for (int i = 0; i < count; i++) {
            budget.step();
            out.append(i == 0 ? "for<" : ", ");
            boundLifetimes++;
            lifetime(1);
        }
        out.append("> ");
    }

    /** The index counts outwards from the innermost binder, and 0 is an erased lifetime. */
    private void lifetime(long index) {
        if (index < 0 || index > boundLifetimes) throw new UnreadableException();
        long level = boundLifetimes - index;
        if (index == 0) out.append("'_");
        else if (level < LETTERS) out.append('\'').append((char) ('a' + level));
        else out.append("'_").append(level);
    }

    private String identifier() {
        boolean punycode = in.accept('u');
        int length = in.accept('0') ? 0 : in.decimal();
        in.accept('_');
        String text = in.take(length);
        // Decoding is slow for the little that it prints.
        if (punycode) budget.steps(length);
        return punycode ? Punycode.decode(text) : text;
    }

    private long disambiguator() {
        return in.accept('s') ? base62() + 1 : 0;
    }

    private int base62Below(int limit) {
        long value = base62();
        if (value < 0 || value >= limit) throw new UnreadableException();
        return (int) value;
    }

    /** Unsigned, as a crate's disambiguator fills all 64 bits. */
    private long base62() {
        if (in.accept('_')) return 0;
        long value = 0;
        for (char c = in.next(); c != '_'; c = in.next()) {
            budget.step();
            long shifted = value * 62;
            if (Math.unsignedMultiplyHigh(value, 62) != 0) throw new UnreadableException();
            value = shifted + base62Digit(c);
            if (Long.compareUnsigned(value + 1, shifted) <= 0) throw new UnreadableException();
        }
        return value + 1;
    }

    private static int base62Digit(char c) {
        if (Input.isDigit(c)) return c - '0';
        if (Input.isLower(c)) return c - 'a' + 10;
        if (Input.isUpper(c)) return c - 'A' + 10 + LETTERS;
        throw new UnreadableException();
    }
}
