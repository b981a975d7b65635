package dev.hotline.runtimes.cpython;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.code.Code;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A code object, at an address that is made up for it and never given to another. A frame's address is that of its
 * instruction there.
 *
 * <pre>
 *  0           2
 *  +-----------+--------------+
 *  | (no line) | bytecode ... |
 *  +-----------+--------------+
 * </pre>
 */
public final class CodeEntry {
    /** Far above any address that a process can have. */
    public static final long FIRST_ADDRESS = 1L << 60;

    static final int BYTECODE_OFFSET = 2;

    public final long address;
    public final long sizeBytes;
    private @Nullable Supplier<Code> maker;
    private @Nullable Code code;

    /** The table is made later, since the thread that finds a code object must not be held up. */
    CodeEntry(long address, long sizeBytes, Supplier<Code> maker) {
        this.address = address;
        this.sizeBytes = sizeBytes;
        this.maker = maker;
    }

    public static boolean isMadeUp(long address) {
        return address >= FIRST_ADDRESS;
    }

    public synchronized Code code() {
        if (maker != null) code = maker.get();
        maker = null;
        return requireNonNull(code);
    }
}
