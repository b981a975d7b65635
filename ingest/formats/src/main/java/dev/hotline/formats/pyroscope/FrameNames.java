package dev.hotline.formats.pyroscope;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.formats.imported.SelfDescription;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Pyroscope shows only names, so its clients write a frame's place into its name. These take it out again. */
final class FrameNames {
    /** As {@code ./app.js:parse:12}, or {@code ./app.js:(anonymous:L#3:C#9):3}. */
    private static final Pattern OF_NODE = Pattern.compile("(?s)(.*?):(\\(anonymous[^()]*+\\)|[^:]*+):\\d++");

    private static final Pattern ANONYMOUS = Pattern.compile("\\(anonymous(?::L#\\d++(?::C#(\\d{1,9}))?)?\\)");
    /** As {@code app.py:12 - parse}. */
    private static final Pattern PLACE_FIRST = Pattern.compile("(?s)(.+?):(\\d{1,9}) - (.+)");

    private FrameNames() {}

    /** Node's client gives a frame the line at which its function starts, and not the one that ran. */
    static Position ofNode(Position stated) {
        String name = requireNonNullElse(stated.function().name(), "");
        String file = stated.file();
        Matcher placed = OF_NODE.matcher(name);
        if (placed.matches()) {
            name = placed.group(2);
            file = SelfDescription.first(file, placed.group(1));
        }
        Matcher anonymous = ANONYMOUS.matcher(name);
        String column = anonymous.matches() ? anonymous.group(1) : null;
        return Position.somewhereIn(new SourceFunction(
                anonymous.matches() && stated.line() != null ? null : name,
                file,
                stated.line(),
                column == null ? null : Integer.valueOf(column)));
    }

    /** In the folded stacks of the clients for Python, Ruby and PHP. */
    static Position ofFolded(Position stated) {
        Matcher placed =
                PLACE_FIRST.matcher(requireNonNullElse(stated.function().name(), ""));
        if (stated.line() != null || !placed.matches()) return stated;
        String file = placed.group(1);
        return Position.at(
                new SourceFunction(placed.group(3), file, null, null), file, Integer.valueOf(placed.group(2)), null);
    }
}
