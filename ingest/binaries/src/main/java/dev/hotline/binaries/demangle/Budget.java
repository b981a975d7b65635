package dev.hotline.binaries.demangle;

/** Bounds one pass over one symbol. Back references let a short symbol stand for an exponentially long name. */
final class Budget {
    /** The longest symbols of Node, LLVM and rustc have about 1,200 characters. */
    static final int MAX_SYMBOL_CHARS = 65_536;

    /** The longest of their names have about 25,000. */
    static final int MAX_NAME_CHARS = 262_144;

    /** Keeps the recursion within a small thread stack. */
    static final int MAX_DEPTH = 256;

    /** Stops work that prints nothing, such as expanding empty packs. */
    static final int MAX_STEPS = 500_000;

    private int depth;
    private int steps;

    void enter() {
        if (++depth > MAX_DEPTH) throw new UnreadableException();
        step();
    }

    void leave() {
        depth--;
    }

    void step() {
        steps(1);
    }

    void steps(int count) {
        steps += count;
        if (steps > MAX_STEPS) throw new UnreadableException();
    }

    static void checkLength(StringBuilder name) {
        if (name.length() > MAX_NAME_CHARS) throw new UnreadableException();
    }
}
