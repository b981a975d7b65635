package dev.hotline.model;

import org.jspecify.annotations.Nullable;

/**
 * Something that the user should know, after which the work goes on. {@link #toString} is the sentence that they read.
 *
 * @param source the file, process, topic or server that it is about
 * @param within where in that, such as {@code byte 12}
 * @param cause what is wrong, and the cure if there is one
 */
public record Warning(
        Kind kind, @Nullable String source, @Nullable String within, String cause) {
    /** What sort of trouble it is. */
    public enum Kind {
        /** Some input cannot be read, and is passed over. */
        DAMAGE,
        /** A file that a runtime wrote is not in the capture. */
        MISSING_FILE,
        /** Samples are counted, but some of their names or lines will be unknown. */
        UNNAMED,
        /** Samples or records are left out. */
        LOSS,
        /** Kafka or another server fails or does not answer. */
        OUTAGE,
        /** A flag, a permission or a limit is in the way. */
        SETUP
    }

    public static Warning of(Kind kind, String cause) {
        return new Warning(kind, null, null, cause);
    }

    public static Warning about(Kind kind, Object source, String cause) {
        return new Warning(kind, source.toString(), null, cause);
    }

    public static Warning at(Kind kind, Object source, String within, String cause) {
        return new Warning(kind, source.toString(), within, cause);
    }

    public static Warning damageAt(Object file, long fileOffset, String cause) {
        return at(Kind.DAMAGE, file, "byte " + fileOffset, cause);
    }

    /** For a file that the user knows by another name than its reader does. A warning about any other stays as it is. */
    public Warning renamed(Object file, String name) {
        return file.toString().equals(source) ? new Warning(kind, name, within, cause) : this;
    }

    public Warning followedBy(String more) {
        return new Warning(kind, source, within, cause + more);
    }

    @Override
    public String toString() {
        return source == null ? cause : source + (within == null ? "" : ", " + within) + ": " + cause;
    }
}
