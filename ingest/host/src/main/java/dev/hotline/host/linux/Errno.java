package dev.hotline.host.linux;

import java.io.IOException;

/** The kernel has refused a call. */
public final class Errno extends IOException {
    public static final int NOT_PERMITTED = 1;
    public static final int NO_SUCH_ENTRY = 2;
    public static final int NO_SUCH_PROCESS = 3;
    public static final int NO_MEMORY = 12;
    public static final int ACCESS_DENIED = 13;
    public static final int NO_SUCH_DEVICE = 19;
    public static final int INVALID = 22;
    public static final int TOO_MANY_FILES = 24;
    public static final int NO_SUCH_CALL = 38;

    private static final long serialVersionUID = 1;

    public final int number;

    public Errno(String call, int number) {
        super(call + " failed with error " + number);
        this.number = number;
    }

    public boolean isForLackOfRights() {
        return number == NOT_PERMITTED || number == ACCESS_DENIED;
    }
}
