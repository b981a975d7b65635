package dev.hotline.store.code;

/** Something has written into a table that was in use, so whatever was read from the store since the last check may be wrong. */
public final class DamagedStoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    DamagedStoreException() {
        super("a table in the shared store was damaged while it was in use");
    }
}
