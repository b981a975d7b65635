package dev.hotline.host.linux;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts a helper that must outlive this JVM. In a session of its own, it is spared what is sent to the JVM's group. */
public final class OwnSession {
    private OwnSession() {}

    /** It has no variable but a PATH, and its output is discarded. */
    public static ProcessBuilder of(List<String> command) throws IOException {
        // Other users may write to its working folder, so no program is looked for there.
        Map<String, String> variables = Map.of(
                "PATH",
                Stream.concat(
                                Stream.of(
                                        System.getenv().getOrDefault("PATH", "").split(":", -1)),
                                Stream.of("/usr/bin", "/bin"))
                        .filter(folder -> folder.startsWith("/"))
                        .collect(Collectors.joining(":")));
        Path setsid = Programs.find("setsid", variables)
                .orElseThrow(() -> new IOException("setsid is not on the PATH. Install util-linux."));
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(setsid.toString()), command.stream())
                        .toList())
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD);
        // With TMOUT, which hardened hosts export, bash would stop waiting and delete a folder that is in use.
        builder.environment().clear();
        builder.environment().putAll(variables);
        return builder;
    }
}
