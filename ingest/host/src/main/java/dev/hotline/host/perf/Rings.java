package dev.hotline.host.perf;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.PerfCalls;
import dev.hotline.host.python.PythonFrames;
import dev.hotline.model.HostClock;
import dev.hotline.perf.records.EventAttribute;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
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
    /** Nothing wakes the thread when a pause is over. */
    private static final int THINNED_POLL_MILLIS = 50;

    private static final int PAUSE_PER_TIME_TO_PAUSE = 200;
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

    final List<Channel> channels = new ArrayList<>();
    private final PythonFrames python;
    private final HostClock clock;
    private final byte[] record = new byte[1 << 16];
    private @Nullable Throwable failure;
    private boolean isClosed;

    /** The readers are called by one thread at a time. */
    Rings(List<Channel.Use> uses, PythonFrames python, HostClock clock) throws IOException {
        this.python = python;
        this.clock = clock;
        int[] processors = onlineProcessors();
        int maxBytes = Math.max(USUAL_BYTES, Integer.highestOneBit(MAX_BYTES_IN_ALL / processors.length / uses.size()));
        // The kernel limits the memory that a user's buffers may lock, and only a try shows how much is left.
        for (; !open(uses, processors, maxBytes); maxBytes /= 2) {
            if (maxBytes == MIN_BYTES) throw new IOException(Refusals.NO_LOCKED_MEMORY);
        }
    }

    void startEmptying() {
        Thread.ofPlatform().daemon().name("hotline-rings").start(this::emptyUntilClosed);
        python.start(this::empty);
    }

    private static int[] onlineProcessors() throws IOException {
        return Stream.of(Files.readString(Path.of("/sys/devices/system/cpu/online"))
                        .strip()
                        .split(",", -1))
                .map(range -> range.split("-", -1))
                .flatMapToInt(ends ->
                        IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])))
                .toArray();
    }

    private boolean open(List<Channel.Use> uses, int[] processors, int maxBytes) throws Errno {
        try {
            for (Channel.Use use : uses) {
                int parts = use.isThinned() ? 1000 / THINNED_POLL_MILLIS : PARTS_OF_A_SECOND;
                long wantedBytes = (long) use.recordsPerSecond() * EventAttribute.STACK_COPY_BYTES / parts;
                int dataBytes = (int) Math.min(maxBytes, Math.max(USUAL_BYTES, Long.highestOneBit(2 * wantedBytes)));
                channels.add(new Channel(use, new ArrayList<>()));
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
        int[] descriptors = IntStream.concat(
                        all().mapToInt(ring -> ring.descriptor), IntStream.of(python.wakeDescriptor()))
                .toArray();
        boolean isAnyThinned =
                channels.stream().anyMatch(channel -> channel.use().isThinned());
        try {
            do PerfCalls.poll(descriptors, isAnyThinned ? THINNED_POLL_MILLIS : POLL_MILLIS);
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
            for (Ring ring : channel.rings()) {
                int count = ring.read(record, channel.use().reader());
                if (channel.use().isThinned())
                    thin(ring, count * SECOND_NANOS / channel.use().recordsPerSecond());
            }
        }
        python.catchUp();
        return true;
    }

    /** What a second has not used of its allowance is left for a burst. */
    private void thin(Ring ring, long spentNanos) {
        long nowNanos = clock.nowNanos();
        ring.spentUntilNanos = Math.max(ring.spentUntilNanos, nowNanos - SECOND_NANOS) + spentNanos;
        boolean pauses = ring.spentUntilNanos > nowNanos;
        // Turning off the events of many threads takes long, so they then stay off for longer.
        if (ring.setPaused(pauses) && pauses)
            ring.spentUntilNanos += Math.min(SECOND_NANOS, PAUSE_PER_TIME_TO_PAUSE * (clock.nowNanos() - nowNanos));
    }

    /** Gives the first channel's reader a record that the kernel does not write. */
    synchronized void add(byte[] madeUp) {
        channels.getFirst().use().reader().accept(madeUp);
    }

    @Override
    public synchronized void close() {
        if (!isClosed) all().forEach(Ring::close);
        isClosed = true;
    }
}
