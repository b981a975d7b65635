package dev.hotline.store.history.clickhouse;

import dev.hotline.store.history.db.QueryLimitException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The statements of one query, commit or round of upkeep, on one thread. */
final class Session {
    private static final int QUERY_ROOM_BYTES = 1 << 18;

    private final Servers servers;
    private final Map<String, Object> settings;
    private final Duration patience;
    private final boolean isQuery;
    private final long startNanos = System.nanoTime();

    /** It keeps to the first that answers, since another would ask replicas that were not checked. */
    private @Nullable Integer server;

    /** A user's query has that patience for all its statements together, and other work for each. */
    Session(Servers servers, Map<String, Object> settings, Duration patience, boolean isQuery) {
        this.servers = servers;
        this.settings = settings;
        this.patience = patience;
        this.isQuery = isQuery;
    }

    String databaseName() {
        return servers.address.database();
    }

    /** As SQL. */
    String database() {
        return "`" + databaseName() + "`";
    }

    String nameOf(Table table) {
        return database() + "." + table.sqlName();
    }

    private Duration timeLeft() {
        Duration left = isQuery ? patience.minusNanos(System.nanoTime() - startNanos) : patience;
        if (!left.isPositive()) throw QueryLimitException.ofTime(patience);
        return left;
    }

    private Map<String, Object> parametersFor(String statement) {
        Map<String, Object> parameters = new HashMap<>(settings);
        // An error that came after the first rows would otherwise be sent as if it were more of them.
        parameters.put("wait_end_of_query", 1);
        // Shards get it with more spaces, and with its constants worked out.
        parameters.put("max_query_size", QUERY_ROOM_BYTES + 4L * statement.length());
        // A little later than this side gives up, so that it seldom has to say why.
        parameters.put("max_execution_time", timeLeft().toSeconds() + 2);
        return parameters;
    }

    void forEach(String query, RowReader.Action action) {
        try {
            read(query, action);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void read(String query, RowReader.Action action) throws IOException {
        HttpRequest.BodyPublisher text = HttpRequest.BodyPublishers.ofString(query + " FORMAT RowBinary");
        try (InputStream body = send(parametersFor(query), text, /* isChange= */ false)) {
            // Nothing else ends the wait for a server that freezes in the middle of its answer.
            CompletableFuture<Void> done =
                    new CompletableFuture<Void>().orTimeout(timeLeft().toMillis(), TimeUnit.MILLISECONDS);
            var _ = done.exceptionally(_ -> breakOff(body));
            try {
                for (RowReader row = new RowReader(body); row.hasRow(); ) action.accept(row);
            } finally {
                done.complete(null);
            }
        }
    }

    private static @Nullable Void breakOff(InputStream body) {
        try {
            body.close();
            return null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    <T> List<T> list(String query, RowReader.Mapper<T> mapper) {
        List<T> all = new ArrayList<>();
        forEach(query, row -> all.add(mapper.apply(row)));
        return all;
    }

    /** Of one column of 64 bits. Some servers give no row for a sum over none, which is 0 here. */
    long number(String query) {
        return list(query, RowReader::int64).stream().findFirst().orElse(0L);
    }

    void run(String statement) {
        change(() ->
                send(parametersFor(statement), HttpRequest.BodyPublishers.ofString(statement), /* isChange= */ true));
    }

    void runOnEach(String statement) {
        IntStream.range(0, servers.count())
                .forEach(each -> change(() -> servers.send(
                                each,
                                parametersFor(statement),
                                HttpRequest.BodyPublishers.ofString(statement),
                                timeLeft(),
                                /* isChange= */ true)
                        .body()));
    }

    void insert(Table table, RowWriter rows) {
        String statement = "INSERT INTO " + nameOf(table) + " (" + table.givenColumns() + ") FORMAT RowBinary";
        Map<String, Object> parameters = parametersFor(statement);
        parameters.put("query", statement);
        change(() -> send(parameters, rows.takeAll(), /* isChange= */ true));
    }

    private InputStream send(Map<String, Object> parameters, HttpRequest.BodyPublisher body, boolean isChange)
            throws IOException {
        Servers.Answer answer = servers.send(server, parameters, body, timeLeft(), isChange);
        server = answer.server();
        return answer.body();
    }

    /** For when its server answers, and is of no use. */
    void leaveServer() {
        if (server != null) servers.leave(server);
    }

    private interface Request {
        InputStream send() throws IOException;
    }

    private void change(Request request) {
        try (InputStream answer = request.send()) {
            answer.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw failure(e);
        }
    }

    RuntimeException failure(IOException cause) {
        if (isQuery && cause instanceof Servers.Failure failure && failure.code == Servers.MEMORY_LIMIT)
            return QueryLimitException.ofMemory();
        if (isQuery && System.nanoTime() - startNanos >= patience.toNanos())
            return new QueryLimitException("The query took more than " + patience.toSeconds()
                    + " seconds, or a server of ClickHouse is frozen.");
        return servers.describe(cause);
    }
}
