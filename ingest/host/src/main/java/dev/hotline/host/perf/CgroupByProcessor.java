package dev.hotline.host.perf;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.PerfCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * Samples each processor while it runs any of a cgroup's threads. The period then runs on from one process to the next, so
 * that a brief one gets its share. It needs the right to sample the whole host.
 */
final class CgroupByProcessor implements Reach {
    private final Target.Cgroup cgroup;
    private final List<Channel> channels;
    private final LongConsumer describe;
    private final LongConsumer onLeaving;
    private final long ownPid = ProcessHandle.current().pid();
    private OpenEvents events;
    private Object inode;
    private long earlierNanos;
    private Set<Long> described = Set.of();

    /** {@code describe} is told of each process that is found in the cgroup, and whose start was perhaps not seen. */
    CgroupByProcessor(Target.Cgroup cgroup, List<Channel> channels, LongConsumer describe, LongConsumer onLeaving)
            throws IOException {
        this.cgroup = cgroup;
        this.channels = channels;
        this.describe = describe;
        this.onLeaving = onLeaving;
        inode = inodeOf(cgroup.folder());
        events = open();
        update();
    }

    private static Object inodeOf(Path folder) throws IOException {
        return Files.getAttribute(folder, "unix:ino");
    }

    private OpenEvents open() throws Errno {
        int folder = Libc.open(cgroup.folder(), 0);
        try {
            return new OpenEvents(
                    channels,
                    (event, ring) -> PerfCalls.openOnCgroup(event.toBytes(0), folder, ring.processor, ring.descriptor));
        } finally {
            Libc.close(folder);
        }
    }

    @Override
    public boolean update() throws IOException {
        try {
            // systemd makes a service's cgroup anew when it starts the service again.
            Object present = inodeOf(cgroup.folder());
            if (!present.equals(inode)) {
                OpenEvents reopened = open();
                earlierNanos = cpuNanos();
                events.close();
                events = reopened;
                inode = present;
            }
        } catch (NoSuchFileException _) {
            // It may come back.
        } catch (Errno e) {
            if (Files.exists(cgroup.folder())) throw e;
        }
        Set<Long> members = cgroup.pids();
        members.stream().filter(pid -> !described.contains(pid)).forEach(describe::accept);
        described.stream().filter(pid -> !members.contains(pid)).forEach(onLeaving::accept);
        described = members;
        return true;
    }

    @Override
    public long cpuNanos() throws Errno {
        return earlierNanos + events.count();
    }

    @Override
    public boolean includes(int pid, int threadId) {
        return pid != ownPid;
    }

    @Override
    public void close() {
        events.close();
    }
}
