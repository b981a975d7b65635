package dev.hotline.runtimes.jitdump;

import dev.hotline.protocol.code.Code;
import dev.hotline.runtimes.names.CodeName;
import dev.hotline.runtimes.sourcemap.SourceMaps;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The thousands of builtins and functions of its own that every Node.js starts with, made once for all processes. */
final class CommonCode {
    static final class Named {
        final CodeName name;

        /** Made when it is first asked for. Two threads may both make it, and their results are equal. */
        private @Nullable Code withoutLines;

        Named(CodeName name) {
            this.name = name;
        }

        Code withoutLines() {
            Code code = withoutLines;
            if (code == null) withoutLines = code = name.withoutLines(SourceMaps.none());
            return code;
        }
    }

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
        return BY_FULL_NAME.computeIfAbsent(fullName, name -> new Named(CodeName.parse(name)));
    }

    static CodeName parse(String fullName) {
        Named common = of(fullName);
        return common == null ? CodeName.parse(fullName) : common.name;
    }
}
