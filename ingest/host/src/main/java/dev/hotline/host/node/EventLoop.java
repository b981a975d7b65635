package dev.hotline.host.node;

import dev.hotline.host.linux.Proc;
import dev.hotline.runtimes.Memory;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads libuv's default loop from outside. The kernel only shows that a signal is caught, and not whether by Node.js or by
 * the program. The layouts are those of every libuv 1.x on 64-bit Linux.
 *
 * <pre>
 *  loop:    16 list of handles   64 epoll descriptor   176 a handle of the type ASYNC
 *  handle:  8 its loop    16 type     32 place in the list     104 the number, for a signal
 * </pre>
 */
final class EventLoop {
    private static final int HANDLES = 16;
    private static final int DESCRIPTOR = 64;
    private static final int OWN_HANDLE = 176;
    private static final int LOOP = 8;
    private static final int TYPE = 16;
    private static final int PLACE = 32;
    private static final int SIGNAL_NUMBER = 104;
    private static final int ASYNC = 1;
    private static final int CHECK = 2;
    private static final int SIGNAL = 16;
    private static final int MAX_HANDLES = 1 << 20;
    private static final int MAX_VARIABLES_BYTES = 4 << 20;
    private static final Pattern OWNER = Pattern.compile(".*/(node(js)?|lib(uv|node)\\.so[.\\d]*)( \\(deleted\\))?");

    private EventLoop() {}

    /** Null if the loop cannot be found, or changes under the reader each time. */
    static @Nullable Set<Integer> handledSignals(Proc process, Memory memory) {
        long loop = find(process, memory);
        Set<Integer> signals = null;
        for (int attempt = 0; loop != 0 && signals == null && attempt < 5; attempt++) signals = signalsOf(loop, memory);
        return signals;
    }

    /** Whether the main thread is now in a system call on the loop's own descriptor. */
    static boolean isWaiting(Proc process, Memory memory) {
        String[] call = process.read("syscall").split(" ", 0);
        long loop = call.length > 3 ? find(process, memory) : 0;
        return loop != 0 && call[1].equals("0x" + Integer.toHexString((int) memory.wordAt(loop + DESCRIPTOR)));
    }

    /** It is a variable of the file that has libuv, so it lies in that one's last mapping or in the zeroed one after it. */
    private static long find(Proc process, Memory memory) {
        boolean followsOwner = false;
        for (String line : process.read("maps").lines().toList()) {
            String[] fields = line.split("[ -]+", 3);
            boolean isOwner = OWNER.matcher(line).matches();
            if ((isOwner || followsOwner) && fields[2].startsWith("rw")) {
                long start = Long.parseUnsignedLong(fields[0], 16);
                ByteBuffer bytes = memory.read(
                        start, Math.clamp(Long.parseUnsignedLong(fields[1], 16) - start, 0, MAX_VARIABLES_BYTES));
                for (int at = 0; at + TYPE + Integer.BYTES <= bytes.limit(); at += Long.BYTES) {
                    long loop = start + at - OWN_HANDLE;
                    if (bytes.getLong(at + LOOP) == loop && bytes.getInt(at + TYPE) == ASYNC && isDefault(loop, memory))
                        return loop;
                }
            }
            followsOwner = isOwner;
        }
        return 0;
    }

    /** Node.js has another static loop for its traces. Only the default one has the handles that run a main thread's timers. */
    private static boolean isDefault(long loop, Memory memory) {
        long place = memory.wordAt(loop + HANDLES);
        for (int count = 0; count < 64 && place != loop + HANDLES; count++, place = memory.wordAt(place)) {
            if ((int) memory.wordAt(place - PLACE + TYPE) == CHECK) return true;
        }
        return false;
    }

    private static @Nullable Set<Integer> signalsOf(long loop, Memory memory) {
        Set<Integer> signals = new HashSet<>();
        long place = memory.wordAt(loop + HANDLES);
        for (int count = 0; place != loop + HANDLES; count++) {
            ByteBuffer handle = memory.read(place - PLACE, SIGNAL_NUMBER + Integer.BYTES);
            if (count == MAX_HANDLES || handle.limit() < PLACE + Long.BYTES || handle.getLong(LOOP) != loop)
                return null;
            if (handle.getInt(TYPE) == SIGNAL && handle.limit() > SIGNAL_NUMBER)
                signals.add(handle.getInt(SIGNAL_NUMBER));
            place = handle.getLong(PLACE);
        }
        return signals;
    }
}
