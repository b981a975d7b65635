package dev.hotline.host.perf;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.PerfCalls;
import dev.hotline.perf.records.EventAttribute;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every processor's buffers, and a thread that empties them as they fill. A buffer may hold only a few milliseconds of
 * samples, so it cannot wait for the thread that unwinds them and reads files.
 */
final class Rings implements AutoCloseable {
    private static final int USUAL_BYTES = 512 << 10;
    private static final int MIN_BYTES = 128 << 10;
    private static final int MAX_BYTES_IN_ALL = 64 << 20;
    /** A buffer is to hold this part of a second's samples. */
    private static final int PARTS_OF_A_SECOND = 4;

    private static final int POLL_MILLIS = 500;

    final List<Channel> channels = new ArrayList<>();
    private final byte[] record = new byte[1 << 16];
    private @Nullable Throwable failure;
    private boolean isClosed;

    /** The readers are called by one thread at a time. */
    Rings(Map<EventAttribute, Consumer<byte[]>> readers, int samplesPerSecond) throws IOException {
        int[] processors = onlineProcessors();
        long wantedBytes = (long) samplesPerSecond * EventAttribute.STACK_COPY_BYTES / PARTS_OF_A_SECOND;
        long roomBytes = MAX_BYTES_IN_ALL / processors.length / readers.size();
        int dataBytes = (int) Math.max(USUAL_BYTES, Math.min(Long.highestOneBit(2 * wantedBytes), Long.highestOneBit(roomBytes)));
        // The kernel limits the memory that a user's buffers may lock, and only a try shows how much is left.
        for (; !open(readers, processors, dataBytes); dataBytes /= 2) {
            if (dataBytes == MIN_BYTES) throw new IOException(Refusals.NO_LOCKED_MEMORY);
        }
        }

    void startEmptying() {
        Thread.ofPlatform().daemon().name("hotline-rings").start(this::emptyUntilClosed);
    }

    private static int[] onlineProcessors() throws IOException {
        return Stream.of(Files.readString(Path.of("/sys/devices/system/cpu/online")).strip().split(",", -1))
                .map(range -> range.split("-", -1))
                .flatMapToInt(ends -> IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])))
                .toArray();
    }

    private boolean open(Map<EventAttribute, Consumer<byte[]>> readers, int[] processors, int dataBytes) throws Errno {
        try {
            for (Map.Entry<EventAttribute, Consumer<byte[]>> reader : readers.entrySet()) {
                channels.add(new Channel(reader.getKey(), new ArrayList<>(), reader.getValue()));
                for (int processor : processors) channels.getLast().rings().add(new Ring(processor, dataBytes));
            }
            return true;
        } catch (Errno e) {
            all().forEach(Ring::close);
            channels.clear();
            if (e.number == Errno.NOT_PERMITTED || e.number == Errno.NO_MEMORY) return false;
            throw e;
        }
    }

    private Stream<Ring> all() {
        return channels.stream().flatMap(channel -> channel.rings().stream());
    }

    private void emptyUntilClosed() {
        int[] descriptors = all().mapToInt(ring -> ring.descriptor).toArray();
        try {
            do PerfCalls.poll(descriptors, POLL_MILLIS);
            while (empty());
        } catch (RuntimeException | OutOfMemoryError e) {
            synchronized (this) {
                failure = e;
            }
        }
    }

    /** From any thread: reads all that the kernel has written so far. Returns false once this is closed. */
    synchronized boolean empty() {
        if (failure != null) throw new IllegalStateException("the kernel's records cannot be read", failure);
        if (isClosed) return false;
        for (Channel channel : channels) {
            for (Ring ring : channel.rings()) ring.read(record, channel.reader());
        }
        return true;
    }

    /** Gives the first channel's reader a record that the kernel does not write. */
    synchronized void add(byte[] madeUp) {
        channels.getFirst().reader().accept(madeUp);
    }

    @Override
    public synchronized void close() {
        if (!isClosed) all().forEach(Ring::close);
        isClosed = true;
    }
}
