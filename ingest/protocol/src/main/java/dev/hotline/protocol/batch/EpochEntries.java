package dev.hotline.protocol.batch;

import dev.hotline.protocol.space.AddressSpace;

/** What a batch's writer must know of the epoch's code, to turn addresses into frames. */
public interface EpochEntries {
    AddressSpace space();

    /** For an id of the address space: the number of its entry, which the epoch sends if this is its first use. */
    int numberOf(int id);

    /** What the epoch adds to a time to get Unix time. */
    long wallMinusMonotonicNanos();
}
