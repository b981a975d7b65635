package dev.hotline.model;

import java.time.Duration;
import java.util.List;

/** What one record may hold. The producer stays within these, and the resolver rejects a record that does not. */
public final class Limits {
    /** The version that records carry. In code and batches of this format, frames are addresses. */
    public static final int FORMAT = 1;

    /** The version of code and batches in which a frame is an offset in a numbered entry. The client writes it. */
    public static final int ENTRY_FORMAT = 2;

    /** Leaves room for Kafka's framing below its default of 1 MiB. */
    public static final int MAX_RECORD_BYTES = 1_000_000;

    /** Kafka's own limit is on compressed bytes. */
    public static final int MAX_READ_RECORD_BYTES = 1 << 20;

    /** Past this the broker refuses a producer's record, since a reader unpacks one before it can know its size. */
    public static final int MAX_UNPACKED_RECORD_BYTES = 2 * MAX_READ_RECORD_BYTES;

    /** Leaves room in a code record for the largest epoch. */
    public static final int MAX_TABLE_BYTES = 900_000;

    /** A binary's table, which travels in chunks of {@link #MAX_TABLE_BYTES}. */
    public static final int MAX_NATIVE_TABLE_BYTES = 1 << 30;

    /** The sizes of a page that Linux has on x86-64 and AArch64, in bytes. */
    public static final List<Long> PAGE_SIZES = List.of(4096L, 16_384L, 65_536L);

    public static final int MAX_TEXT_CHARS = 4096;
    public static final int MAX_LABELS = 32;
    public static final int MAX_LABEL_CHARS = 256;
    public static final int MAX_STACK_DEPTH = 4096;
    public static final int MAX_INLINE_DEPTH = 256;
    public static final int MAX_BATCH_SAMPLES = 65_536;

    /** Of a batch whose epoch is shared. */
    public static final int MAX_BATCH_PROCESSES = 16_384;
    /** Distinct frames, in a batch of {@link #ENTRY_FORMAT}. */
    public static final int MAX_BATCH_FRAMES = 65_536;

    /** A sample weighs less than 2 to this power, so that a batch's sum fits a long. */
    public static final int MAX_WEIGHT_BITS = 47;

    /** How long after its opening, in Kafka time, an epoch's batches are still resolved. */
    public static final Duration EPOCH_LIMIT = Duration.ofMinutes(75);

    /** How far a sample's time may lie ahead of its record's Kafka time. */
    public static final Duration MAX_AHEAD = Duration.ofMinutes(10);

    /** Loads, moves, unloads and mappings. */
    public static final int MAX_EPOCH_CHANGES = 5_000_000;

    private Limits() {}

    /** Shortens a name, such as a regular expression's source, that is longer than a record may hold. */
    public static String clip(String text) {
        return clip(text, MAX_TEXT_CHARS);
    }

    public static String clip(String text, int maxChars) {
        if (text.length() <= maxChars) return text;
        int end = maxChars - 1;
        return text.substring(0, Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end) + "…";
    }
}
