package dev.hotline.store.profile;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a profile's code ran on, as far as advice depends on it. */
public enum SampledRuntime {
    V8,
    JVM,
    PHP,
    RUST;

    private static final Set<String> V8_TIERS = Set.of("Ignition", "Sparkplug", "Maglev", "TurboFan", "Liftoff");
    private static final Set<String> JVM_TIERS = Set.of("C1", "C2", "JVMCI");
    private static final List<String> JVM_SUFFIXES = List.of(".java", ".kt", ".scala", ".groovy", ".clj");

    static Set<SampledRuntime> allIn(List<Row> lines) {
        Set<SampledRuntime> found = EnumSet.noneOf(SampledRuntime.class);
        for (Row line : lines) {
            SampledRuntime runtime = of(line.site());
            if (runtime != null) found.add(runtime);
        }
        return found;
    }

    /** The runtime's own code counts too. Null for any other. */
    static @Nullable SampledRuntime of(Site site) {
        String tier = requireNonNullElse(site.tier(), "");
        String function = requireNonNullElse(site.position().function().name(), "");
        String module = requireNonNullElse(site.module(), "");
        if (V8_TIERS.contains(tier)
                || function.startsWith("Builtins_")
                || function.startsWith("v8::")
                || module.endsWith("/node")
                || module.contains("/libnode.so")) return V8;
        if (JVM_TIERS.contains(tier) || isJvmSource(site) || module.endsWith("libjvm.so")) return JVM;
        if (tier.equals("TRACE")) return PHP;
        boolean isRust = requireNonNullElse(site.position().file(), "").endsWith(".rs")
                || function.startsWith("core::ptr::")
                || function.startsWith("alloc::raw_vec::")
                || function.startsWith("std::rt::lang_start");
        return isRust ? RUST : null;
    }

    static boolean isJvmSource(Site site) {
        String file = site.position().file();
        int dot = file == null ? -1 : file.lastIndexOf('.');
        return file != null && dot >= 0 && JVM_SUFFIXES.contains(file.substring(dot));
    }

    /** A jitdump names V8's handlers by their bytecode, and the binary's symbols as {@code Builtins_AddHandler}. */
    static boolean isBytecodeHandler(Site site) {
        String function = requireNonNullElse(site.position().function().name(), "");
        return site.kind() == Kind.BUILTIN
                ? "Ignition".equals(site.tier())
                : function.startsWith("Builtins_") && function.endsWith("Handler");
    }

    /** Whether it is native code that a user may have built, which keeps frame pointers only if told to. */
    static boolean mayLackFramePointers(Site site) {
        SampledRuntime runtime = of(site);
        return (runtime == RUST || (runtime == null && site.kind() == Kind.NATIVE))
                && !requireNonNullElse(site.position().file(), "").endsWith(".go");
    }
}
