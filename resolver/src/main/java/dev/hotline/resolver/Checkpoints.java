package dev.hotline.resolver;

import static java.util.Objects.requireNonNull;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.wire.Checkpoint;
import dev.hotline.resolver.count.Service;
import dev.hotline.resolver.epoch.EpochCode;
import dev.hotline.resolver.epoch.NumberedCode;
import dev.hotline.resolver.epoch.ServiceCode;
import dev.hotline.resolver.frame.Target;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Saves a partition's open epochs, and restores them from the tables that the store still has. */
public final class Checkpoints {
    private Checkpoints() {}

    public static void save(PartitionResolver partition, Checkpoint.Builder checkpoint) {
        Map<ServiceCode, Integer> indexes = new HashMap<>();
        partition.epochs.forEach((id, epoch) -> {
            if (indexes.putIfAbsent(epoch.service, indexes.size()) == null) {
                Checkpoint.Service.Builder service =
                        Checkpoint.Service.newBuilder().setEpoch(partition.serviceOf(epoch).firstEpoch);
                epoch.service.targets().saveTo(service);
                checkpoint.addServices(service);
            }
            Checkpoint.OpenEpoch.Builder saved = Checkpoint.OpenEpoch.newBuilder()
                    .setIdHigh(id.high())
                    .setIdLow(id.low())
                    .setService(requireNonNull(indexes.get(epoch.service)))
                    .setOpeningOffset(epoch.opening.offset())
                    .setOpeningMillis(epoch.opening.kafkaTimeMillis())
                    .setClosingBatchOffset(epoch.closingBatchOffset);
            if (epoch instanceof NumberedCode numbered) saved.setEntries(numbered.save());
            checkpoint.addEpochs(saved);
        });
    }

    /**
     * For a partition that has been given no record yet. Returns the offset from which it must be given code: the
     * checkpoint's own, or else the opening of the first epoch that could not be restored. What it already has of those
     * records, it passes over as repeats.
     */
    public static long restore(Checkpoint checkpoint, PartitionResolver partition) {
        long codeOffset = checkpoint.getNextCodeOffset();
        List<RestoredService> services = checkpoint.getServicesList().stream()
                .map(saved -> new RestoredService(saved, partition))
                .toList();
        for (Checkpoint.OpenEpoch saved : checkpoint.getEpochsList()) {
            if (partition.hasCounted(saved.getClosingBatchOffset())) continue;
            EpochCode epoch = services.get(saved.getService()).restore(saved);
            if (epoch == null) codeOffset = Math.min(codeOffset, saved.getOpeningOffset());
            else partition.addRestored(new EpochId(saved.getIdHigh(), saved.getIdLow()), epoch);
        }
        services.forEach(RestoredService::releaseTargets);
        return codeOffset;
    }

    /** Holds a service's targets, by their saved ids, until its epochs do. */
    private static final class RestoredService {
        private final Int2ObjectHashMap<Target> targets = new Int2ObjectHashMap<>();
        private @Nullable Service service;

        RestoredService(Checkpoint.Service saved, PartitionResolver partition) {
            try {
                service = partition.service(saved.getEpoch());
            } catch (BadRecordException _) {
                // It is past a quota, which its records will report as they are read again.
                return;
            }
            for (Checkpoint.Target target : saved.getTargetsList()) {
                Target found = service.targets().acquire(target);
                if (found != null) targets.put(target.getId(), found);
            }
        }

        @Nullable
        EpochCode restore(Checkpoint.OpenEpoch saved) {
            if (service == null || !saved.hasEntries()) return null;
            try {
                EpochCode epoch = NumberedCode.restore(
                        saved.getEntries(),
                        targets,
                        service.code,
                        new EpochCode.Opening(saved.getOpeningOffset(), saved.getOpeningMillis()));
                if (epoch != null) epoch.closingBatchOffset = saved.getClosingBatchOffset();
                return epoch;
            } catch (IOException e) {
                throw new IllegalStateException("a checkpoint passed its checksum, and is not whole", e);
            }
        }

        void releaseTargets() {
            for (Target target : targets.values())
                requireNonNull(service).targets().release(target.id);
        }
    }
}
