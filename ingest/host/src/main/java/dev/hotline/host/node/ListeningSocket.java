package dev.hotline.host.node;

import dev.hotline.host.linux.Proc;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A TCP socket that listens in a process's network namespace. */
record ListeningSocket(InetAddress address, int port, long inode) {
    private static final String LISTENS = "0A";

    static List<ListeningSocket> seenBy(Proc process) {
        return Stream.of("net/tcp", "net/tcp6")
                .flatMap(table -> process.read(table).lines().skip(1))
                .map(line -> line.strip().split("[ :]+", 0))
                .filter(fields -> fields[5].equals(LISTENS))
                .map(fields -> new ListeningSocket(
                        addressOf(fields[1]), Integer.parseInt(fields[2], 16), Long.parseLong(fields[13])))
                .toList();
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

    static List<ListeningSocket> ownedBy(Proc process) {
        List<ListeningSocket> all = seenBy(process);
        Set<Path> open = process.openFiles().keySet();
        return all.stream()
                .filter(socket -> open.contains(Path.of("socket:[" + socket.inode + "]")))
                .toList();
    }

    /** For a URL. */
    String authority() {
        String host = (address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address).getHostAddress();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
