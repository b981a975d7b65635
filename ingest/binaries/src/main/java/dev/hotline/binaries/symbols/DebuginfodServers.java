package dev.hotline.binaries.symbols;

import dev.hotline.files.TextFiles;
import dev.hotline.model.Warning;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What elfutils' variables say of the servers, and which of those have failed. One serves a whole run, on any thread. */
public final class DebuginfodServers {
    /** The URL has no closing slash. */
    record Server(String url, boolean needsSignature) {}

    private static final long DEFAULT_TIMEOUT_SECONDS = 20;
    private static final Pattern HEADER = Pattern.compile("([\\w!#$%&'*+.^`|~-]+):\\s*+(\\P{Cntrl}+)");

    final List<Server> all;
    /** How long a server may be silent. */
    final Duration timeout;

    final ImaSignatures signatures;

    private final String headersFile;
    private final Map<Server, Instant> pausedUntil = new ConcurrentHashMap<>();
    private @Nullable List<Map.Entry<String, String>> headers;

    DebuginfodServers(Map<String, String> environment) {
        all = serversIn(environment.getOrDefault("DEBUGINFOD_URLS", ""));
        String seconds = environment.getOrDefault("DEBUGINFOD_TIMEOUT", "").strip();
        timeout = Duration.ofSeconds(
                seconds.matches("[1-9]\\d{0,5}") ? Long.parseLong(seconds) : DEFAULT_TIMEOUT_SECONDS);
        signatures = new ImaSignatures(environment.getOrDefault("DEBUGINFOD_IMA_CERT_PATH", ""));
        headersFile = environment.getOrDefault("DEBUGINFOD_HEADERS_FILE", "");
    }

    /** A policy holds for the URLs after it. One that is misspelt is taken as the strict one. */
    private static List<Server> serversIn(String urls) {
        List<Server> servers = new ArrayList<>();
        boolean needsSignature = false;
        for (String word : urls.split("\\s+", -1)) {
            if (word.startsWith("ima:")) needsSignature = !word.equals("ima:ignore");
            else if (!word.isEmpty()) {
                String url = word.contains("://") || word.startsWith("file:") ? word : "http://" + word;
                servers.add(new Server(url.replaceFirst("/+$", ""), needsSignature));
            }
        }
        return List.copyOf(servers);
    }

    boolean isPaused(Server server) {
        return pausedUntil.getOrDefault(server, Instant.MIN).isAfter(Instant.now());
    }

    void pause(Server server, Instant until) {
        pausedUntil.put(server, until);
    }

    /** For every request. They hold secrets, so no warning quotes one. */
    synchronized List<Map.Entry<String, String>> headers(Consumer<Warning> warnings) {
        if (headers != null) return headers;
        headers = new ArrayList<>();
        try {
            List<String> lines = headersFile.isEmpty()
                    ? List.of()
                    : TextFiles.read(Path.of(headersFile)).lines().toList();
            for (int at = 0; at < lines.size(); at++) {
                Matcher header = HEADER.matcher(lines.get(at).strip());
                if (header.matches()) headers.add(Map.entry(header.group(1), header.group(2)));
                else if (!lines.get(at).isBlank())
                    warnings.accept(Warning.at(
                            Warning.Kind.SETUP,
                            headersFile,
                            "line " + (at + 1),
                            "expected NAME: VALUE, so it is not sent."));
            }
        } catch (IOException e) {
            warnings.accept(Warning.of(
                    Warning.Kind.SETUP,
                    "DEBUGINFOD_HEADERS_FILE cannot be read, so no headers are sent: " + e.getMessage()));
        }
        return headers;
    }
}
