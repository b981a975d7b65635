package dev.hotline.protocol;

import dev.hotline.model.Limits;
import dev.hotline.model.Reason;
import org.jspecify.annotations.Nullable;

/** A record that cannot be used. The message gives the cause; the reader that catches it adds the place. */
public sealed class BadRecordException extends Exception {
    private static final long serialVersionUID = 1;

    public BadRecordException(String cause) {
        super(cause);
    }

    public BadRecordException(String cause, Exception detail) {
        super(cause + ": " + detail.getMessage(), detail);
    }

    /** The record may be sound, and was perhaps taken at another time: its reader has no room for it now. */
    public static final class PastQuota extends BadRecordException {
        private static final long serialVersionUID = 1;

        public PastQuota(String cause) {
            super(cause);
        }
    }

    public static void checkFormat(long format) throws BadRecordException {
        if (format != Limits.FORMAT) {
            throw new BadRecordException("format is " + format + "; this release reads format " + Limits.FORMAT);
        }
    }

    /** For code and batches. */
    public static void checkInputFormat(long format) throws BadRecordException {
        if (format != Limits.FORMAT && format != Limits.ENTRY_FORMAT)
            throw new BadRecordException("format is " + format + "; this release reads formats " + Limits.FORMAT
                    + " and " + Limits.ENTRY_FORMAT);
    }

    public static @Nullable Reason checkedReason(@Nullable String label) throws BadRecordException {
        if (label == null) return null;
        try {
            return Reason.ofLabel(label);
        } catch (IllegalArgumentException unknown) {
            throw new BadRecordException(String.valueOf(unknown.getMessage()));
        }
    }

    public static void checkSize(byte[] record) throws BadRecordException {
        if (record.length > Limits.MAX_READ_RECORD_BYTES)
            throw new BadRecordException(
                    "it has " + record.length + " bytes; the limit is " + Limits.MAX_READ_RECORD_BYTES);
    }

    public static void checkLength(String what, String text, int maxChars) throws BadRecordException {
        if (text.length() > maxChars) {
            throw new BadRecordException(what + " has " + text.length() + " characters; the limit is " + maxChars);
        }
    }
}
