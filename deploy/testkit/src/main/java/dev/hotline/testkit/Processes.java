package dev.hotline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Starts the tests' programs, apart from the user's settings and caches. */
public final class Processes {
    /** Keeps the caches of Hotline, of perf and of the compilers out of the real one. */
    public static final Path USER_HOME = Checkout.HOME.resolve("target/test-home");

    private static final boolean IS_QUICK_TIER = Boolean.getBoolean("hotline.quickTier");

    private Processes() {}

    public static Process start(Path folder, List<?> command, Path out, Path err) throws IOException {
        List<String> words = command.stream().map(Object::toString).toList();
        // The quick tier's PATH has only the JDK, but a whole path would get round that.
        if (IS_QUICK_TIER)
            assertThat(words.getFirst())
                    .as("A test that starts any program but the JDK's must be marked @Live")
                    .startsWith(System.getProperty("java.home"));
        ProcessBuilder builder = new ProcessBuilder(words);
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.startsWith("HOTLINE_"));
        environment.put("DEBUGINFOD_URLS", "");
        environment.put("HOME", Files.createDirectories(USER_HOME).toString());
        environment.keySet().removeAll(List.of("XDG_CACHE_HOME", "PERF_BUILDID_DIR"));
        // This would otherwise be looked for in that home.
        environment.putIfAbsent("RUSTUP_HOME", System.getProperty("user.home") + "/.rustup");
        environment.putAll(Map.of("GOTOOLCHAIN", "local", "GOPROXY", "off", "GOFLAGS", "-buildvcs=false"));
        return builder.directory(folder.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
    }
}
