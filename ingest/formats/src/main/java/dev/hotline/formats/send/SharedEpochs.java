package dev.hotline.formats.send;

import dev.hotline.formats.Naming;
import dev.hotline.formats.imported.ImportedFrame;
import dev.hotline.formats.imported.ImportedProcess;
import dev.hotline.formats.imported.ImportedProfile;
import dev.hotline.model.Coverage;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProcessLabels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * Keeps an epoch open for each version of a service, so that a frame's code is sent once for all its processes and profiles.
 * A batch names the processes that its samples are of. For one thread.
 */
public final class SharedEpochs {
    /** Short of the producer's own limit, so that the frames which are no longer sampled are forgotten. */
    private static final Duration MAX_AGE = Duration.ofMinutes(45);

    private static final Duration MAX_IDLE = Duration.ofMinutes(5);
    /** Well under a resolver's limit on one service's code, past which it would lose the code of all that epoch's posts. */
    private static final long MAX_EPOCH_BYTES = 64 << 20;

    private record Name(String service, String version) {}

    /**
     * A profile, and how it is to be sent.
     *
     * @param shiftNanos is added to its times
     * @param wanted is asked once for each entry
     */
    public record Shipment(
            ImportedProfile profile,
            Naming naming,
            long shiftNanos,
            Function<ImportedFrame.Mapping, KnownBinary> binaries,
            BiPredicate<ImportedProcess, ImportedProcess.Entry> wanted) {}

    private final HotlineProducer producer;
    private final long budgetBytes;
    private final LongSupplier clockNanos;
    /** The least recently used comes first. */
    private final LinkedHashMap<Name, ServiceEpoch> epochs = new LinkedHashMap<>();

    private long heapBytes;

    /** Past {@code budgetBytes} of heap, the epochs that were used longest ago are closed. */
    public SharedEpochs(HotlineProducer producer, long budgetBytes, LongSupplier clockNanos) {
        this.producer = producer;
        this.budgetBytes = budgetBytes;
        this.clockNanos = clockNanos;
    }

    /** For a profile that no other follows. It leaves no epoch open. */
    public static void sendAlone(HotlineProducer producer, Shipment shipment) {
        new SharedEpochs(producer, 0, () -> 0).send(shipment);
    }

    /** In epochs that no other profile shares. */
    public void sendApart(Shipment shipment) {
        sendAlone(producer, shipment);
    }

    public void send(Shipment shipment) {
        Map<Name, List<ImportedProcess>> processesByName = new LinkedHashMap<>();
        for (ImportedProcess process : shipment.profile.processes()) {
            if (process.entries().isEmpty()) continue;
            Name name =
                    new Name(shipment.naming.serviceOf(process.service), shipment.naming.versionOf(process.version));
            processesByName.computeIfAbsent(name, _ -> new ArrayList<>()).add(process);
        }
        SampleCopier copier = new SampleCopier(shipment);
        long nowNanos = clockNanos.getAsLong();
        processesByName.forEach((name, processes) -> {
            ServiceEpoch epoch = epochs.remove(name);
            if (epoch == null) epoch = open(name, shipment.naming.labelsOf(processes.getFirst()), nowNanos);
            else heapBytes -= epoch.heapBytes();
            copier.copy(processes, epoch);
            epoch.usedNanos = nowNanos;
            if (epoch.heapBytes() > MAX_EPOCH_BYTES) {
                epoch.close();
                return;
            }
            epochs.put(name, epoch);
            heapBytes += epoch.heapBytes();
            while (heapBytes > budgetBytes) close(epochs.pollFirstEntry().getValue());
        });
    }

    /** A resolver counts a service against the quota of the host that named it first, which it reads from the epoch. */
    private ServiceEpoch open(Name name, Map<String, String> firstProcess, long nowNanos) {
        String host = firstProcess.get(Coverage.HOST);
        Map<String, String> labels = host == null ? Map.of() : Map.of(Coverage.HOST, host);
        return new ServiceEpoch(producer, new ProcessLabels(name.service, name.version, labels), nowNanos);
    }

    /** Call every few seconds. */
    public void closeOld() {
        long nowNanos = clockNanos.getAsLong();
        for (Iterator<ServiceEpoch> all = epochs.values().iterator(); all.hasNext(); ) {
            ServiceEpoch epoch = all.next();
            if (nowNanos - epoch.openedNanos < MAX_AGE.toNanos() && nowNanos - epoch.usedNanos < MAX_IDLE.toNanos())
                continue;
            all.remove();
            close(epoch);
        }
    }

    private void close(ServiceEpoch epoch) {
        heapBytes -= epoch.heapBytes();
        epoch.close();
    }
}
