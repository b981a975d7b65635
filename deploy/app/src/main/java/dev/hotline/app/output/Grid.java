package dev.hotline.app.output;

import java.util.ArrayList;
import java.util.List;

/** Rows of cells, printed in aligned columns. */
final class Grid {
    private static final String GAP = "  ";

    private final int numberColumns;
    private final List<List<String>> rows = new ArrayList<>();
    private final List<Integer> widths = new ArrayList<>();

    /** The first columns hold numbers, and are aligned to the right. */
    Grid(int numberColumns) {
        this.numberColumns = numberColumns;
    }

    void add(List<String> cells) {
        rows.add(cells);
        for (int column = 0; column < cells.size(); column++) {
            if (column == widths.size()) widths.add(0);
            widths.set(column, Math.max(widths.get(column), Text.width(cells.get(column))));
        }
    }

    /** The width of a row, with the gap that follows it. */
    int width() {
        return widths.stream().mapToInt(width -> width + GAP.length()).sum();
    }

    String line(int row) {
        StringBuilder line = new StringBuilder();
        List<String> cells = rows.get(row);
        for (int column = 0; column < cells.size(); column++) {
            String cell = cells.get(column);
            String padding = " ".repeat(widths.get(column) - Text.width(cell));
            line.append(column < numberColumns ? padding + cell : cell + padding)
                    .append(GAP);
        }
        return line.toString();
    }
}
