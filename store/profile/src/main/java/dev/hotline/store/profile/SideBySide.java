package dev.hotline.store.profile;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sets two versions of a file beside each other, paired as a {@link Diff} pairs them. */
public final class SideBySide {
    /** A line of either text, or of both. Lines count from 1. */
    public record Line(@Nullable Integer base, @Nullable Integer now, boolean isEdited) {}

    /** A file's recorded name on each side, and whether it has samples there. */
    public record Names(String base, boolean isInBase, String now, boolean isInNow) {}

    private SideBySide() {}

    /** A file with no counterpart keeps its name. Null if it has no samples on its own side. */
    public static @Nullable Names namesOf(String file, boolean isOfBase, EventProfile base, EventProfile now) {
        Set<String> before = filesOf(base);
        Set<String> after = filesOf(now);
        if (!(isOfBase ? before : after).contains(file)) return null;
        for (Map.Entry<String, String> pair : MovedPaths.pair(before, after).entrySet()) {
            if (file.equals(isOfBase ? pair.getKey() : pair.getValue()))
                return new Names(pair.getKey(), true, pair.getValue(), true);
        }
        return new Names(file, isOfBase, file, !isOfBase);
    }

    private static Set<String> filesOf(EventProfile side) {
        return Moves.filesOf(side.rows(Grouping.LINE).stream()
                .map(row -> Place.of(row.site()))
                .collect(Collectors.toSet()));
    }

    /** Each line of both texts once, in their order. A text that is missing has no lines. */
    public static List<Line> linesOf(List<String> before, List<String> after) {
        MovedLines moved = new MovedLines(before, after);
        List<Line> lines = new ArrayList<>();
        int later = 1;
        for (int line = 1; line <= before.size(); line++) {
            Integer partner = moved.later(line);
            if (partner == null) {
                lines.add(new Line(line, null, false));
                continue;
            }
            while (later < partner) lines.add(new Line(null, later++, false));
            lines.add(new Line(line, later++, moved.isEdited(partner)));
        }
        while (later <= after.size()) lines.add(new Line(null, later++, false));
        return lines;
    }
}
