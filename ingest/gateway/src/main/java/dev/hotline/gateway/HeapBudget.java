package dev.hotline.gateway;

import dev.hotline.formats.imported.BadProfileException;
import java.util.concurrent.atomic.AtomicLong;

/** The heap that all posts may take together. A few bytes of a body can stand for a deep stack, so its size says little. */
final class HeapBudget {
    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();

    HeapBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** One post's part. For any thread. */
    final class Claim implements AutoCloseable {
        private long ownBytes;

        /** Throws if they do not fit. A negative number gives some back. */
        synchronized void take(long bytes) {
            ownBytes += bytes;
            long allBytes = usedBytes.addAndGet(bytes);
            if (ownBytes > limitBytes)
                throw BadProfileException.tooLarge("it needs over " + (limitBytes >> 20)
                        + " MiB of memory, which is the limit with this server's heap");
            if (bytes <= 0 || allBytes <= limitBytes) return;
            // At once, so that the posts that it met can go on.
            close();
            throw Refusal.busy();
        }

        @Override
        public synchronized void close() {
            usedBytes.addAndGet(-ownBytes);
            ownBytes = 0;
        }
    }
}
