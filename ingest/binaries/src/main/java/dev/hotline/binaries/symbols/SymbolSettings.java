package dev.hotline.binaries.symbols;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where symbols are looked for, and where they are kept.
 *
 * @param folders the user's, searched at any depth
 * @param perfCache perf's build-id cache
 * @param asksServers whether they are asked, or only what was fetched before is used
 */
public record SymbolSettings(
        List<Path> folders,
        Path systemFolder,
        Path perfCache,
        Path cache,
        DebuginfodServers servers,
        boolean asksServers) {
    /** Follows the variables that perf, debuginfod's clients and the XDG specification define. */
    public static SymbolSettings of(List<Path> folders, @Nullable Path cache, Map<String, String> environment) {
        Path home = pathIn(environment, "HOME", Path.of(System.getProperty("user.home")));
        return new SymbolSettings(
                folders,
                Path.of("/usr/lib/debug"),
                pathIn(environment, "PERF_BUILDID_DIR", home.resolve(".debug")),
                cache != null
                        ? cache
                        : pathIn(environment, "XDG_CACHE_HOME", home.resolve(".cache"))
                                .resolve("hotline"),
                new DebuginfodServers(environment),
                true);
    }

    public SymbolSettings withoutServers() {
        return new SymbolSettings(folders, systemFolder, perfCache, cache, servers, false);
    }

    private static Path pathIn(Map<String, String> environment, String variable, Path otherwise) {
        String value = environment.getOrDefault(variable, "");
        return value.isEmpty() ? otherwise : Path.of(value);
    }
}
