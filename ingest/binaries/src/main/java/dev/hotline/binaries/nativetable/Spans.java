package dev.hotline.binaries.nativetable;

import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;

/** Ranges of code offsets with a value each, in any order. Where they overlap, the one that was added last wins. */
public final class Spans {
    private static final int START = 0;
    private static final int END = 1;
    private static final int VALUE = 2;
    private static final int FIELDS = 3;

    private int[] spans = new int[16 * FIELDS];
    private int size;

    public void add(int start, int end, int value) {
        if (start >= end) return;
        if (size == spans.length) spans = Arrays.copyOf(spans, 2 * size);
        spans[size + START] = start;
        spans[size + END] = end;
        spans[size + VALUE] = value;
        size += FIELDS;
    }

    public Steps flatten() {
        long[] byStart = new long[size / FIELDS];
        for (int i = 0; i < byStart.length; i++) byStart[i] = (long) spans[i * FIELDS + START] << Integer.SIZE | i;
        Arrays.sort(byStart);
        Steps steps = new Steps();
        PriorityQueue<Integer> open = new PriorityQueue<>(Comparator.reverseOrder());
        for (int i = 0; i < byStart.length; i++) {
            int span = (int) byStart[i] * FIELDS;
            int offset = spans[span + START];
            int nextStart = i + 1 < byStart.length ? (int) (byStart[i + 1] >>> Integer.SIZE) : Integer.MAX_VALUE;
            if (open.isEmpty() && spans[span + END] <= nextStart) {
                // A line table's rows nearly all go this way.
                steps.add(offset, spans[span + VALUE]);
                steps.add(spans[span + END], Steps.NONE);
                continue;
            }
            open.add(span);
            while (offset < nextStart && !open.isEmpty()) {
                int winner = open.element();
                steps.add(offset, spans[winner + VALUE]);
                offset = Math.min(nextStart, spans[winner + END]);
                while (!open.isEmpty() && spans[open.element() + END] <= offset) open.remove();
            }
            if (open.isEmpty()) steps.add(offset, Steps.NONE);
        }
        return steps;
    }
}
