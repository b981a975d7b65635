package dev.hotline.store.history.clickhouse;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Warning;
import dev.hotline.store.history.db.Appending;
import dev.hotline.store.history.db.Database;
import dev.hotline.store.history.db.HistoryException;
import dev.hotline.store.history.db.Reading;
import dev.hotline.store.history.db.Referee;
import dev.hotline.store.history.db.Tending;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A history in a database of ClickHouse. Making one asks the servers nothing, so that it can wait for them. */
public final class ClickHouse implements Database {
    private static final Duration WRITING_PATIENCE = Duration.ofMinutes(1);
    private static final Duration UPKEEP_PATIENCE = Duration.ofMinutes(30);
    private static final SecureRandom RANDOM = new SecureRandom();

    private record Known(Layout layout, String id) {}

    final Servers servers;
    final InstantSource clock;
    private final Commits commits = new Commits();
    private final Consumer<Warning> warnings;
    private volatile @Nullable Known known;

    public ClickHouse(ClickHouseAddress address, InstantSource clock, Consumer<Warning> warnings) {
        servers = new Servers(address);
        this.clock = clock;
        this.warnings = warnings;
    }

    /** Positive, and of no other writer or round, as far as chance goes. */
    static long newId() {
        return RANDOM.nextLong(1, Long.MAX_VALUE);
    }

    Layout survey() {
        return Layout.survey(new Session(servers, Map.of(), WRITING_PATIENCE, /* isQuery= */ false), servers.address);
    }

    Session sessionIn(Layout layout) {
        return new Session(servers, layout.settings(), WRITING_PATIENCE, /* isQuery= */ false);
    }

    /** The history's id, which a database that is made anew does not share with its forerunner. */
    @Override
    public String prepare() {
        Layout layout = survey();
        Session session = sessionIn(layout);
        Facts facts = makeTables(session, layout);
        try {
            facts.checkShards();
        } catch (HistoryException e) {
            known = null;
            throw e;
        }
        if (facts.isHalfCopied()) throw HistoryException.passing(Facts.HALF_COPIED);
        facts.markShards(session, layout);
        // It is noted, since a shard that joins later has a seed of its own.
        List<String> noted = facts.valuesOf(Facts.ID);
        String id = noted.isEmpty()
                ? HexFormat.of().toHexDigits(ClickSchema.seed(session, layout))
                : Collections.min(noted);
        if (noted.isEmpty()) Facts.note(session, layout, Facts.ID, id);
        known = new Known(layout, id);
        return id;
    }

    /** Also where a server has joined the cluster. A shard with none fails the read of the facts, and a replica is passed over. */
    Facts makeTables(Session session, Layout layout) {
        Facts facts = new Facts(session, layout);
        if (facts.schemaVersion() < ClickSchema.VERSION) {
            ClickSchema.make(session, layout);
            // Other shards may have had a history all along, which could be of another version or cluster.
            if (new Facts(session, layout).schemaVersion() < ClickSchema.VERSION) {
                Facts.note(session, layout, Facts.CLUSTER, requireNonNullElse(layout.cluster(), ""));
                Facts.note(session, layout, Facts.SCHEMA, Integer.toString(ClickSchema.VERSION));
            }
            return new Facts(session, layout);
        }
        if (known == null
                && layout.hasReplicas()
                && layout.sumOverShards(session, Table.FACTS, "total_replicas") < layout.serverCount()) {
            try {
                ClickSchema.make(session, layout);
            } catch (HistoryException e) {
                warnings.accept(Warning.of(
                        Warning.Kind.OUTAGE,
                        "a replica lacks the history's tables, and the others go on without it: " + e.getMessage()));
            }
        }
        return facts;
    }

    private Known known() {
        Known ready = known;
        if (ready == null) throw HistoryException.passing("The history waits for " + servers.address + ".");
        return ready;
    }

    @Override
    public Appending append(Referee referee) {
        Layout layout = known().layout;
        Session session = sessionIn(layout);
        return new ClickAppending(
                session, referee, () -> commits.latestRound(session, layout).keptFrom(), clock);
    }

    @Override
    public Reading read(Duration patience) {
        Known ready = known();
        return new ClickReading(
                new Session(servers, ready.layout.settings(), patience, /* isQuery= */ true),
                ready.layout,
                commits,
                Integer.toUnsignedLong(ready.id.hashCode()));
    }

    @Override
    public Tending tend() {
        Layout layout = known().layout;
        return new ClickTending(
                new Session(servers, layout.settings(), UPKEEP_PATIENCE, /* isQuery= */ false), layout, commits, clock);
    }

    @Override
    public int keptFrom() {
        return commits.lastKeptFrom();
    }

    /** Of one replica of each shard. */
    @Override
    public OptionalLong usedBytes(Duration maxWait) {
        return OptionalLong.of(usedBytes(known().layout));
    }

    long usedBytes(Layout layout) {
        return sessionIn(layout)
                .number("SELECT sum(bytes_on_disk) FROM " + layout.systemTable("parts")
                        + " WHERE active AND database = " + Terms.text(servers.address.database()));
    }

    @Override
    public void close() {
        servers.close();
    }
}
