package dev.hotline.web.listen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.files.LocalUsers;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.server.ConnectionMetaData;
import org.jspecify.annotations.Nullable;

/** Refuses the requests that an {@link Access} does not allow, before any route sees them. */
final class Guard implements Handler {
    private static final Pattern ADDRESS = Pattern.compile("[\\d.]+|\\[[\\p{XDigit}:.]+]");

    private static final Pattern SCHEME = Pattern.compile("(?i)(Bearer|Basic) ");
    private static final Pattern TOKEN_IN_QUERY = Pattern.compile("(?i)token=");
    private static final String IS_OWNERS = LocalUsers.class.getName();

    private final Access access;
    private final Refusals refusals;
    private final @Nullable LocalUsers owners;
    private final Set<String> hostNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    Guard(Access access, Refusals refusals) throws IOException {
        this.refusals = refusals;
        this.access = access;
        owners = access.isForOwner() && LocalUsers.canBeTold() ? new LocalUsers() : null;
        hostNames.addAll(access.hostNames());
        hostNames.addAll(List.of("localhost", access.host()));
    }

    @Override
    public void handle(Context context) throws IOException {
        // Another site can point a name of its own at this address, and so read the answers in a visitor's browser.
        // A browser's post has an Origin, so a sender of profiles may use any name, such as that of the server it had
        // before.
        String host = context.req().getServerName();
        boolean isPost = context.method().equals(HandlerType.POST);
        if (!isPost && !hostNames.contains(host) && !ADDRESS.matcher(host).matches()) {
            refuse(
                    context,
                    HttpStatus.FORBIDDEN,
                    "This server does not answer to the name in the Host header. Give it that name with --http-name.");
        } else if (context.header(Header.ORIGIN) != null && isPost) {
            refuse(context, HttpStatus.FORBIDDEN, "A web page may not post here.");
        } else if (!Health.ROUTES.contains(context.path()) && !hasToken(context, isPost)) {
            // A browser then asks for it.
            context.header(Header.WWW_AUTHENTICATE, "Basic realm=\"Hotline\", charset=\"UTF-8\"");
            refuse(
                    context,
                    HttpStatus.UNAUTHORIZED,
                    whyUnauthorized(context)
                            + " Send it as `Authorization: Bearer TOKEN`, or as the password, with any user name.");
        } else if (showsProfiles(context) && !isFromOwner(context)) {
            refuse(
                    context,
                    HttpStatus.FORBIDDEN,
                    "With no token, this server shows profiles only to the user who started it. Start it with"
                            + " HOTLINE_HTTP_TOKEN set, or with --http-no-token behind a proxy that checks users.");
        }
    }

    private String whyUnauthorized(Context context) {
        if (sends(context, access.postToken())) return "This token may only post profiles.";
        String header = context.header(Header.AUTHORIZATION);
        if (header != null)
            return SCHEME.matcher(header).lookingAt()
                    ? "The token is wrong."
                    : "The Authorization header has no token in a form that is read.";
        return TOKEN_IN_QUERY
                        .matcher(requireNonNullElse(context.queryString(), ""))
                        .find()
                ? "A token in the address is not read, since logs and browsers keep addresses."
                : "This server needs its token.";
    }

    private static boolean showsProfiles(Context context) {
        return !context.method().equals(HandlerType.POST)
                && !Health.ROUTES.contains(context.path())
                && !context.path().equals(Health.METRICS);
    }

    private boolean isFromOwner(Context context) throws IOException {
        if (owners == null) return true;
        ConnectionMetaData connection =
                ServletContextRequest.getServletContextRequest(context.req()).getConnectionMetaData();
        if (connection.getAttribute(IS_OWNERS) instanceof Boolean known) return known;
        Optional<Boolean> isOwners =
                owners.own((InetSocketAddress) connection.getRemoteSocketAddress(), (InetSocketAddress)
                        connection.getLocalSocketAddress());
        isOwners.ifPresent(verdict -> connection.setAttribute(IS_OWNERS, verdict));
        return isOwners.orElse(false);
    }

    private boolean hasToken(Context context, boolean isPost) {
        String postToken = isPost ? access.postToken() : null;
        return (access.token() == null && postToken == null)
                || sends(context, access.token())
                || sends(context, postToken);
    }

    private static boolean sends(Context context, @Nullable String token) {
        if (token == null) return false;
        String[] parts =
                requireNonNullElse(context.header(Header.AUTHORIZATION), "").split(" +", 2);
        if (parts.length < 2) return false;
        String given = parts[0].equalsIgnoreCase("Bearer")
                ? parts[1]
                : parts[0].equalsIgnoreCase("Basic") ? passwordIn(parts[1]) : "";
        return MessageDigest.isEqual(given.getBytes(UTF_8), token.getBytes(UTF_8));
    }

    private static String passwordIn(String credentials) {
        try {
            String both = new String(Base64.getDecoder().decode(credentials), UTF_8);
            return both.substring(both.indexOf(':') + 1);
        } catch (IllegalArgumentException _) {
            return "";
        }
    }

    private void refuse(Context context, HttpStatus status, String cause) {
        if (!refusals.write(context, status, cause)) Listener.fail(context, status, cause, null);
        context.skipRemainingHandlers();
    }
}
