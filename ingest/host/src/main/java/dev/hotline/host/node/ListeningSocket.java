package dev.hotline.host.node;

import dev.hotline.host.linux.Proc;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A TCP socket that listens in a process's network namespace. */
record ListeningSocket(InetAddress address, int port, long inode) {
    private static final String LISTENS = "0A";

    static List<ListeningSocket> seenBy(Proc process) {
        List<ListeningSocket> found = new ArrayList<>();
        for (String table : List.of("net/tcp", "net/tcp6")) {
            // Those that listen come first, and a server's connections may be very many.
            try (Stream<String> rows = Files.lines(process.file(table))) {
                rows.skip(1)
                        .map(row -> row.strip().split("[ :]+", 0))
                        .takeWhile(fields -> fields[5].equals(LISTENS))
                        .forEach(fields -> found.add(new ListeningSocket(
                                addressOf(fields[1]), Integer.parseInt(fields[2], 16), Long.parseLong(fields[13]))));
            } catch (IOException | UncheckedIOException _) {
                // The process has gone, or the kernel has no IPv6.
            }
        }
        return found;
    }

    /** The kernel prints each four bytes as a number. */
    private static InetAddress addressOf(String hex) {
        ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
        for (int at = 0; at < hex.length(); at += 8) bytes.putInt(Integer.parseUnsignedInt(hex, at, at + 8, 16));
        try {
            return InetAddress.getByAddress(bytes.array());
        } catch (UnknownHostException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isOwnedBy(Proc process) {
        return process.openFiles().containsKey(Path.of("socket:[" + inode + "]"));
    }

    /** For a URL. */
    String authority() {
        String host = (address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address).getHostAddress();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
