package dev.hotline.runtimes.v8;

import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.runtimes.state.StateReader;
import dev.hotline.runtimes.state.StateWriter;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Where a script's lines and loops start. Its text is never kept. */
final class Script {
    final LoopKeywords loops = new LoopKeywords();

    private int[] lineStarts = new int[4];
    private int lineCount = 1;
    private int lengthUnits;
    private boolean afterCarriageReturn;
    private int lineShift;
    private int firstLineColumnShift;

    /** Null for an eval, until a jitdump tells its {@code sourceURL}. */
    @Nullable
    String name;

    /** Whether it is the first of its name, and so likely to be in use for as long as the program runs. */
    boolean isFile;

    Script(@Nullable String name) {
        this.name = name;
    }

    void addWithinLine(byte[] ascii, int start, int end) {
        for (int i = start; i < end; i++) loops.read(ascii[i] & 0xFF, lengthUnits++);
        afterCarriageReturn = false;
    }

    void add(int unit) {
        loops.read(unit, lengthUnits++);
        if (unit == '\n' && afterCarriageReturn) {
            lineStarts[lineCount - 1] = lengthUnits;
        } else if (unit == '\n' || unit == '\r' || unit == 0x2028 || unit == 0x2029) {
            if (lineCount == lineStarts.length) lineStarts = Arrays.copyOf(lineStarts, lineCount + lineCount / 2);
            lineStarts[lineCount++] = lengthUnits;
        }
        afterCarriageReturn = unit == '\r';
    }

    /** A {@code vm} script may count from anywhere. Only its functions' labels show from where. */
    void align(int offset, SourceFunction startingThere) {
        if (startingThere.line() == null || startingThere.column() == null || offset > lengthUnits) return;
        int index = lineIndexOf(offset);
        lineShift = startingThere.line() - 1 - index;
        if (index == 0) firstLineColumnShift = startingThere.column() - 1 - offset;
    }

    Position positionAt(int offset, SourceFunction function) {
        if (offset > lengthUnits) return Position.somewhereIn(function);
        int index = lineIndexOf(offset);
        return Position.at(
                function,
                name,
                index + 1 + lineShift,
                offset - lineStarts[index] + 1 + (index == 0 ? firstLineColumnShift : 0));
    }

    private int lineIndexOf(int offset) {
        int found = Arrays.binarySearch(lineStarts, 0, lineCount, offset);
        return found >= 0 ? found : -found - 2;
    }

    void save(StateWriter out) throws IOException {
        out.optionalText(name);
        out.numbers(lengthUnits, lineShift, firstLineColumnShift, lineCount - 1);
        for (int line = 1; line < lineCount; line++) out.numbers(lineStarts[line] - lineStarts[line - 1]);
        loops.save(out);
    }

    static Script restore(StateReader in) throws IOException {
        Script script = new Script(in.optionalText());
        script.lengthUnits = in.smallNumber();
        script.lineShift = in.smallNumber();
        script.firstLineColumnShift = in.smallNumber();
        script.lineCount = in.count() + 1;
        script.lineStarts = new int[script.lineCount];
        for (int line = 1; line < script.lineCount; line++)
            script.lineStarts[line] = script.lineStarts[line - 1] + in.smallNumber();
        script.loops.restore(in);
        return script;
    }
}
