package dev.hotline.runtimes.v8;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.Limits;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.runtimes.names.CodeName;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One {@code code-creation}, and the lists of its {@code code-source-info}.
 *
 * <pre>
 *  rows       C codeOffset O scriptOffset [I inlining] ...
 *  inlinings  F [function] O callOffset [I parent] ...       With no number, the function is the outer one.
 * </pre>
 */
public final class LoggedCode {
    private static final Pattern ROW = Pattern.compile("C(\\d{1,9})O(-?\\d{1,9})(?:I(\\d{1,9}))?");
    private static final Pattern INLINING = Pattern.compile("F(\\d{1,9})?O(-?\\d{1,9})(?:I(\\d{1,9}))?");
    private static final int OUTER = -1;

    private record Inlining(@Nullable LoggedFunction function, int callOffset, int parent) {}

    final long micros;
    final long address;
    final long sizeBytes;
    final CodeName name;
    boolean wasGivenOut;

    private @Nullable LoggedFunction own;
    private int[] rows = {};
    private List<Inlining> inlinings = List.of();

    LoggedCode(long micros, long address, long sizeBytes, CodeName name) {
        this.micros = micros;
        this.address = address;
        this.sizeBytes = sizeBytes;
        this.name = name;
    }

    /** {@code inlined} has null for a function that was compiled before the log began. It throws on a damaged list. */
    void describe(
            LoggedFunction function, String rowList, String inliningList, List<@Nullable LoggedFunction> inlined) {
        List<Inlining> calls = new ArrayList<>();
        forEachMatch(INLINING, inliningList, call -> {
            int index = numberIn(call, 1);
            calls.add(
                    new Inlining(index == OUTER ? function : inlined.get(index), numberIn(call, 2), numberIn(call, 3)));
        });
        IntArrayList numbers = new IntArrayList(16, Integer.MIN_VALUE);
        forEachMatch(ROW, rowList, row -> {
            for (int group = 1; group <= 3; group++) numbers.addInt(numberIn(row, group));
            int depth = 0;
            for (int call = numberIn(row, 3); call != OUTER; call = calls.get(call).parent) {
                Objects.checkIndex(depth++, Limits.MAX_INLINE_DEPTH);
            }
        });
        own = function;
        inlinings = calls;
        rows = numbers.toIntArray();
    }

    private static void forEachMatch(Pattern item, String list, Consumer<Matcher> action) {
        Matcher match = item.matcher(list);
        for (int at = 0; at < list.length(); at = match.end()) {
            if (!match.region(at, list.length()).lookingAt()) throw new IllegalArgumentException();
            action.accept(match);
        }
    }

    private static int numberIn(Matcher match, int group) {
        return match.start(group) < 0 ? OUTER : Integer.parseInt(match.group(group));
    }

    public CodeName name() {
        return name;
    }

    public boolean hasRows() {
        return rows.length > 0;
    }

    /** Whether it was given out before the jitdump had it. */
    public boolean wasGivenOut() {
        return wasGivenOut;
    }

    public void nameScriptIfUnnamed(@Nullable String sourceUrl) {
        if (own != null && own.script().name == null) own.script().name = sourceUrl;
    }

    /** Each row's offset in the code. */
    public int[] offsets() {
        int[] offsets = new int[rows.length / 3];
        for (int row = 0; row < offsets.length; row++) offsets[row] = rows[3 * row];
        return offsets;
    }

    /** {@code otherwise} gives the position at a code offset whose function is not in the log. */
    public void forEachRow(BitSet wantedRows, IntFunction<Position> otherwise, ObjIntConsumer<Position> action) {
        for (int at = 0; at < rows.length; at += 3) {
            if (!wantedRows.get(at / 3)) continue;
            // Maglev puts the slow paths of the whole function after its last row, and gives them no rows.
            if (at + 3 == rows.length && name.isMaglev()) {
                action.accept(Position.somewhereIn(requireNonNull(own).function()), rows[at]);
                return;
            }
            Position position = positionAt(rows[at + 1], rows[at + 2]);
            if (position.function().equals(SourceFunction.UNKNOWN)) {
                position = otherwise.apply(rows[at]).withInlinedInto(position.inlinedInto());
            }
            action.accept(position, rows[at]);
        }
    }

    private Position positionAt(int scriptOffset, int inlining) {
        if (inlining == OUTER) return positionIn(requireNonNull(own), scriptOffset);
        Inlining call = inlinings.get(inlining);
        Position inner = call.function == null ? Position.UNKNOWN : positionIn(call.function, scriptOffset);
        return inner.withInlinedInto(positionAt(call.callOffset, call.parent));
    }

    /** After Maglev has peeled a loop's first turn, it gives all code of the later turns the offset of the keyword. */
    private Position positionIn(LoggedFunction function, int scriptOffset) {
        return name.isMaglev() && function.script().loops.hasOneAt(scriptOffset)
                ? Position.somewhereIn(function.function())
                : function.positionAt(scriptOffset);
    }
}
