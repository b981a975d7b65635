package dev.hotline.files.bytes;

/**
 * Part of a binary is not as its format says. Reading past a section's end throws {@link IndexOutOfBoundsException}
 * instead; whoever can go on without the part catches both, and adds the place.
 */
public final class DamagedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DamagedException(String cause) {
        super(cause);
    }

    public static String causeOf(RuntimeException damage) {
        return damage instanceof DamagedException
                ? String.valueOf(damage.getMessage())
                : "it points outside its section";
    }
}
