package dev.hotline.perf.records;

import dev.hotline.files.CaptureException;
import dev.hotline.files.bytes.FileWindow;
import dev.hotline.model.Warning;
import dev.hotline.runtimes.CodeEntry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A perf.data file, in either form. Opening it reads all but the samples, which are then streamed in order of time, so
 * memory follows the code and not the length of the recording.
 */
public final class PerfData {

    private final Path path;
    private final Consumer<Warning> warnings;
    private final PerfEvents events = new PerfEvents();
    private final Features features = new Features(events);
    private final Survey survey = new Survey(events, features);
    private final FileHeader header;
    private SampledAddresses addresses = survey.sampledAddresses;
    private @Nullable List<StackSample> unwound;

    public PerfData(Path path, Consumer<Warning> warnings) throws IOException {
        this.path = path;
        this.warnings = warnings;
        try (FileWindow file = new FileWindow(path)) {
            header = FileHeader.read(path, file, events, features, warnings);
            try (RecordReader records = new RecordReader(file, header)) {
                survey.read(path, records, warnings);
            }
        }
        if (survey.sampledEvents.stream()
                .anyMatch(event -> event.has(PerfEvent.STACK_USER) && event.stackMachine == null)) {
            warnings.accept(
                    Warning.about(
                            Warning.Kind.SETUP,
                            path,
                            "copies of stacks are unwound only for x86-64 and AArch64, so totals are too low. Record with -g for stacks."));
        } else if (sampleCount() > 0
                && survey.sampledEvents.stream()
                        .noneMatch(event -> event.has(PerfEvent.CALLCHAIN | PerfEvent.STACK_USER))) {
            warnings.accept(Warning.about(
                    Warning.Kind.SETUP,
                    path,
                    "it has no stacks, so charged and total equal self. Record with -g for stacks."));
        }
    }

    /** Whether it was recorded with {@code --call-graph dwarf}, and is yet to be unwound. */
    public boolean hasStackCopies() {
        return unwound == null && survey.sampledEvents.stream().anyMatch(event -> event.stackMachine != null);
    }

    /** From now on these stand for the file's samples, so that no stack is unwound twice. */
    public void replaceSamples(HeldSamples held) {
        unwound = held.samples;
        addresses = held.addresses;
    }

    /** In order of time. The listener must {@linkplain StackSample#copy copy} a sample to keep it. */
    public void forEachSample(Consumer<StackSample> listener) throws IOException {
        if (unwound != null) {
            unwound.forEach(listener);
            return;
        }
        SampleDecoder decoder = new SampleDecoder(events);
        SampleSorter sorter = new SampleSorter(listener);
        try (FileWindow file = new FileWindow(path);
                RecordReader records = new RecordReader(file, header)) {
            for (int block = 0; block < survey.earliestFromBlock.size(); block++) {
                long earliestNanos = survey.earliestFromBlock.getLong(block);
                Consumer<StackSample> toSorter = sorterInput(block, sorter);
                decoder.forgetChainsBefore(earliestNanos);
                readBlock(block, records, decoder, toSorter);
                survey.lateChainsByBlock.getOrDefault(block, List.of()).forEach(chain -> decoder.add(chain, toSorter));
                decoder.abandonTakenBefore(Long.MAX_VALUE, toSorter);
            }
        }
        if (decoder.abandonedCount() > 0) {
            warnings.accept(Warning.about(
                    Warning.Kind.SETUP,
                    path,
                    decoder.abandonedCount() + " samples never got their deferred user frames,"
                            + " which were lost or not yet written when perf stopped. Their stacks count as broken."));
        }
        long lateCount = sorter.finish();
        if (lateCount > 0) {
            warnings.accept(
                    Warning.about(
                            Warning.Kind.SETUP,
                            path,
                            lateCount
                                    + " samples are too far out of order to sort in this heap, so some may be unresolved. A larger heap avoids that."));
        }
    }

    /** In a block that is in order, only a later block can have a sample from before the present one. */
    private Consumer<StackSample> sorterInput(int block, SampleSorter sorter) {
        LongArrayList earliest = survey.earliestFromBlock;
        if (survey.unorderedBlocks.get(block)) return sample -> sorter.add(sample, earliest.getLong(block));
        long laterBlocksNanos = block + 1 < earliest.size() ? earliest.getLong(block + 1) : Long.MAX_VALUE;
        return sample -> sorter.add(sample, Math.min(sample.timeNanos(), laterBlocksNanos));
    }

    /** Reads a block's samples, and the chains among them. The last block also has the chains that follow it. */
    private void readBlock(int block, RecordReader records, SampleDecoder decoder, Consumer<StackSample> out)
            throws IOException {
        long index = (long) block * Survey.BLOCK_SAMPLES;
        long endIndex = Math.min(index + Survey.BLOCK_SAMPLES, survey.sampleRecordCount);
        while (index < endIndex || endIndex == survey.sampleRecordCount) {
            PerfRecord record = records.next();
            if (record == null && index == endIndex) return;
            if (record == null)
                throw new CaptureException(path, records.recordOffset(), "the file changed while it was read");
            UserChain chain = null;
            PerfEvent event = null;
            try {
                if (record.type() == RecordType.USER_CHAIN) chain = survey.userChainOf(record.asBuffer(), index);
                if (record.type() == RecordType.SAMPLE) event = survey.checkedEvent(record);
            } catch (IndexOutOfBoundsException countedByTheSurvey) {
                continue;
            }
            // perf may still be writing the file.
            if (event != null && index == endIndex) return;
            if (chain != null) decoder.add(chain, out);
            if (event != null) decoder.readSample(record, event, Survey.timeOf(record, event, index++), out);
        }
    }

    /** In order of time. */
    public List<ProcessChange> changes() {
        return survey.changes;
    }

    public long sampleCount() {
        return survey.sampleCount;
    }

    public long firstSampleNanos() {
        return survey.firstSampleNanos;
    }

    public long lastSampleNanos() {
        return survey.lastSampleNanos;
    }

    /** Whether the process was sampled, or forked another that may have been. */
    public boolean uses(int pid) {
        return survey.lastUseNanos.containsKey(pid);
    }

    /** After this time nothing needs the process's code. */
    public long lastUseNanos(int pid) {
        return survey.lastUseNanos.get(pid);
    }

    /** Whether it was recorded with {@code -k mono}, and so shares its clock with the runtimes. */
    public boolean usesMonotonicClock() {
        return survey.sampledEvents.stream().allMatch(event -> event.usesMonotonicClock && event.has(PerfEvent.TIME));
    }

    /** From ticks of the processor's counter to the samples' clock, where the recording allows that. */
    public @Nullable LongUnaryOperator ticksToNanos() {
        return survey.sampledEvents.stream().allMatch(event -> event.usesPerfClock) ? survey.ticksToNanos : null;
    }

    /** Whether a frame of any process lies in its range. */
    public boolean hasFramesIn(ProcessChange.Mapping mapping) {
        return addresses.anyIn(mapping.address(), mapping.lastAddress());
    }

    /** Whether Hotline has recorded Python's frames in it. Only its own recordings have chains of any length. */
    public boolean hasMadeUpFrames() {
        return survey.sampledEvents.stream().anyMatch(event -> event.maxStack == Character.MAX_VALUE)
                && addresses.anyIn(CodeEntry.FIRST_ADDRESS, 2 * CodeEntry.FIRST_ADDRESS - 1);
    }

    /** A user address from this one up, before which no process has a frame, or else {@link Long#MAX_VALUE}. */
    public long nextFrameFrom(long address) {
        return addresses.nextFrom(address);
    }

    /** When the recorded host's monotonic clock started, if the recording shows it. */
    public @Nullable Instant monotonicZero() {
        return features.wallMinusClockNanos == null || !usesMonotonicClock()
                ? null
                : Instant.EPOCH.plusNanos(features.wallMinusClockNanos);
    }

    public @Nullable String host() {
        return features.host;
    }

    /** The wall time of a time on the samples' clock, or null if it rests on the date of a copy of the file. */
    public @Nullable Instant dateOf(long timeNanos) throws IOException {
        Duration length = Duration.ofNanos(lastSampleNanos() - firstSampleNanos());
        BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
        Duration writing = Duration.between(
                file.creationTime().toInstant(), file.lastModifiedTime().toInstant());
        // perf writes its file for as long as it records. A copy is written at once, unless it kept the earlier date.
        if (features.wallMinusClockNanos == null && !writing.isNegative() && writing.compareTo(length.dividedBy(2)) < 0)
            return null;
        return end().minusNanos(lastSampleNanos() - Math.max(timeNanos, firstSampleNanos()));
    }

    /** Whether the kernel's mapping starts at {@code _stext}, which may lie after {@code _text}. */
    public boolean kernelStartsAtStext() {
        return survey.kernelStartsAtStext;
    }

    /** When the last sample was taken: by the recording's own clock if it notes one, or else by the file's date. */
    public Instant end() throws IOException {
        return features.wallMinusClockNanos == null
                ? Files.getLastModifiedTime(path).toInstant()
                : Instant.EPOCH.plusNanos(lastSampleNanos() + features.wallMinusClockNanos);
    }

    /** When the last record was written. A process may start and exit after the last sample, and get none. */
    public Instant lastRecordAt() throws IOException {
        if (features.wallMinusClockNanos == null || changes().isEmpty()) return end();
        return end().plusNanos(Math.max(0, changes().getLast().timeNanos() - lastSampleNanos()));
    }

    /** In either byte order, and of any version. */
    public static boolean startsLike(byte[] content) {
        return new String(content, 0, Math.min(content.length, 8), StandardCharsets.ISO_8859_1)
                .matches("PERFILE2|2ELIFREP|PERFFILE");
    }
}
