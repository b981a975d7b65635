package dev.hotline.store.profile.export;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Counts;
import dev.hotline.model.Site;
import dev.hotline.model.SiteField;
import dev.hotline.store.profile.Count;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Row;
import dev.hotline.store.profile.Stack;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A result as flat records with named columns, which TSV, CSV and JSON all print. */
public final class Records {
    /** {@code stack} counts from 1 and {@code depth} from 0; with {@code inlined}, only the view of stacks has them. */
    public record Item(
            EventProfile event,
            Site site,
            @Nullable String deoptReason,
            Counts counts,
            long stack,
            int depth,
            boolean inlined) {

        Number samples(Count count) {
            return event.scale().samples(count.samples(counts));
        }

        Number weight(Count count) {
            return event.scale().weight(count.weight(counts));
        }
    }

    /** The value is text, a number, a boolean, or null for unknown. */
    public record Column(String name, Function<Item, @Nullable Object> value) {
        static Column of(SiteField field) {
            return new Column(field.label(), item -> field.of(item.site));
        }
    }

    private static final List<Column> OF_ROWS = List.of(
            new Column("event", item -> item.event.name()),
            Column.of(SiteField.FILE),
            Column.of(SiteField.LINE),
            Column.of(SiteField.COLUMN),
            Column.of(SiteField.FUNCTION),
            Column.of(SiteField.KIND),
            new Column("self", item -> item.samples(Count.SELF)),
            new Column("charged", item -> item.samples(Count.CHARGED)),
            new Column("total", item -> item.samples(Count.TOTAL)),
            Column.of(SiteField.TIER),
            Column.of(SiteField.FUNCTION_FILE),
            Column.of(SiteField.FUNCTION_LINE),
            Column.of(SiteField.FUNCTION_COLUMN),
            Column.of(SiteField.BYTECODE_INDEX),
            Column.of(SiteField.INFERRED),
            Column.of(SiteField.UNCERTAIN),
            Column.of(SiteField.MODULE),
            Column.of(SiteField.BUILD_ID),
            Column.of(SiteField.OFFSET),
            Column.of(SiteField.REASON),
            new Column("unit", item -> item.event.unit()),
            new Column("self_weight", item -> item.weight(Count.SELF)),
            new Column("charged_weight", item -> item.weight(Count.CHARGED)),
            new Column("total_weight", item -> item.weight(Count.TOTAL)),
            Column.of(SiteField.HIDDEN),
            new Column("deopt_reason", Item::deoptReason));

    private static final Column MEASURE =
            new Column("measure", item -> item.event.type().measure().label());

    private static final List<Column> OF_STACKS = List.of(
            new Column("stack", Item::stack), new Column("depth", Item::depth), new Column("inlined", Item::inlined));

    private static final Set<String> OF_SITES_ALONE = Stream.concat(
                    SiteField.ALL.stream().map(SiteField::label), Stream.of("deopt_reason"))
            .collect(Collectors.toSet());

    private Records() {}

    public static List<Column> columns(View view) {
        if (view.grouping().isOfGroups()) {
            List<Column> columns = new ArrayList<>(columns(View.LINE));
            columns.removeIf(column -> OF_SITES_ALONE.contains(column.name));
            columns.addAll(
                    1,
                    List.of(
                            new Column(
                                    "name",
                                    item -> requireNonNull(item.site.group()).name()),
                            new Column(
                                    "type",
                                    item -> requireNonNull(item.site.group())
                                            .type()
                                            .label())));
            return columns;
        }
        return Stream.of(OF_ROWS, view == View.STACK ? OF_STACKS : List.<Column>of(), List.of(MEASURE))
                .flatMap(List::stream)
                .toList();
    }

    public interface Writer {
        void write(Item item) throws IOException;
    }

    public static void forEach(List<EventProfile> events, View view, Writer writer) throws IOException {
        long stackNumber = 0;
        for (EventProfile event : events) {
            if (view == View.STACK) {
                for (Iterator<Stack> stacks = event.stacks().iterator(); stacks.hasNext(); ) {
                    writeFrames(event, stacks.next(), ++stackNumber, writer);
                }
            } else {
                for (Row row : view.rows(event))
                    writer.write(new Item(event, row.site(), row.deoptReason(), row.counts(), 0, 0, false));
            }
        }
    }

    /** Every frame has the stack's samples as its total, and one frame each has them as self and as charged. */
    private static void writeFrames(EventProfile event, Stack stack, long stackNumber, Writer writer)
            throws IOException {
        long samples = stack.samples();
        long weight = stack.weight();
        int chargedDepth = stack.chargedDepth();
        for (int depth = 0; depth < stack.frames().size(); depth++) {
            int self = depth == 0 ? 1 : 0;
            int charged = depth == chargedDepth ? 1 : 0;
            Counts counts =
                    new Counts(self * samples, charged * samples, samples, self * weight, charged * weight, weight);
            Stack.Frame frame = stack.frames().get(depth);
            writer.write(new Item(event, frame.site(), null, counts, stackNumber, depth, frame.inlined()));
        }
    }
}
