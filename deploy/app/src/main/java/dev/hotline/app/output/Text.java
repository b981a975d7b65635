package dev.hotline.app.output;

import dev.hotline.protocol.code.Position;
import dev.hotline.store.profile.export.ControlCharacters;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** Text from a profile, made safe for the place that it is written to. */
public final class Text {
    private Text() {}

    public static String printable(String text) {
        return ControlCharacters.spellOut(text);
    }

    /** A spreadsheet would run a cell that starts like a formula, and join one that starts with a quote to the next. */
    static String cell(String text) {
        boolean needsGuard = !text.isEmpty() && "=+-@\"".indexOf(text.charAt(0)) >= 0;
        return needsGuard ? "'" + printable(text) : printable(text);
    }

    static String samples(Number number) {
        return count(number) + (number.doubleValue() == 1 ? " sample" : " samples");
    }

    /** A fraction gets three digits, or as many as its whole part has. */
    static String count(Number number) {
        if (!(number instanceof BigDecimal fraction)) return String.format(Locale.ROOT, "%,d", number);
        BigDecimal rounded = fraction.round(new MathContext(Math.max(3, fraction.precision() - fraction.scale())))
                .stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
    }

    /** Bytes and nanoseconds to three digits, and any other unit in full. */
    static String amount(Number number, String unit) {
        List<String> units = switch (unit) {
            case "bytes" -> List.of("B", "kB", "MB", "GB", "TB");
            case "nanoseconds" -> List.of("ns", "µs", "ms", "s");
            default -> List.of();
        };
        if (units.isEmpty())
            return count(number) + " " + printable(number.doubleValue() == 1 ? unit.replaceFirst("s$", "") : unit);
        BigDecimal rounded = new BigDecimal(number.toString(), new MathContext(3));
        int step = Math.clamp((rounded.precision() - rounded.scale() - 1) / 3, 0, units.size() - 1);
        return rounded.movePointLeft(3 * step).toPlainString() + " " + units.get(step);
    }

    /** A share that is not zero never looks it. */
    static String share(double share) {
        return percent(100 * share);
    }

    static String percent(double percent) {
        if (percent == 0) return "0%";
        return percent < 0.05 ? "<0.1%" : String.format(Locale.ROOT, "%.1f%%", percent);
    }

    /** The terminal cells that it takes, where East Asian scripts take two for a character. */
    static int width(String text) {
        int width = 0;
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            int character = text.codePointAt(i);
            boolean wide =
                    (character >= 0x2E80 && character <= 0xD7A3) || (character >= 0x1F300 && character <= 0x3FFFD);
            width += wide ? 2 : 1;
        }
        return width;
    }

    static String keepEnd(String text, int maxChars) {
        if (text.codePointCount(0, text.length()) <= maxChars) return text;
        return "…" + text.substring(text.offsetByCodePoints(text.length(), 1 - maxChars));
    }

    static String keepStart(String text, int maxChars) {
        if (text.codePointCount(0, text.length()) <= maxChars) return text;
        return text.substring(0, text.offsetByCodePoints(0, maxChars - 1)) + "…";
    }

    static String place(String file, Position position) {
        return file
                + (position.line() == null ? "" : ":" + position.line())
                + (position.column() == null ? "" : ":" + position.column());
    }

    static String fileName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** Between words. With 0 columns, not at all. */
    static String wrap(String text, int columns) {
        return columns < 20 || text.length() <= columns
                ? text
                : text.replaceAll("(.{1," + (columns - 2) + "})(?: |$)", "$1\n  ")
                        .stripTrailing();
    }
}
