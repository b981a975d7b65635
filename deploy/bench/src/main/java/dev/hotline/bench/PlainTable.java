package dev.hotline.bench;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.wire.CodeTable;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;

/** A table as a {@link TreeMap} from offsets to inline chains, innermost first. It is read when it is first hit. */
final class PlainTable {
    private final ByteString wire;
    private final Function<Position, Site> toSite;
    private final NavigableMap<Long, List<Site>> rows = new TreeMap<>();

    PlainTable(ByteString wire, Function<Position, Site> toSite) {
        this.wire = wire;
        this.toSite = toSite;
    }

    /** Empty in a native table's gap. */
    List<Site> chainAt(long offset) {
        if (rows.isEmpty()) {
            CodeTable table = Tables.parse(wire);
            Tables.rows(table).forEach((start, position) -> rows.put((long) start, chainOf(position)));
            if (rows.isEmpty())
                rows.put(0L, chainOf(Position.somewhereIn(Tables.function(table, table.getFunction()))));
        }
        return requireNonNullElse(rows.floorEntry(offset), rows.firstEntry()).getValue();
    }

    @SuppressWarnings("ReferenceEquality") // A gap is that very object.
    private List<Site> chainOf(Position innermost) {
        List<Site> chain = new ArrayList<>();
        for (Position at = innermost; at != null && at != Position.UNKNOWN; at = at.inlinedInto()) {
            chain.add(toSite.apply(new Position(
                    at.function(),
                    at.file(),
                    at.line(),
                    at.column(),
                    at.bytecodeIndex(),
                    at.hidden(),
                    at.inferred(),
                    null)));
        }
        return chain;
    }
}
