package dev.hotline.store.history.clickhouse;

import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where a history's tables are. The names go into SQL as they are, so they must match {@link #DATABASE_NAME} and {@link #CLUSTER_NAME}.
 *
 * @param urls HTTP ports of servers that all have them
 * @param cluster null for one server
 * @param trust null for the JDK's own authorities
 */
public record ClickHouseAddress(
        List<URI> urls,
        String database,
        @Nullable String cluster,
        String user,
        String password,
        @Nullable SSLContext trust) {
    public static final Pattern DATABASE_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]{0,99}");
    public static final Pattern CLUSTER_NAME = Pattern.compile("[A-Za-z0-9_.-]{1,100}");

    public ClickHouseAddress {
        if (urls.isEmpty()
                || !DATABASE_NAME.matcher(database).matches()
                || (cluster != null && !CLUSTER_NAME.matcher(cluster).matches()))
            throw new IllegalArgumentException("no address of a history");
    }

    /** Without the password. */
    @Override
    public String toString() {
        return "ClickHouse at " + urls.stream().map(URI::toString).collect(Collectors.joining(","));
    }
}
