package dev.hotline.formats.imported;

/** A profile that cannot be used. The message has the place within it and the cause. */
public final class BadProfileException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Whether the profile was refused only for passing a limit, and was sound as far as it was read. */
    public final boolean isTooLarge;

    public BadProfileException(String cause) {
        this(cause, false);
    }

    private BadProfileException(String cause, boolean isTooLarge) {
        // With no stack trace, since each of a million samples may be bad.
        super(cause, null, false, false);
        this.isTooLarge = isTooLarge;
    }

    public static BadProfileException tooLarge(String cause) {
        return new BadProfileException(cause, true);
    }

    public BadProfileException in(String place) {
        return new BadProfileException(place + ": " + getMessage(), isTooLarge);
    }
}
