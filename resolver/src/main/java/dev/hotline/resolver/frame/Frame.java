package dev.hotline.resolver.frame;

import dev.hotline.model.Charging;
import dev.hotline.model.Site;

/**
 * A resolved frame as one int: the id of its {@link Site}, and what counting must know of it without looking that up.
 *
 * <pre>
 *  31          6     5        4         3         2          1        0
 *  +-------------+--------+--------+---------+----------+---------+---------+
 *  |   site id   | system | native | inlined | changing | no code | program |
 *  +-------------+--------+--------+---------+----------+---------+---------+
 * </pre>
 *
 * With bit 31 set it is a chain instead, and the other bits are its index.
 */
public final class Frame {
    /** With {@link #NATIVE} and {@link #SYSTEM}, it gives the {@link Charging}. A frame with none of them is {@code OTHER}. */
    public static final int PROGRAM = 1;
    /** In no executable memory at all. As a caller, that is a sign of a broken stack. */
    public static final int NO_CODE = 2;
    /** The address changed hands between its samples, so each must be resolved at its own time. */
    public static final int CHANGING = 4;

    public static final int INLINED = 8;

    public static final int NATIVE = 16;
    public static final int SYSTEM = 32;

    private static final int FLAG_BITS = 6;

    private Frame() {}

    /** Stands for the frames of an inline chain, which lie in {@link Sites} from this index. No frame is negative. */
    static int ofChain(int index) {
        return Integer.MIN_VALUE | index;
    }

    public static boolean isChain(int frame) {
        return frame < 0;
    }

    public static int chainIndex(int frame) {
        return frame & Integer.MAX_VALUE;
    }

    public static int of(int siteId, int flags) {
        return siteId << FLAG_BITS | flags;
    }

    static int of(Site site, Sites sites) {
        return of(
                sites.idOf(site),
                switch (Charging.of(site)) {
                    case PROGRAM -> PROGRAM;
                    case NATIVE -> NATIVE;
                    case SYSTEM -> SYSTEM;
                    case OTHER -> 0;
                });
    }

    public static int siteId(int frame) {
        return frame >>> FLAG_BITS;
    }
}
