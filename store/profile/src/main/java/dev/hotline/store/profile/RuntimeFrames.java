package dev.hotline.store.profile;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Site;
import dev.hotline.model.SystemCode;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells the frames of a runtime, its standard library and the system from those of the program and its packages. It only
 * decides what a view may fold or skip, and never changes a count.
 */
public final class RuntimeFrames {
    /** Distributions link Node.js to shared copies of libuv, Abseil and ICU. */
    private static final Pattern MODULE = Pattern.compile(
            "(?:^|/)(?:node|nodejs|java|python[\\d.]*|php[\\d.]*"
                    + "|lib(?:node|uv|absl_\\w+|icu\\w+|jvm|jli|java|python[\\d.]*|coreclr)"
                    + "(?:-[\\d.]+)?\\.so[\\d.]*|(?:jvm|jdk|jre|java)[^/]*/(?:[^/]+/)?lib/lib(?:nio|net|zip|jimage)\\.so|lib-dynload/[^/]+)$");

    /** Node's own scripts, and Python's library but for the packages that are installed within it. */
    private static final Pattern FILE =
            Pattern.compile("^(?:node:|<frozen )|/lib/python[\\d.]+/(?!(?:site|dist)-packages/)");

    private static final Pattern JDK_METHOD = Pattern.compile("(?:java|jdk|sun|com\\.sun)[./]");

    /** What is linked into the program's own binary, or comes from a profiler that names no module. */
    private static final Pattern LINKED_IN = Pattern.compile("(?:internal/)?runtime[./]|v8::|node::|absl::|Builtins_");

    private static final Set<String> V8_NODES = Set.of("(root)", "(garbage collector)");

    /** The ways into and out of Java code, and HotSpot's intrinsics. A frame from JFR has no module to tell them by. */
    private static final Pattern HOTSPOT = Pattern.compile(
            "(?:thread_start|_pthread_start|(?:Thread)?JavaMain|thread_(?:native_)?entry|Thread::call_run|method_entry_barrier"
                    + "|vectorizedMismatch|\\w+_arraycopy)$|invoke(?:Static|Instance)Main|jni_|JVM_|Java_(?:java|jdk|sun)_"
                    + "|(?:JavaThread|JavaCalls|Reflection|(?:Interpreter|Shared|Opto)Runtime|Runtime1)::");

    private RuntimeFrames() {}

    /** False for a frame of which nothing is known, since that may be the program's. */
    public static boolean includes(Site site) {
        if (site.position().hidden()) return true;
        String function = requireNonNullElse(site.position().function().name(), "");
        String file = requireNonNullElse(site.position().file(), "");
        if (FILE.matcher(file).find()) return true;
        String name = SystemCode.withoutTypes(function);
        if (JDK_METHOD.matcher(name).lookingAt() && (file.isEmpty() || SampledRuntime.isJvmSource(site))) return true;
        return switch (site.kind()) {
            case INTERPRETED, BASELINE, OPTIMIZED, WASM, REGEXP, NATIVE_WRAPPER -> false;
            case NATIVE, UNKNOWN ->
                MODULE.matcher(requireNonNullElse(site.module(), "")).find()
                        || LINKED_IN.matcher(name).lookingAt()
                        || SystemCode.includes(site)
                        || SystemCode.hasStandardName(function)
                        || V8_NODES.contains(function)
                        || (site.module() == null
                                && file.isEmpty()
                                && HOTSPOT.matcher(function).lookingAt());
            case BUILTIN, KERNEL, STUB, ADAPTER, BUFFER, DEOPTIMIZATION, UNCOMMON_TRAP, EXCEPTION, SAFEPOINT -> true;
        };
    }
}
