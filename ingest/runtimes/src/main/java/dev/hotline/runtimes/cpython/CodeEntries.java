package dev.hotline.runtimes.cpython;

import dev.hotline.model.Site;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.runtimes.CodeEntry;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Gives equal code objects one entry, in whichever process they are. For use by one thread at a time. */
public final class CodeEntries {
    /** How the frames are found. Every output shows it, as their tier. */
    public enum Way {
        AT_THE_SAMPLE(Site.CPYTHON),
        POLLED(Site.CPYTHON + ", polled");

        public final String tier;

        Way(String tier) {
            this.tier = tier;
        }
    }

    /** A frame's address is that of its instruction in the entry. The bytes before the bytecode have no line. */
    static final int BYTECODE_OFFSET = 2;

    /** A table takes about three times as much as CPython's own. */
    private static final long MAX_LOCATION_BYTES = 4 << 20;

    private static final int BYTES_PER_ENTRY = 128;

    record Content(String file, String name, int firstLine, int bytecodeBytes, ByteBuffer locations) {}

    /** For a frame whose code object had gone when it was to be read. */
    final CodeEntry gone;

    private final Way way;
    private final Map<Content, CodeEntry> entries = new HashMap<>();
    private long locationBytes;
    private long nextAddress = CodeEntry.FIRST_ADDRESS;

    public CodeEntries(Way way) {
        this.way = way;
        gone = add(
                0,
                () -> new TableBuilder(SourceFunction.named("(Python code that has gone)"))
                        .build(Kind.INTERPRETED, way.tier));
    }

    CodeEntry of(Content content) {
        CodeEntry known = entries.get(content);
        if (known != null) return known;
        locationBytes += BYTES_PER_ENTRY + content.locations.limit();
        if (locationBytes > MAX_LOCATION_BYTES) {
            entries.clear();
            locationBytes = 0;
        }
        CodeEntry entry = add(content.bytecodeBytes, () -> codeOf(content));
        entries.put(content, entry);
        return entry;
    }

    private CodeEntry add(int bytecodeBytes, Supplier<Code> maker) {
        CodeEntry entry = new CodeEntry(nextAddress, (long) BYTECODE_OFFSET + bytecodeBytes, maker);
        nextAddress += entry.sizeBytes;
        return entry;
    }

    private Code codeOf(Content content) {
        SourceFunction function = new SourceFunction(content.name, content.file, content.firstLine, null);
        TableBuilder table = new TableBuilder(function).row(0, Position.somewhereIn(function));
        LocationTable.read(
                content.locations,
                function,
                content.firstLine,
                (position, offset) -> table.row(BYTECODE_OFFSET + offset, position));
        return table.build(Kind.INTERPRETED, way.tier);
    }
}
