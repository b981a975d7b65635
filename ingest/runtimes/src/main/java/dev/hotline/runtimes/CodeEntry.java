package dev.hotline.runtimes;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.code.Code;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Code that has no address of its own, such as a Python function, at one that is made up for it and never given to other code. */
public final class CodeEntry {
    /** Far above any address that a process can have. */
    public static final long FIRST_ADDRESS = 1L << 60;

    public final long address;
    public final long sizeBytes;
    private @Nullable Supplier<Code> maker;
    private @Nullable Code code;

    /** The table is made later, since the thread that finds a code object must not be held up. */
    public CodeEntry(long address, long sizeBytes, Supplier<Code> maker) {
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
