package dev.hotline.host.perf;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.PerfCalls;
import dev.hotline.host.linux.Proc;
import dev.hotline.perf.records.EventAttribute;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps a parent's samples from going to its children.
 *
 * <p>Where a child has inherited all of its parent's events, the kernel swaps the two sets as it switches between them.
 * The part of a period that the parent has run then ends with the child. One more event, which is not inherited and
 * counts nothing, prevents the swap.
 */
final class ForkGuards implements AutoCloseable {
    /** Each is a descriptor, which the agent needs for other things too. */
    private static final int MAX_GUARDS = 4096;

    private final Map<Integer, Integer> descriptorsByThread = new HashMap<>();
    private final Set<Integer> parents = ConcurrentHashMap.newKeySet();

    /** For each thread that it has now. */
    void guard(int pid) {
        for (int threadId : Proc.of(pid).threadIds()) {
            if (descriptorsByThread.size() == MAX_GUARDS || descriptorsByThread.containsKey(threadId)) continue;
            try {
                descriptorsByThread.put(
                        threadId,
                        PerfCalls.open(EventAttribute.IDLE.toBytes(0), threadId, PerfCalls.NONE, PerfCalls.NONE));
            } catch (Errno _) {
                // It has ended, or has become another user's.
            }
        }
    }

    /** From any thread. */
    void noticeParent(int pid) {
        parents.add(pid);
    }

    /** Guards the processes that have forked since the last call. */
    void guardParents() {
        if (parents.isEmpty()) return;
        descriptorsByThread.entrySet().removeIf(guard -> {
            boolean hasGone = !Files.exists(Path.of("/proc/" + guard.getKey()));
            if (hasGone) Libc.close(guard.getValue());
            return hasGone;
        });
        for (int pid : List.copyOf(parents)) {
            parents.remove(pid);
            guard(pid);
        }
    }

    @Override
    public void close() {
        descriptorsByThread.values().forEach(Libc::close);
        descriptorsByThread.clear();
    }
}
