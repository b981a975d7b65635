package dev.hotline.app.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The secret of an HTTP port. It has no converter, whose error would show it. */
public final class TokenOption {
    private static final int MIN_CHARS = 16;

    @Option(
            names = "--http-token",
            paramLabel = "TOKEN",
            description = "What every request must send. Set it as HOTLINE_HTTP_TOKEN, which `ps` does not show.")
    @Nullable
    String text;

    public @Nullable String value() {
        return checked(text);
    }

    /** For any token that a flag gives. */
    public static @Nullable String checked(@Nullable String text) {
        if (text == null) return null;
        // A secret that comes from a file often ends in a line break.
        String token = text.strip();
        if (token.length() < MIN_CHARS || !token.matches("[!-~]+"))
            throw new UsageException("the token needs " + MIN_CHARS
                    + " or more characters of ASCII, and no space. `openssl rand -hex 16` makes one.");
        return token;
    }
}
