package dev.hotline.bench.soak;

import dev.hotline.app.Hotline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import net.openhft.chronicle.hash.SegmentLock;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import net.openhft.chronicle.map.MapSegmentContext;

/** The real {@code resolver} command, with a thread that puts it where a fault hurts most. Its first argument is the store. */
final class ResolverNode {
    enum Order {
        /** Answers once it holds every lock of the catalog, and keeps them for a while. */
        LOCK_CATALOG,
        /** Answers once a broker has a part of its next transaction. */
        PAUSE_IN_TRANSACTION,
        /** Answers with the bytes that a collection leaves. */
        MEASURE_HEAP
    }

    private ResolverNode() {}

    public static void main(String[] arguments) {
        Node.obey(order -> {
            switch (Order.valueOf(order)) {
                case LOCK_CATALOG -> lockCatalog(new StoreFiles(Path.of(arguments[0])));
                case PAUSE_IN_TRANSACTION -> TransactionTrap.ARMED.set(true);
                case MEASURE_HEAP -> {
                    System.gc();
                    System.out.println(Runtime.getRuntime().totalMemory()
                            - Runtime.getRuntime().freeMemory());
                }
            }
        });
        Hotline.main(Arrays.copyOfRange(arguments, 1, arguments.length));
    }

    /** Tries until it has them: the catalog may be replaced at any moment. */
    private static void lockCatalog(StoreFiles store) {
        while (true) {
            List<MapSegmentContext<byte[], byte[], ?>> held = new ArrayList<>();
            try (ChronicleMap<byte[], byte[]> catalog = ChronicleMapBuilder.of(byte[].class, byte[].class)
                    .skipCloseOnExitHook(true)
                    .createPersistedTo(store.catalog().toFile())) {
                try {
                    for (int segment = 0; segment < catalog.segments(); segment++) {
                        held.add(catalog.segmentContext(segment));
                        ((SegmentLock) held.getLast()).writeLock().lock();
                    }
                    System.out.println("locked");
                    LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(2));
                    return;
                } finally {
                    held.reversed().forEach(MapSegmentContext::close);
                }
            } catch (IOException | RuntimeException e) {
                System.err.println("harness: the catalog is not locked yet: " + e);
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            }
        }
    }
}
