package dev.hotline.runtimes;

/** What is done to a JIT's positions. */
public record JitOptions(boolean usesSourceMaps, boolean infers) {
    public static final JitOptions DEFAULT = new JitOptions(true, true);
}
