package dev.hotline.store.profile;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Site;
import java.util.regex.Pattern;

/**
 * Tells the frames of a runtime, its standard library and the system from those of the program and its packages. It only
 * decides what a view may fold or skip, and never changes a count.
 */
public final class RuntimeFrames {
    /** Distributions link Node.js to shared copies of libuv, Abseil and ICU. */
    private static final Pattern MODULE = Pattern.compile("(?:^|/)(?:node|nodejs|java|python[\\d.]*|php[\\d.]*|\\[vdso]"
            + "|(?:lib(?:c|m|pthread|dl|gcc_s|stdc\\+\\+|node|uv|absl_\\w+|icu\\w+|jvm|jli|java|python[\\d.]*|coreclr)|ld-[\\w-]+)"
            + "(?:-[\\d.]+)?\\.so[\\d.]*)$");

    /** Node's own scripts, Rust's library, and Python's but for the packages that are installed within it. */
    private static final Pattern FILE =
            Pattern.compile("^(?:node:|/rustc/|<frozen )|/lib/python[\\d.]+/(?!(?:site|dist)-packages/)");

    private static final Pattern JDK_METHOD = Pattern.compile("(?:java|jdk|sun|com\\.sun)\\.");

    /** What is linked into the program's own binary, or comes from a profiler that names no module. */
    private static final Pattern LINKED_IN = Pattern.compile(
            "_start$|__libc_start|start_thread$|_*clone3?$|runtime\\."
                    + "|std::(?:rt|sys|sys_common|panic|panicking)::|core::ops::function::|v8::|node::|Builtins_|\\((?:root|garbage collector)\\)$");

    private RuntimeFrames() {}

    /** False for a frame of which nothing is known, since that may be the program's. */
    public static boolean includes(Site site) {
        if (site.position().hidden()) return true;
        String function = requireNonNullElse(site.position().function().name(), "");
        String file = requireNonNullElse(site.position().file(), "");
        if (FILE.matcher(file).find()) return true;
        if (JDK_METHOD.matcher(function).lookingAt() && (file.isEmpty() || SampledRuntime.isJvmSource(site)))
            return true;
        return switch (site.kind()) {
            case INTERPRETED, BASELINE, OPTIMIZED, WASM, REGEXP, NATIVE_WRAPPER -> false;
            case NATIVE, UNKNOWN ->
                MODULE.matcher(requireNonNullElse(site.module(), "")).find()
                        || LINKED_IN.matcher(function).lookingAt();
            case BUILTIN, KERNEL, STUB, ADAPTER, BUFFER, DEOPTIMIZATION, UNCOMMON_TRAP, EXCEPTION, SAFEPOINT -> true;
        };
    }
}
