package dev.hotline.web.listen;

import javax.net.ssl.SSLContext;
import org.eclipse.jetty.alpn.server.ALPNServerConnectionFactory;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.MetaData;
import org.eclipse.jetty.http2.HTTP2Cipher;
import org.eclipse.jetty.http2.server.HTTP2CServerConnectionFactory;
import org.eclipse.jetty.http2.server.HTTP2ServerConnectionFactory;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/** One port for HTTP/1.1 and, for gRPC's sake, HTTP/2. A client that speaks both gets the first, whose connection shows whether an answer was read. */
final class Connectors {
    private static final int MAX_STREAMS = 64;
    private static final int STREAM_WINDOW_BYTES = 256 << 10;

    private Connectors() {}

    static ServerConnector of(Server jetty, HttpConfiguration http, @Nullable SSLContext certificate) {
        HttpConnectionFactory first = new HttpConnectionFactory(http);
        if (certificate == null) return new ServerConnector(jetty, first, limited(new ByPriorKnowledge(http)));
        SslContextFactory.Server tls = new SslContextFactory.Server();
        tls.setSslContext(certificate);
        tls.setCipherComparator(HTTP2Cipher.COMPARATOR);
        // The guard checks names, and a probe comes by address.
        http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
        ALPNServerConnectionFactory choice = new ALPNServerConnectionFactory("http/1.1", "h2");
        choice.setDefaultProtocol(first.getProtocol());
        return new ServerConnector(jetty, tls, choice, first, limited(new HTTP2ServerConnectionFactory(http)));
    }

    private static ConnectionFactory limited(HTTP2ServerConnectionFactory second) {
        second.setMaxConcurrentStreams(MAX_STREAMS);
        second.setInitialStreamRecvWindow(STREAM_WINDOW_BYTES);
        // Room for every stream's, so that requests which wait for their turn hold up none that has it.
        second.setInitialSessionRecvWindow(MAX_STREAMS * STREAM_WINDOW_BYTES);
        return second;
    }

    /** Takes a connection that starts in HTTP/2, and no request to upgrade to it. */
    private static final class ByPriorKnowledge extends HTTP2CServerConnectionFactory {
        ByPriorKnowledge(HttpConfiguration http) {
            super(http);
        }

        @Override
        public @Nullable Connection upgradeConnection(
                Connector connector, EndPoint endPoint, MetaData.Request request, HttpFields.Mutable answer) {
            return HttpMethod.PRI.is(request.getMethod())
                    ? super.upgradeConnection(connector, endPoint, request, answer)
                    : null;
        }
    }
}
