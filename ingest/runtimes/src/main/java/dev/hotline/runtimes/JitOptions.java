package dev.hotline.runtimes;

/**
 * What is done to a JIT's positions.
 *
 * @param keepsUnsampledCode whether a recording also gives the code that no sample needs, as a running process does
 */
public record JitOptions(boolean usesSourceMaps, boolean infers, boolean keepsUnsampledCode) {
    public static final JitOptions DEFAULT = new JitOptions(true, true);

    public JitOptions(boolean usesSourceMaps, boolean infers) {
        this(usesSourceMaps, infers, false);
    }

    public JitOptions withUnsampledCode() {
        return new JitOptions(usesSourceMaps, infers, true);
    }
}
