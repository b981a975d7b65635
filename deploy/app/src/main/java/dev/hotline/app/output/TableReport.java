package dev.hotline.app.output;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.Group;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.event.Measure;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Profile;
import dev.hotline.store.profile.Row;
import dev.hotline.store.profile.Stack;
import dev.hotline.store.profile.Summary;
import dev.hotline.store.profile.export.View;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The hottest rows, for a person to read. */
public final class TableReport {
    private static final int MAX_FUNCTION_CHARS = 48;
    private static final int MAX_PLACE_CHARS = 200;
    /** What the shares, the tier and the gaps take of a terminal's width. */
    private static final int FIXED_COLUMNS = 40;

    private static final String SOURCE_INDENT = "      | ";
    private static final String NOTE_INDENT = "      > ";
    private static final int MIN_SOURCE_CHARS = 24;
    private static final int MAX_SOURCE_CHARS = 72;

    private final Console console;
    private final SourceText sources;
    private final long limit;
    private final int placeChars;
    private final int functionChars;
    private boolean shortenedPaths;

    public TableReport(Console console, SourceText sources, long limit) {
        this.console = console;
        this.sources = sources;
        this.limit = limit;
        int freeColumns = console.columns() == 0 ? Integer.MAX_VALUE : console.columns() - FIXED_COLUMNS;
        placeChars = Math.clamp(freeColumns / 2, 24, MAX_PLACE_CHARS);
        functionChars = Math.clamp(freeColumns / 3, 16, MAX_FUNCTION_CHARS);
    }

    public void print(Profile profile, View view, boolean soughtSymbols) throws IOException {
        String separator = "";
        VmNotes notes = new VmNotes(
                view == View.LINE || view == View.BYTECODE
                        ? profile.vmProfiles().methods()
                        : List.of());
        List<EventProfile> events = profile.events();
        for (EventProfile event : events) {
            if (events.stream().anyMatch(other -> other.heading().leftOut().contains(event.name()))
                    && event.heading().leftOut().isEmpty()
                    && event.type().measure() == Measure.CPU_TIME) continue;
            Summary summary = event.summary();
            println(separator + Text.printable(titleOf(event)) + ": "
                    + amount(event, summary.all(), countsSuffice(event)) + " of "
                    + Text.keepStart(Text.printable(String.join(", ", profile.services())), 200));
            String split = event.hasSplit() ? SummaryText.split(event.activities()) : "";
            println(split.isEmpty() ? "" : Text.wrap(split, console.columns()) + "\n");
            shortenedPaths = false;
            if (view == View.STACK) printStacks(event, summary);
            else printRows(view, event, summary, notes);
            if (shortenedPaths)
                println("Paths are relative to " + Text.printable(requireNonNull(sources.recordedFolder())));
            for (String line : new SummaryText(event, summary).lines(view, soughtSymbols))
                println(Text.wrap(line, console.columns()));
            separator = "\n";
        }
        if (!notes.isEmpty()) println(Text.wrap(VmNotes.CAVEAT, console.columns()));
    }

    static String titleOf(EventProfile event) {
        return String.join(
                        " + ",
                        event.heading().events().isEmpty()
                                ? List.of(event.name())
                                : event.heading().events())
                + (event.type().measure() == Measure.SINCE_START ? " since start" : "");
    }

    /** Counts stand alone only where they are real and give the shares, as they do with one period. */
    private static String amount(EventProfile event, Amount amount, boolean countsSuffice) {
        String samples = Text.samples(event.scale().samples(amount.samples()));
        if (countsSuffice) return samples;
        String weight = Text.amount(event.scale().weight(amount.weight()), event.unit());
        boolean countsTell = event.type().counted()
                && !event.type().measure().isOfSnapshots()
                && !event.name().equals(EventType.DEOPT_EVENT);
        return countsTell ? weight + " in " + samples : weight;
    }

    private static boolean countsSuffice(EventProfile event) {
        return event.type().isOfProcessor() && event.type().counted() && event.hasOnePeriod();
    }

    private void printRows(View view, EventProfile event, Summary summary, VmNotes notes) throws IOException {
        // A caller has no reason of its own.
        List<Row> rows = view.rows(event).stream()
                .filter(row -> row.deoptReason() == null || row.counts().charged() > 0)
                .toList();
        List<Row> shown = rows.stream().limit(limit).toList();
        boolean hasReasons = shown.stream().anyMatch(row -> row.deoptReason() != null);
        List<String> heads = new ArrayList<>(List.of("charged", "self", "total"));
        if (!event.type().isOfProcessor()) heads.addFirst("amount");
        Grid grid = new Grid(heads.size());
        heads.addAll(
                switch (view) {
                    case FILE, MODULE, SERVICE -> List.of(view.name().toLowerCase(Locale.ROOT));
                    case PACKAGE -> List.of("package", "type");
                    default -> List.of("position", "function", hasReasons ? "reason" : "tier");
                });
        grid.add(heads);
        for (Row row : shown) {
            Counts counts = row.counts();
            List<String> cells = new ArrayList<>(List.of(
                    Text.share(summary.shareOf(counts.chargedWeight())),
                    Text.share(summary.shareOf(counts.selfWeight())),
                    Text.share(summary.shareOf(counts.totalWeight()))));
            if (!event.type().isOfProcessor())
                cells.addFirst(Text.amount(event.scale().weight(counts.chargedWeight()), event.unit()));
            Group group = row.site().group();
            if (group == null)
                cells.addAll(view == View.FILE ? List.of(file(row.site())) : describe(row.site(), false));
            else cells.add(Text.keepEnd(Text.printable(group.name()), placeChars));
            if (group != null && view == View.PACKAGE) cells.add(group.type().label());
            if (hasReasons) cells.set(cells.size() - 1, Text.printable(requireNonNullElse(row.deoptReason(), "")));
            grid.add(cells);
        }
        boolean hasSource = fitsBeside(grid.width())
                && shown.stream().anyMatch(row -> !source(row.site(), 0).isEmpty());
        println((grid.line(0) + (hasSource ? "source" : "")).stripTrailing());
        for (int row = 0; row < shown.size(); row++) {
            printWithSource(grid.line(row + 1), grid.width(), shown.get(row).site());
            for (String note : notes.under(shown.get(row).site().position())) println(NOTE_INDENT + note);
        }
        println("");
        if (shown.size() < rows.size()) {
            println("These are the first " + Text.count(shown.size()) + " of " + Text.count(rows.size())
                    + " rows; --limit 0 shows them all.");
        }
    }

    private void printStacks(EventProfile event, Summary summary) throws IOException {
        boolean countsSuffice = countsSuffice(event);
        for (Iterator<Stack> stacks = event.stacks().limit(limit).iterator(); stacks.hasNext(); ) {
            Stack stack = stacks.next();
            println(Text.share(summary.shareOf(stack.weight())) + ", "
                    + amount(event, new Amount(stack.samples(), stack.weight()), countsSuffice)
                    + ", innermost frame first");
            Grid grid = new Grid(0);
            List<Stack.Frame> shown = withoutRuntime(stack.frames());
            shown.forEach(frame -> grid.add(describe(frame.site(), frame.inlined())));
            for (int depth = 0; depth < shown.size(); depth++)
                printWithSource(
                        "  " + grid.line(depth),
                        grid.width() + 2,
                        shown.get(depth).site());
            if (shown.size() < stack.frames().size())
                println("  (and " + (stack.frames().size() - shown.size())
                        + " frames of the runtime between the program's own)");
            println("");
        }
    }

    /** CPython puts several C frames between any two of Python's. Those between Java's are a call through JNI, and stay. */
    private static List<Stack.Frame> withoutRuntime(List<Stack.Frame> frames) {
        if (frames.stream()
                .anyMatch(frame -> frame.site().kind() == Kind.NATIVE_WRAPPER
                        || frame.site().kind() == Kind.STUB)) return frames;
        int[] own = IntStream.range(0, frames.size())
                .filter(depth -> frames.get(depth).site().isProgram())
                .toArray();
        return IntStream.range(0, frames.size())
                .filter(depth -> own.length == 0
                        || depth < own[0]
                        || depth > own[own.length - 1]
                        || frames.get(depth).site().kind() != Kind.NATIVE)
                .mapToObj(frames::get)
                .toList();
    }

    private boolean fitsBeside(int usedColumns) {
        return console.columns() == 0 || console.columns() - usedColumns > MIN_SOURCE_CHARS;
    }

    /** In a narrow terminal the source goes on a line of its own. */
    private void printWithSource(String row, int usedColumns, Site site) throws IOException {
        boolean beside = fitsBeside(usedColumns);
        String text = source(site, beside ? usedColumns : SOURCE_INDENT.length());
        println((beside ? row + text : row).stripTrailing());
        if (!beside && !text.isEmpty()) println(SOURCE_INDENT + text);
    }

    private List<String> describe(Site site, boolean inlined) {
        String tier = site.tier() != null
                ? site.tier()
                : site.kind() == Kind.UNKNOWN ? "" : site.kind().label();
        return List.of(
                place(site),
                function(site) + (site.position().inferred() ? " (inferred)" : inlined ? " (inlined)" : ""),
                Text.keepStart(Text.printable(tier), MAX_FUNCTION_CHARS));
    }

    private String file(Site site) {
        if (site.module() != null || site.position().file() != null)
            return place(site) + (site.position().inferred() ? " (inferred)" : "");
        return site.reason() != null ? function(site) : "(" + site.kind().label() + " code with no file)";
    }

    private String function(Site site) {
        if (site.reason() != null) return "(" + site.reason().label() + ")";
        String name = requireNonNullElse(
                site.position().function().name(),
                site.position().function().line() != null ? "(anonymous)" : "(unknown)");
        return site.module() == null
                ? Text.keepStart(
                        Text.printable(withoutPackage(name, site.position().file())), functionChars)
                : NativeNames.shorten(Text.printable(name), functionChars);
    }

    /** A Java file's path shows it already. */
    private static String withoutPackage(String function, @Nullable String file) {
        String prefix =
                file == null ? "" : file.substring(0, file.lastIndexOf('/') + 1).replace('/', '.');
        return function.startsWith(prefix) ? function.substring(prefix.length()) : function;
    }

    private String place(Site site) {
        return Text.keepEnd(wholePlace(site), placeChars);
    }

    private String wholePlace(Site site) {
        Position position = site.position();
        if (site.module() != null && position.file() == null) {
            return Text.printable(Text.fileName(site.module()))
                    + (site.offset() == null ? "" : "+0x" + Long.toHexString(site.offset()));
        }
        if (position.file() == null && position.line() == null) return "-";
        String file = requireNonNullElse(position.file(), "(no file)");
        String relative = sources.relative(file);
        shortenedPaths |= relative != null;
        return Text.printable(Text.place(requireNonNullElse(relative, file), position))
                + (position.bytecodeIndex() == null ? "" : " @" + position.bytecodeIndex());
    }

    /** The line's text, or the part of it around the column, which a terminal shows highlighted. */
    private String source(Site site, int usedColumns) {
        Position position = site.position();
        if (site.module() != null && position.file() != null && sources.isNewerThan(position.file(), site.module()))
            return "";
        String line = position.file() == null || position.line() == null
                ? null
                : sources.line(position.file(), position.line());
        if (line == null) return "";
        int room = console.columns() == 0
                ? MAX_SOURCE_CHARS
                : Math.max(console.columns() - usedColumns - 1, MIN_SOURCE_CHARS);
        String text = line.strip().replace('\t', ' ');
        int indent = line.length() - line.stripLeading().length();
        int column = position.column() == null ? -1 : site.indexOfColumn(position.column(), line) - indent;
        int start = Math.clamp(column - room / 2, 0, Math.max(0, text.length() - room));
        int end = Math.min(text.length(), start + room);
        String window = (start > 0 ? "…" + text.substring(start + 1, end) : text.substring(0, end));
        if (end < text.length()) window = window.substring(0, window.length() - 1) + "…";
        int mark = column - start;
        if (!console.styled() || mark < 0 || mark >= window.length()) return Text.printable(window);
        int markEnd = window.offsetByCodePoints(mark, 1);
        return Text.printable(window.substring(0, mark)) + "\033[7m" + Text.printable(window.substring(mark, markEnd))
                + "\033[0m" + Text.printable(window.substring(markEnd));
    }

    private void println(String line) throws IOException {
        console.out().append(line).append('\n');
    }
}
