package dev.hotline.host;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import javax.management.NotificationEmitter;

/**
 * Has the heap collected before it grows much. The serial collector only grows it until it reaches its limit, so the garbage
 * of one large conversion of symbols would double the agent's memory.
 */
public final class SmallHeap {
    private static final long MIN_GROWTH_BYTES = 16 << 20;

    private SmallHeap() {}

    /** For the rest of this JVM's life. */
    public static void keep() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() != MemoryType.HEAP || !pool.isUsageThresholdSupported()) continue;
            NotificationEmitter memory = (NotificationEmitter) ManagementFactory.getMemoryMXBean();
            memory.addNotificationListener((_, _) -> collect(pool), null, null);
            allowGrowth(pool);
        }
    }

    private static void collect(MemoryPoolMXBean oldGeneration) {
        System.gc();
        allowGrowth(oldGeneration);
    }

    /** In proportion, so that a large heap is not collected again and again. */
    private static void allowGrowth(MemoryPoolMXBean oldGeneration) {
        long usedBytes = oldGeneration.getUsage().getUsed();
        long nextBytes = usedBytes + Math.max(MIN_GROWTH_BYTES, usedBytes / 4);
        oldGeneration.setUsageThreshold(
                Math.min(nextBytes, oldGeneration.getUsage().getMax()));
    }
}
