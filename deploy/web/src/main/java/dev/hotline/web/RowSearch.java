package dev.hotline.web;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.store.profile.Row;
import dev.hotline.store.profile.RuntimeFrames;
import dev.hotline.store.profile.SplitRow;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds plain text, in any case, in whatever the page shows of a row. */
final class RowSearch {
    private final String wanted;

    RowSearch(@Nullable String text) {
        wanted = requireNonNullElse(text, "").strip().toLowerCase(Locale.ROOT);
    }

    boolean finds(SplitRow row) {
        return wanted.isEmpty()
                || textsOf(row).filter(Objects::nonNull).anyMatch(text -> isIn(text.toLowerCase(Locale.ROOT)));
    }

    /** The page leaves the template arguments out of a long name, so there may be more text before each {@code ::}. */
    private boolean isIn(String text) {
        int from = 0;
        for (String piece : wanted.split("(?=::)", -1)) {
            int found = text.indexOf(piece, from);
            if (found < 0) return false;
            from = found + piece.length();
        }
        return true;
    }

    private static Stream<@Nullable String> textsOf(SplitRow row) {
        Site site = row.all().site();
        if (site.group() != null)
            return Stream.<@Nullable String>of(
                    site.group().name(), site.group().type().label());
        Position at = site.position();
        Stream<@Nullable String> own = Stream.of(
                Stream.of(at.file(), at.line(), at.column())
                        .filter(Objects::nonNull)
                        .map(String::valueOf)
                        .collect(Collectors.joining(":")),
                site.offset() == null
                        ? site.module()
                        : requireNonNullElse(site.module(), "") + "+0x" + Long.toHexString(site.offset()),
                nameOf(site),
                at.inferred() ? "inferred" : null,
                site.uncertain() ? "uncertain" : null,
                // The page calls named code of no stated kind by one of these.
                site.kind() == Kind.UNKNOWN && site.reason() == null
                        ? (RuntimeFrames.includes(site) ? "runtime" : "program")
                        : null);
        Stream<@Nullable String> ofTiers = row.tiers().stream()
                .flatMap(part -> Stream.of(
                        "(" + part.site().kind().label() + " code)", part.site().tier()));
        return Stream.concat(
                Stream.concat(own, ofTiers), row.deoptimizations().stream().map(Row::deoptReason));
    }

    private static String nameOf(Site site) {
        Position at = site.position();
        if (at.function().name() != null) return at.function().name();
        if (site.reason() != null) return "(" + site.reason().label() + ")";
        return at.file() == null && at.function().file() == null ? "(unknown)" : "(anonymous)";
    }
}
