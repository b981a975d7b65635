package dev.hotline.perf.records;

import dev.hotline.model.Warning;
import dev.hotline.protocol.code.MappedModule;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A first pass over a recording, which keeps all that is not a sample. Of the samples it keeps how far out of order they
 * are, so that the second pass can sort them in little memory, whether or not perf marked its rounds.
 */
final class Survey {
    static final int BLOCK_SAMPLES = 1024;

    private static final long NO_BLOCK = -1;

    final List<ProcessChange> changes = new ArrayList<>();
    /** The time of each process's last sample or fork. */
    final Long2LongHashMap lastUseNanos = new Long2LongHashMap(Long.MIN_VALUE);
    /** For each block of samples, the earliest time in it or in any later block. */
    final LongArrayList earliestFromBlock = new LongArrayList();

    /**
     * The deferred chains that come after the block of their first sample has ended, as when its thread slept, by that
     * block. The second pass is given them at its end, so no sample holds up the sorting for longer.
     */
    final Long2ObjectHashMap<List<UserChain>> lateChainsByBlock = new Long2ObjectHashMap<>();

    /** The blocks in which a sample is earlier than the one before it, or waits for a deferred chain. */
    final BitSet unorderedBlocks = new BitSet();

    final Set<PerfEvent> sampledEvents = new HashSet<>();
    final SampledAddresses sampledAddresses = new SampledAddresses();
    long sampleRecordCount;
    /** A record gives a sample for each event that it weighs. */
    long sampleCount;

    long firstSampleNanos = Long.MAX_VALUE;
    long lastSampleNanos;
    boolean kernelStartsAtStext;

    @Nullable
    LongUnaryOperator ticksToNanos;

    private final PerfEvents events;
    private final Features features;
    private final SampleRecords samples = new SampleRecords();
    private final Weights weights;
    private final Long2LongHashMap firstBlockByAwaitedCookie = new Long2LongHashMap(NO_BLOCK);
    private @Nullable PerfEvent previousEvent;
    private long previousNanos;
    private int previousPid;
    private long previousPidsLastNanos = Long.MIN_VALUE;

    private long lostRecords;
    private long lostSamples;
    private long damagedCount;
    private long firstDamagedOffset;

    Survey(PerfEvents events, Features features) {
        this.events = events;
        this.features = features;
        weights = new Weights(events);
    }

    void read(Path path, RecordReader records, Consumer<Warning> warnings) throws IOException {
        for (PerfRecord record = records.next(); record != null; record = records.next()) {
            try {
                if (record.type() == RecordType.SAMPLE) readSample(record);
                else read(record.asBuffer());
            } catch (IndexOutOfBoundsException shorterThanItsFields) {
                if (damagedCount++ == 0) firstDamagedOffset = records.recordOffset();
            }
        }
        used(previousPid, previousPidsLastNanos);
        changes.sort(Comparator.comparingLong(ProcessChange::timeNanos));
        forgetAmbiguousBuildIds();
        changes.replaceAll(this::withBuildId);
        for (int block = earliestFromBlock.size() - 2; block >= 0; block--) {
            earliestFromBlock.setLong(
                    block, Math.min(earliestFromBlock.getLong(block), earliestFromBlock.getLong(block + 1)));
        }
        warn(path, records, warnings);
    }

    private void read(ByteBuffer record) {
        switch (RecordType.of(record)) {
            case RecordType.USER_CHAIN -> readUserChain(record);
            case RecordType.MMAP, RecordType.MMAP2, RecordType.COMM, RecordType.FORK, RecordType.EXIT -> {
                ProcessChange change = ProcessRecords.read(record, events.timeOf(record, lastSampleNanos + 1));
                if (change != null) changes.add(change);
                if (change instanceof ProcessChange.Mapping mapping && mapping.isKernelItself())
                    kernelStartsAtStext = ProcessRecords.pathOf(record).endsWith("_stext");
                if (change instanceof ProcessChange.Fork fork) used(fork.parentPid(), fork.timeNanos());
            }
            case RecordType.LOST -> lostRecords += record.getLong(16);
            case RecordType.LOST_SAMPLES -> lostSamples += record.getLong(8);

            case RecordType.TIME_CONV -> ticksToNanos = tickConversion(record);
            default -> features.readRecord(record);
        }
    }

    private void readSample(PerfRecord record) {
        PerfEvent event = checkedEvent(record);
        long timeNanos = timeOf(record, event, sampleRecordCount);
        int block = (int) (sampleRecordCount / BLOCK_SAMPLES);
        noteTime(timeNanos, block);
        sampleRecordCount++;
        if (!event.equals(previousEvent)) sampledEvents.add(event);
        previousEvent = event;
        samples.read(record, event);
        sampledAddresses.add(samples.addresses(), samples.depth());
        if (samples.cookie() != UserChain.NO_COOKIE) {
            firstBlockByAwaitedCookie.putIfAbsent(samples.cookie(), block);
            unorderedBlocks.set(block);
        }
        sampleCount += weights.read(record, event);
        noteSampled(SampleRecords.pid(record, event), timeNanos);
    }

    private void noteTime(long timeNanos, int block) {
        if (block == earliestFromBlock.size()) {
            earliestFromBlock.addLong(timeNanos);
        } else if (timeNanos < previousNanos) {
            earliestFromBlock.setLong(block, Math.min(earliestFromBlock.getLong(block), timeNanos));
            unorderedBlocks.set(block);
        }
        previousNanos = timeNanos;
        firstSampleNanos = Math.min(firstSampleNanos, timeNanos);
        lastSampleNanos = Math.max(lastSampleNanos, timeNanos);
    }

    /** A process's samples come in runs, and the map hears only of each run's latest. */
    private void noteSampled(int pid, long timeNanos) {
        if (pid != previousPid) {
            used(previousPid, previousPidsLastNanos);
            previousPid = pid;
            previousPidsLastNanos = timeNanos;
        }
        previousPidsLastNanos = Math.max(previousPidsLastNanos, timeNanos);
    }

    private void readUserChain(ByteBuffer record) {
        UserChain chain = userChainOf(record, sampleRecordCount);
        sampledAddresses.add(chain.addresses(), chain.addresses().length);
        long block = firstBlockByAwaitedCookie.remove(chain.cookie());
        if (block != NO_BLOCK && sampleRecordCount / BLOCK_SAMPLES > block)
            lateChainsByBlock.computeIfAbsent(block, _ -> new ArrayList<>()).add(chain);
    }

    /** Throws {@link IndexOutOfBoundsException} for a record that cannot be read, the same in both passes. */
    UserChain userChainOf(ByteBuffer record, long samplesBefore) {
        return UserChain.read(record, events.timeOf(record, samplesBefore));
    }

    /** Throws {@link IndexOutOfBoundsException} for a sample that cannot be read, the same in both passes. */
    PerfEvent checkedEvent(PerfRecord record) {
        PerfEvent event = events.ofSample(record);
        if (event == null) throw new IndexOutOfBoundsException("no event has the sample's id");
        SampleRecords.chainLength(record, event);
        if (timeOf(record, event, 0) >>> 62 != 0) throw new IndexOutOfBoundsException("no clock has run for 146 years");
        return event;
    }

    /** A recording without times is taken in the order of its file. */
    static long timeOf(PerfRecord record, PerfEvent event, long sampleIndex) {
        return event.timeAt == PerfEvent.ABSENT ? sampleIndex + 1 : record.longAt(event.timeAt);
    }

    private void used(int pid, long timeNanos) {
        if (timeNanos > lastUseNanos.get(pid)) lastUseNanos.put(pid, timeNanos);
    }

    /** (header, u64 shift, u64 multiplier, u64 zero), and from newer perf (u64 cycles, u64 mask, u8, u8 isShort) */
    private static @Nullable LongUnaryOperator tickConversion(ByteBuffer record) {
        long shift = record.getLong(8);
        long multiplier = record.getLong(16);
        long zeroNanos = record.getLong(24);
        boolean isShort = record.limit() > 49 && record.get(49) != 0;
        long base = isShort ? record.getLong(32) : 0;
        long mask = isShort ? record.getLong(40) : -1;
        if (multiplier == 0) return null;
        return rawTicks -> {
            long ticks = base + ((rawTicks - base) & mask);
            return zeroNanos
                    + (ticks >>> shift) * multiplier
                    + (((ticks & ((1L << shift) - 1)) * multiplier) >>> shift);
        };
    }

    /** perf lists one id for a path, though it held several files: in turn, or in different containers. */
    private void forgetAmbiguousBuildIds() {
        Map<String, Long> inodes = new HashMap<>();
        for (ProcessChange change : changes) {
            if (!(change instanceof ProcessChange.Mapping mapping) || mapping.inode() == 0) continue;
            String path = mapping.module().path();
            if (path != null && inodes.computeIfAbsent(path, _ -> mapping.inode()) != mapping.inode())
                features.buildIdsByPath.remove(path);
        }
    }

    private ProcessChange withBuildId(ProcessChange change) {
        if (!(change instanceof ProcessChange.Mapping mapping)
                || mapping.module().buildId() != null) return change;
        MappedModule module = mapping.module();
        String buildId = features.buildIdsByPath.get(module.path());
        if (buildId == null || buildId.isEmpty()) return change;
        return mapping.of(
                new MappedModule(module.path(), buildId, module.kind(), module.fileOffsets()), mapping.moduleOffset());
    }

    private void warn(Path path, RecordReader records, Consumer<Warning> warnings) {
        if (records.stopCause() != null) {
            warnings.accept(Warning.damageAt(
                    path,
                    records.recordOffset(),
                    records.stopCause() + ". The " + sampleCount + " samples before it are used."));
        }
        if (damagedCount > 0) {
            warnings.accept(Warning.damageAt(
                    path,
                    firstDamagedOffset,
                    "a record is damaged, or belongs to no event. Records skipped: " + damagedCount + "."));
        }
        if (weights.unreadableCount() > 0) {
            warnings.accept(Warning.about(
                    Warning.Kind.LOSS,
                    path,
                    weights.unreadableCount() + " periods or counter values are left out, since"
                            + " they belong to no event or are 2^47 or more."));
        }
        for (PerfEvent event : events.all()) {
            if (!sampledEvents.contains(event) || !event.lacksItsVaryingPeriods()) continue;
            warnings.accept(Warning.about(
                    Warning.Kind.SETUP,
                    path,
                    event.name + " was sampled at a frequency with no periods, so each sample"
                            + " counts as 1 and its shares may be wrong. Record without --no-period."));
        }
        // The second is a part of the first, so they are never added.
        String cure = " A larger buffer (perf record -m) or a lower rate (-F) avoids that.";
        if (lostRecords > 0)
            warnings.accept(Warning.about(
                    Warning.Kind.LOSS,
                    path,
                    "perf lost " + lostRecords + " records, which may include mappings." + cure));
        if (lostSamples > 0)
            warnings.accept(Warning.about(Warning.Kind.LOSS, path, "perf lost " + lostSamples + " samples." + cure));
    }
}
