package dev.hotline.store.profile;

import com.github.difflib.DiffUtils;
import com.github.difflib.algorithm.myers.MyersDiffWithLinearSpace;
import com.github.difflib.patch.AbstractDelta;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Pairs the lines of two texts of one file. An edited line is paired with what it replaced. Lines count from 1. */
final class MovedLines {
    /** Between the first and the last difference. A diff takes time in the square of this, at the worst. */
    private static final int MAX_COMPARED_LINES = 20_000;

    /** The limit for one run of edited lines: its lines before the edit, times its lines after. */
    private static final int MAX_EDITED_PAIRS = 40_000;

    /** The share of their tokens that two lines must have in common, to be taken for one line among several edited. */
    private static final double MIN_LIKENESS = 0.5;

    private static final Pattern TOKEN = Pattern.compile("\\w+|\\S");

    private final List<String> before;
    private final List<String> after;

    /** By index, the other text's line, or 0. */
    private final int[] laterLines;

    private final int[] earlierLines;

    MovedLines(List<String> before, List<String> after) {
        this.before = before;
        this.after = after;
        laterLines = new int[before.size()];
        earlierLines = new int[after.size()];
        List<String> from = before.stream().map(String::strip).toList();
        List<String> to = after.stream().map(String::strip).toList();
        int shorter = Math.min(from.size(), to.size());
        int head = 0;
        while (head < shorter && from.get(head).equals(to.get(head))) head++;
        int tail = 0;
        while (head + tail < shorter && from.get(from.size() - 1 - tail).equals(to.get(to.size() - 1 - tail))) tail++;
        pairRun(0, 0, head);
        pairRun(from.size() - tail, to.size() - tail, tail);
        if (Math.max(from.size(), to.size()) - head - tail <= MAX_COMPARED_LINES)
            pairByDiff(from.subList(head, from.size() - tail), to.subList(head, to.size() - tail), head);
    }

    private void pairByDiff(List<String> from, List<String> to, int start) {
        int fromAt = 0;
        int toAt = 0;
        for (AbstractDelta<String> delta :
                DiffUtils.diff(from, to, new MyersDiffWithLinearSpace<>()).getDeltas()) {
            pairRun(start + fromAt, start + toAt, delta.getSource().getPosition() - fromAt);
            fromAt = delta.getSource().getPosition() + delta.getSource().size();
            toAt = delta.getTarget().getPosition() + delta.getTarget().size();
        }
        pairRun(start + fromAt, start + toAt, from.size() - fromAt);
        pairGaps(start, start + from.size(), start + to.size());
    }

    /** The diff may give one replacement as a deletion and an insertion, so the runs are found by what is still unpaired. */
    private void pairGaps(int start, int fromEnd, int toEnd) {
        Set<String> moved = unpairedOf(before, laterLines);
        moved.retainAll(unpairedOf(after, earlierLines));
        for (int fromAt = start, toAt = start; fromAt < fromEnd && toAt < toEnd; fromAt++, toAt++) {
            int fromStart = fromAt;
            int toStart = toAt;
            while (fromAt < fromEnd && laterLines[fromAt] == 0) fromAt++;
            while (toAt < toEnd && earlierLines[toAt] == 0) toAt++;
            if ((long) (fromAt - fromStart) * (toAt - toStart) <= MAX_EDITED_PAIRS)
                pairEdited(
                        fromStart,
                        tokensOf(before.subList(fromStart, fromAt), moved),
                        toStart,
                        tokensOf(after.subList(toStart, toAt), moved));
        }
    }

    private static Set<String> unpairedOf(List<String> text, int[] others) {
        return IntStream.range(0, others.length)
                .filter(index -> others[index] == 0)
                .mapToObj(index -> text.get(index).strip())
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** The two lines that are most alike are paired first, and then those above and below them. */
    private void pairEdited(int fromStart, List<Set<String>> from, int toStart, List<Set<String>> to) {
        if (from.size() == 1 && to.size() == 1) {
            if (!from.getFirst().isEmpty() && !to.getFirst().isEmpty()) pairRun(fromStart, toStart, 1);
            return;
        }
        double best = MIN_LIKENESS;
        int bestFrom = -1;
        int bestTo = -1;
        for (int fromAt = 0; fromAt < from.size(); fromAt++) {
            for (int toAt = 0; toAt < to.size(); toAt++) {
                double likeness = likeness(from.get(fromAt), to.get(toAt));
                if (likeness <= best) continue;
                best = likeness;
                bestFrom = fromAt;
                bestTo = toAt;
            }
        }
        if (bestFrom < 0) return;
        pairRun(fromStart + bestFrom, toStart + bestTo, 1);
        pairEdited(fromStart, from.subList(0, bestFrom), toStart, to.subList(0, bestTo));
        pairEdited(
                fromStart + bestFrom + 1,
                from.subList(bestFrom + 1, from.size()),
                toStart + bestTo + 1,
                to.subList(bestTo + 1, to.size()));
    }

    /** A line that has only moved gets no tokens, since it is no edit of the line whose place it took. */
    private static List<Set<String>> tokensOf(List<String> lines, Set<String> moved) {
        return lines.stream()
                .map(line -> moved.contains(line.strip())
                        ? Set.<String>of()
                        : TOKEN.matcher(line).results().map(MatchResult::group).collect(Collectors.toSet()))
                .toList();
    }

    private static double likeness(Set<String> one, Set<String> other) {
        return 2.0 * (double) one.stream().filter(other::contains).count() / Math.max(1, one.size() + other.size());
    }

    private void pairRun(int fromIndex, int toIndex, int count) {
        for (int at = 0; at < count; at++) {
            laterLines[fromIndex + at] = toIndex + at + 1;
            earlierLines[toIndex + at] = fromIndex + at + 1;
        }
    }

    /** Takes a line's pairing back. */
    void unpair(int line) {
        Integer laterLine = later(line);
        if (laterLine == null) return;
        laterLines[line - 1] = 0;
        earlierLines[laterLine - 1] = 0;
    }

    @Nullable
    Integer later(int line) {
        return otherOf(line, laterLines);
    }

    @Nullable
    Integer earlier(int laterLine) {
        return otherOf(laterLine, earlierLines);
    }

    private static @Nullable Integer otherOf(int line, int[] others) {
        return line > others.length || others[line - 1] == 0 ? null : others[line - 1];
    }

    /** Whether the later line replaced another. A change of its indentation is no edit. */
    boolean isEdited(int laterLine) {
        Integer line = earlier(laterLine);
        return line != null
                && !before.get(line - 1).strip().equals(after.get(laterLine - 1).strip());
    }

    /** Null on a line that is gone or edited, whose columns cannot be followed. */
    @Nullable
    Integer laterColumn(int line, @Nullable Integer column) {
        Integer laterLine = later(line);
        if (column == null || laterLine == null || isEdited(laterLine)) return null;
        return column + indentOf(after.get(laterLine - 1)) - indentOf(before.get(line - 1));
    }

    private static int indentOf(String line) {
        return line.length() - line.stripLeading().length();
    }
}
