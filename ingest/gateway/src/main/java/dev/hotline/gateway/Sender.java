package dev.hotline.gateway;

import io.javalin.http.Context;
import io.javalin.http.Header;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.BufferUtil;

/** The client of a request whose body has been read to its end. */
final class Sender {
    /** From a client's time-out until it has closed its socket, on a busy machine. */
    private static final Duration HANG_UP_TIME = Duration.ofMillis(200);

    private final Context context;
    /** Under HTTP/2 the connection is shared with other requests, and a client that gives up says so. */
    private final boolean isMultiplexed;

    private volatile boolean wasReset;

    Sender(Context context) {
        this.context = context;
        ServletContextRequest request = ServletContextRequest.getServletContextRequest(context.req());
        isMultiplexed = request.getConnectionMetaData().getHttpVersion() == HttpVersion.HTTP_2;
        if (isMultiplexed) request.addFailureListener(_ -> wasReset = true);
    }

    private EndPoint connection() {
        return ServletContextRequest.getServletContextRequest(context.req())
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint();
    }

    /** After {@link #send}. It waits a moment for the client's next move. */
    boolean leftAnswerUnread() throws InterruptedException {
        if (isMultiplexed) return false;
        EndPoint plain = connection();
        while (plain instanceof EndPoint.Wrapper tls) plain = tls.unwrap();
        try {
            // A client that closes on a TLS answer may leave only the goodbye unread.
            boolean isClosing = connection().isOutputShutdown();
            return !(isClosing && context.req().isSecure())
                    && plain.getTransport() instanceof SocketChannel socket
                    && UnreadAnswer.resets(socket, HANG_UP_TIME, !isClosing);
        } catch (IOException _) {
            return false;
        }
    }

    /** Jetty does not look at the connection while a request is handled, and a write to a closed one seems to succeed. */
    boolean waits() {

        if (isMultiplexed) return !wasReset && connection().isOpen();
        ByteBuffer next = BufferUtil.allocate(1);
        try {
            int byteCount = connection().fill(next);
            // That byte was of a pipelined request, which its client sends again when the connection closes.
            if (byteCount > 0) context.header(Header.CONNECTION, "close");
            return byteCount >= 0;
        } catch (IOException _) {
            return false;
        }
    }

    /** Returns whether the client was still there to get it. */
    boolean send(byte[] body) {
        boolean waited = waits();
        try (OutputStream out = context.res().getOutputStream()) {
            out.write(body);
        } catch (IOException _) {
            return false;
        }
        return waited;
    }
}
