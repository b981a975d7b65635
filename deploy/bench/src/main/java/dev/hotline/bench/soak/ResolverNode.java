package dev.hotline.bench.soak;

import dev.hotline.app.Hotline;
import dev.hotline.app.server.ResolverCommand;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import net.openhft.chronicle.map.ExternalMapQueryContext;

/** The real {@code resolver} command, with a thread that puts it where a fault hurts most. Its first argument is the store. */
final class ResolverNode {
    enum Order {
        /** Answers once it has reached Kafka. */
        AWAIT_START,
        /** Answers once it holds every lock of the catalog, and keeps them for a while. */
        LOCK_CATALOG,
        /** Answers once a broker has a part of its next transaction. */
        PAUSE_IN_TRANSACTION,
        /** Answers with the bytes that a collection leaves. */
        MEASURE_HEAP
    }

    private static final int KEY_BYTES = 16;

    private ResolverNode() {}

    public static void main(String[] arguments) {
        Node.obey(order -> {
            switch (Order.valueOf(order)) {
                case AWAIT_START -> {
                    TransactionTrap.CONNECTED.join();
                    System.out.println("started");
                }
                case LOCK_CATALOG -> lockCatalog(new StoreFiles(Path.of(arguments[0])));
                case PAUSE_IN_TRANSACTION -> TransactionTrap.ARMED.set(true);
                case MEASURE_HEAP -> {
                    System.gc();
                    System.out.println(Runtime.getRuntime().totalMemory()
                            - Runtime.getRuntime().freeMemory());
                }
            }
        });
        Hotline.runAndExit(
                List.of(arguments).subList(1, arguments.length),
                Map.of("resolver", () -> new ResolverCommand(Pipeline.EPOCH_LIMIT)));
    }

    /** Tries until it has them: the catalog may be replaced at any moment. */
    private static void lockCatalog(StoreFiles store) {
        while (true) {
            LinkedHashMap<Integer, ExternalMapQueryContext<byte[], byte[], ?>> held = new LinkedHashMap<>();
            try (ChronicleMap<byte[], byte[]> catalog = ChronicleMapBuilder.of(byte[].class, byte[].class)
                    .skipCloseOnExitHook(true)
                    .createPersistedTo(store.catalog().toFile())) {
                try {
                    for (int key = 0; held.size() < catalog.segments(); key++) {
                        var entry = catalog.queryContext(
                                ByteBuffer.allocate(KEY_BYTES).putInt(key).array());
                        if (held.putIfAbsent(entry.segmentIndex(), entry) == null)
                            entry.writeLock().lock();
                        else entry.close();
                    }
                    System.out.println("locked");
                    LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(2));
                    return;
                } finally {
                    held.reversed().values().forEach(ExternalMapQueryContext::close);
                }
            } catch (IOException | RuntimeException e) {
                System.err.println("harness: the catalog is not locked yet: " + e);
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            }
        }
    }
}
