package dev.hotline.resolver.kafka;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;
import java.util.function.LongSupplier;

/** How much of a worker's time each service takes in each partition. One that takes most of it needs more partitions. */
final class Load {
    record Heavy(String service, int partition, double threadShare) {}

    private static final long PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final long BUSY_NANOS = PERIOD_NANOS / 20;

    private record Place(String service, int partition) {}

    private final LongSupplier clockNanos;
    private final Map<Place, Long> nanosByPlace = new HashMap<>();
    private long periodStartNanos;
    private long busyNanos;
    private boolean wasBusy;
    private List<Heavy> lastPeriod = List.of();

    Load(LongSupplier clockNanos) {
        this.clockNanos = clockNanos;
        periodStartNanos = clockNanos.getAsLong();
    }

    long nowNanos() {
        return clockNanos.getAsLong();
    }

    void add(String service, int partition, long elapsedNanos) {
        nanosByPlace.merge(new Place(service, partition), elapsedNanos, Long::sum);
        busyNanos += elapsedNanos;
    }

    /** Whether it has worked for a twentieth of a period, in this one or in the last. */
    boolean isBusy() {
        return wasBusy || busyNanos >= BUSY_NANOS;
    }

    /** Its time goes to the services by their rows. */
    void addFlush(int partition, Flush flush) {
        flush.rowsByService.forEach(
                (service, rowCount) -> add(service, partition, flush.elapsedNanos / flush.rowCount() * rowCount));
    }

    /** Each partition's heaviest, in the last whole period. If that had none, in this one so far. */
    List<Heavy> heavyServices() {
        long elapsedNanos = clockNanos.getAsLong() - periodStartNanos;
        if (elapsedNanos < PERIOD_NANOS) return lastPeriod.isEmpty() ? heaviestOver(PERIOD_NANOS) : lastPeriod;
        lastPeriod = heaviestOver(elapsedNanos);
        nanosByPlace.clear();
        wasBusy = busyNanos >= BUSY_NANOS;
        busyNanos = 0;
        periodStartNanos += elapsedNanos;
        return lastPeriod;
    }

    private List<Heavy> heaviestOver(long periodNanos) {
        Map<Integer, Heavy> byPartition = new TreeMap<>();
        nanosByPlace.forEach((place, nanos) -> byPartition.merge(
                place.partition,
                new Heavy(place.service, place.partition, (double) nanos / (double) periodNanos),
                BinaryOperator.maxBy(Comparator.comparingDouble(Heavy::threadShare))));
        return List.copyOf(byPartition.values());
    }
}
