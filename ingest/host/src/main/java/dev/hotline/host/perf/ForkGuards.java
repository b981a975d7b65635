package dev.hotline.host.perf;

import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.Proc;
import dev.hotline.perf.records.PerfStream;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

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

    private final Map<Path, Integer> descriptorsByThread = new HashMap<>();
    private final Set<Integer> parents = new HashSet<>();

    /** For each thread that it has now. */
    void guard(int pid) {
        for (Path thread : Proc.list(Path.of("/proc/" + pid + "/task"))) {
            if (descriptorsByThread.size() < MAX_GUARDS)
                descriptorsByThread.computeIfAbsent(
                        thread, _ -> Libc.openDummyEvent(Integer.parseInt(String.valueOf(thread.getFileName()))));
        }
    }

    /** Guards the processes that have forked since the last call. */
    void guardParents() {
        if (parents.isEmpty()) return;
        descriptorsByThread.entrySet().removeIf(guard -> {
            boolean hasGone = !Files.exists(guard.getKey());
            if (hasGone) Libc.close(guard.getValue());
            return hasGone;
        });
        parents.forEach(this::guard);
        parents.clear();
    }

    PerfStream.Listener noticingForks(PerfStream.Listener listener) {
        return new PerfStream.Listener() {
            @Override
            public void change(ProcessChange change) {
                if (change instanceof ProcessChange.Fork fork) parents.add(fork.parentPid());
                listener.change(change);
            }

            @Override
            public void sample(StackSample sample) {
                listener.sample(sample);
            }

            @Override
            public void lost(long recordCount) {
                listener.lost(recordCount);
            }

            @Override
            public boolean wantsSamples() {
                return listener.wantsSamples();
            }
        };
    }

    @Override
    public void close() {
        descriptorsByThread.values().forEach(Libc::close);
        descriptorsByThread.clear();
    }
}
