package dev.hotline.runtimes.names;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A runtime that generates code, known by a file that it maps, so that advice can fit the program that was sampled. */
public enum JitRuntime {
    NODE("node(js)?|libnode\\.so.*", "with `node --perf-prof` or by `hotline record`", "`node --use-largepages=off`"),
    JVM(
            "libjvm\\.so",
            "by `hotline record --sampler async-profiler`, or with the HotSpot agent, which Hotline builds only where there is a C compiler",
            null),
    PYTHON("(lib)?python3[\\w.]*", "by `hotline record`, or with `python -X perf`", null),
    ERLANG("beam(\\.\\w+)*\\.smp", "with `erl +JPperf true`", null),
    PHP(
            "(lib)?php(-fpm|-cgi)?[\\d.]*(\\.so)?|opcache\\.so",
            "with `php -d opcache.jit_debug=0x20`",
            "`php -d opcache.huge_code_pages=0`"),
    DOTNET("libcoreclr\\.so", "with DOTNET_PerfMapEnabled=1", null);

    private final Pattern fileName;
    private final String howToRecord;
    private final @Nullable String hugePagesOff;

    JitRuntime(String fileName, String howToRecord, @Nullable String hugePagesOff) {
        this.fileName = Pattern.compile("(" + fileName + ")( \\(deleted\\))?");
        this.howToRecord = howToRecord;
        this.hugePagesOff = hugePagesOff;
    }

    /** Null for a file that is no runtime's own. */
    public static @Nullable JitRuntime ofFile(@Nullable String mappedPath) {
        if (mappedPath == null) return null;
        String name = mappedPath.substring(mappedPath.lastIndexOf('/') + 1);
        for (JitRuntime runtime : values()) {
            if (runtime.fileName.matcher(name).matches()) return runtime;
        }
        return null;
    }

    /** What makes it name its code, in words that follow "record again". */
    public String howToRecord() {
        return howToRecord;
    }

    /** The command that keeps its own code out of huge pages. */
    public @Nullable String hugePagesOff() {
        return hugePagesOff;
    }
}
