package dev.hotline.binaries.symbols;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.symbols.DebuginfodServers.Server;
import dev.hotline.model.Warning;
import dev.hotline.protocol.table.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Fetches files by build id from the servers that the user has named, and from no other. */
final class Debuginfod {
    static final String DEBUG_FILE = "debuginfo";
    static final String BINARY = "executable";

    private static final String SIGNED = ".signed.";
    private static final long BUDGET_BYTES = 8L << 30;
    private static final Duration MISS_LIFETIME = Duration.ofHours(1);
    /** A server that drips is as bad as one that is silent. */
    private static final long MIN_BYTES_PER_TIMEOUT = 100 << 10;

    /** A server that answers with an error may be restarting, and an agent runs for months. */
    private static final Duration FAILURE_PAUSE = Duration.ofMinutes(10);

    private final DebuginfodServers servers;
    private final boolean asksServers;
    private final Duration timeout;
    private final CacheFolder folder;
    private final Consumer<Warning> warnings;
    private final Consumer<String> activity;

    Debuginfod(SymbolSettings settings, Consumer<Warning> warnings, Consumer<String> activity) {
        servers = settings.servers();
        asksServers = settings.asksServers();
        timeout = servers.timeout;
        folder = new CacheFolder(settings.cache().resolve("debuginfod"), BUDGET_BYTES);
        this.warnings = warnings;
        this.activity = activity;
    }

    /** What was fetched before serves even with no server named. */
    @Nullable
    Path fetch(String buildId, String kind) {
        Path file = folder.find(buildId + SIGNED + kind);
        if (file == null && !isAnyEnforcing()) file = folder.find(buildId + "." + kind);
        for (Server server : servers.all) {
            if (file == null) file = folder.find(cachedName(server, buildId, kind));
        }
        for (Server server : servers.all) {
            if (file != null || !asksServers || servers.isPaused(server)) continue;
            try {
                file = server.url().startsWith("file:")
                        ? findInFolder(server, buildId, kind)
                        : download(server, buildId, kind);
            } catch (SocketTimeoutException e) {
                servers.pause(server, Instant.MAX);
                warnOfPause(
                        server,
                        "in this run: it did not answer within " + timeout.toSeconds()
                                + " s, which DEBUGINFOD_TIMEOUT sets");
            } catch (IOException | IllegalArgumentException e) {
                servers.pause(server, Instant.now().plus(FAILURE_PAUSE));
                warnOfPause(
                        server,
                        "for " + FAILURE_PAUSE.toMinutes() + " minutes: "
                                + (e instanceof ProtocolException ? e.getMessage() : e));
            }
        }
        return file;
    }

    private boolean isAnyEnforcing() {
        return servers.all.stream().anyMatch(Server::needsSignature);
    }

    /** Where some server must sign, an unsigned file counts only if it is known to be from one that need not. */
    private String cachedName(Server server, String buildId, String kind) {
        if (server.needsSignature()) return buildId + SIGNED + kind;
        return (isAnyEnforcing() ? hashOf(urlOf(server, buildId, kind)) : buildId) + "." + kind;
    }

    private static String urlOf(Server server, String buildId, String kind) {
        return server.url() + "/buildid/" + buildId + "/" + kind;
    }

    private static String hashOf(String text) {
        return TableName.of(ByteString.copyFromUtf8(text)).toHex();
    }

    private void warnOfPause(Server server, String lengthAndCause) {
        warnings.accept(Warning.of(
                Warning.Kind.UNNAMED,
                withoutPassword("debuginfod at " + server.url() + " is not asked again " + lengthAndCause + ".")));
    }

    private static String withoutPassword(String text) {
        return text.replaceAll("//\\S*@", "//");
    }

    /** A folder that is laid out as a server's URLs are. Its files are used where they lie. */
    private @Nullable Path findInFolder(Server server, String buildId, String kind) throws IOException {
        Path root = Path.of(URI.create(server.url().replaceFirst("^file://localhost/", "file:///")));
        if (!Files.isDirectory(root)) throw new ProtocolException("there is no such folder");
        Path file = root.resolve("buildid", buildId, kind);
        return Files.isRegularFile(file) && isSound(file, file.toString(), server, buildId, null) ? file : null;
    }

    private @Nullable Path download(Server server, String buildId, String kind) throws IOException {
        String url = urlOf(server, buildId, kind);
        List<Map.Entry<String, String>> headers = servers.headers(warnings);
        // A private server may say that it lacks a file until it gets the right header.
        String missName = hashOf(url + headers) + ".miss";
        Path miss = folder.find(missName);
        if (miss != null
                && Files.getLastModifiedTime(miss)
                        .toInstant()
                        .plus(MISS_LIFETIME)
                        .isAfter(Instant.now())) return null;
        HttpURLConnection request = requestFor(URI.create(url), headers);
        try {
            int status = request.getResponseCode();
            if (status == HttpURLConnection.HTTP_OK) {
                activity.accept("Downloading " + withoutPassword(url) + " ...");
                String signature = request.getHeaderField(ImaSignatures.HEADER);
                Path file = folder.writeIf(
                        cachedName(server, buildId, kind),
                        out -> copy(request, out),
                        part -> isSound(part, withoutPassword(url), server, buildId, signature));
                // The cure for a signature may be a certificate, which should work at once.
                if (file != null || server.needsSignature()) return file;
            } else if (status != HttpURLConnection.HTTP_NOT_FOUND) {
                throw new ProtocolException("it answered with HTTP status " + status);
            }
            folder.write(missName, _ -> {});
            return null;
        } finally {
            request.disconnect();
        }
    }

    private HttpURLConnection requestFor(URI url, List<Map.Entry<String, String>> headers) throws IOException {
        if (!(url.toURL().openConnection() instanceof HttpURLConnection request)) {
            throw new ProtocolException("only http, https and file URLs are read");
        }
        headers.forEach(header -> request.addRequestProperty(header.getKey(), header.getValue()));
        String credentials = url.getUserInfo();
        if (credentials != null)
            request.setRequestProperty(
                    "Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
        request.setConnectTimeout((int) timeout.toMillis());
        request.setReadTimeout((int) timeout.toMillis());
        return request;
    }

    private boolean isSound(Path file, String origin, Server server, String buildId, @Nullable String signature)
            throws IOException {
        String fault = server.needsSignature() ? servers.signatures.faultOf(file, signature) : null;
        if (fault != null)
            warnings.accept(
                    Warning.about(Warning.Kind.UNNAMED, origin, fault + ", so under ima:enforcing it is not used."));
        else if (buildId.equals(ElfFile.idOf(file))) return true;
        else
            warnings.accept(Warning.about(
                    Warning.Kind.UNNAMED, origin, "it is no ELF file of that build id, so it is not used."));
        return false;
    }

    private void copy(HttpURLConnection request, OutputStream out) throws IOException {
        long startNanos = System.nanoTime();
        long copiedBytes = 0;
        byte[] buffer = new byte[1 << 16];
        try (InputStream in = request.getInputStream()) {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                out.write(buffer, 0, count);
                copiedBytes += count;
                if (Math.max(copiedBytes, request.getContentLengthLong()) > BUDGET_BYTES) {
                    throw new ProtocolException("it sends a file over the limit of 8 GiB");
                }
                if ((System.nanoTime() - startNanos) / timeout.toNanos() * MIN_BYTES_PER_TIMEOUT > copiedBytes) {
                    throw new SocketTimeoutException();
                }
            }
        }
        if (copiedBytes < request.getContentLengthLong()) throw new ProtocolException("it broke off a file");
    }
}
