package dev.hotline.host.perf;

import dev.hotline.host.linux.Errno;
import dev.hotline.host.linux.PerfCalls;
import dev.hotline.perf.records.EventAttribute;
import java.util.ArrayList;
import java.util.List;

/** The events of one thread, cgroup or host: one for each channel and processor. */
final class OpenEvents implements AutoCloseable {
    interface Opener {
        int open(EventAttribute event, Ring ring) throws Errno;
    }

    private final List<Integer> descriptors = new ArrayList<>();
    private final List<Ring> rings = new ArrayList<>();
    private final int processorCount;

    /** It opens all of them or none. */
    OpenEvents(List<Channel> channels, Opener opener) throws Errno {
        processorCount = channels.getFirst().rings().size();
        try {
            for (Channel channel : channels) {
                for (Ring ring : channel.rings()) {
                    descriptors.add(opener.open(channel.use().event(), ring));
                    rings.add(ring);
                    ring.addWriter(descriptors.getLast());
                    if (channel.use().program() != PerfCalls.NONE)
                        PerfCalls.setProgram(
                                descriptors.getLast(), channel.use().program());
                }
            }
        } catch (Errno e) {
            close();
            throw e;
        }
    }

    int anyDescriptor() {
        return descriptors.getFirst();
    }

    /** What the first channel's event has counted. For a clock, that is the CPU time of all that it follows. */
    long count() throws Errno {
        long sum = 0;
        for (int descriptor : descriptors.subList(0, processorCount)) sum += PerfCalls.count(descriptor);
        return sum;
    }

    @Override
    public void close() {
        while (!descriptors.isEmpty()) rings.removeLast().closeWriter(descriptors.removeLast());
    }
}
