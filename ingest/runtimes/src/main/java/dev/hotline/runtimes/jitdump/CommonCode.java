package dev.hotline.runtimes.jitdump;

import dev.hotline.protocol.code.Code;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The thousands of builtins and functions of its own that every Node.js starts with, made once for all processes. */
final class CommonCode {
    record Named(CodeName name, Code withoutLines) {}

    private static final int MAX_NAMES = 20_000;
    private static final Map<String, Named> BY_FULL_NAME = new ConcurrentHashMap<>();

    private CommonCode() {}

    /** Null for any other name. */
    static @Nullable Named of(String fullName) {
        Named known = BY_FULL_NAME.get(fullName);
        if (known != null || BY_FULL_NAME.size() >= MAX_NAMES) return known;
        if (!fullName.startsWith("Builtin:")
                && !fullName.startsWith("BytecodeHandler:")
                && !fullName.contains(" node:")) return null;
        CodeName name = CodeName.parse(fullName);
        return BY_FULL_NAME.computeIfAbsent(fullName, _ -> new Named(name, name.withoutLines(SourceMaps.none())));
    }

    static CodeName parse(String fullName) {
        Named common = of(fullName);
        return common == null ? CodeName.parse(fullName) : common.name;
    }
}
