package dev.hotline.web.listen;

import java.util.Set;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where a server listens, and whom it answers.
 *
 * @param port 0 takes a free one
 * @param token lets a client do anything
 * @param postToken lets it only post profiles
 * @param isForOwner whether, on Linux, the host's other users may only post profiles and watch its health
 * @param hostNames that requests may use, beside addresses, {@code localhost} and {@code host}
 */
public record Access(
        String host,
        int port,
        @Nullable String token,
        @Nullable String postToken,
        boolean isForOwner,
        Set<String> hostNames,
        @Nullable SSLContext tls) {
    public static Access onLoopback(int port) {
        return new Access("127.0.0.1", port, null, null, true, Set.of(), null);
    }

    /** Without the tokens. */
    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
