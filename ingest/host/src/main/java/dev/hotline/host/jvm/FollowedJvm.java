package dev.hotline.host.jvm;

import dev.hotline.host.follow.Destination;
import dev.hotline.host.follow.ProcessNames;
import dev.hotline.host.linux.Libc;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.Warning;
import dev.hotline.producer.ProcessLabels;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One running JVM, whose JFR files and own profiles are picked up from its {@code /tmp}. */
final class FollowedJvm {
    private final Proc proc;
    private final ProcessLabels labels;
    private final int ownPid;
    private final int owner;
    /** A descriptor, since the path leads nowhere once the process has gone. */
    private final int tmp;

    private final @Nullable AttachedProfiler profiler;
    private final @Nullable VmProfileFeed vmProfiles;

    FollowedJvm(Jvm jvm, Sampling sampling, Destination destination, Consumer<Warning> warnings) throws IOException {
        proc = jvm.proc();
        labels = destination
                .names()
                .of(proc.pid(), ProcessNames.Traits.of(proc.read("comm").strip(), proc), null);
        ownPid = proc.ownPid().orElse(proc.pid());
        owner = proc.owner();
        profiler = sampling.needsAttach() ? new AttachedProfiler(jvm, sampling, labels, destination, warnings) : null;
        vmProfiles = sampling.vmProfiles() ? new VmProfileFeed(destination, warnings) : null;
        tmp = Libc.open(proc.resolve(Path.of("/tmp")), Libc.PATH_ONLY);
    }

    boolean isGone() {
        return proc.isGone();
    }

    void poll() throws IOException {
        if (profiler != null) profiler.poll();
        pollVmProfiles(false);
    }

    private void pollVmProfiles(boolean deletes) throws IOException {
        if (vmProfiles != null) vmProfiles.poll(Path.of("/proc/self/fd/" + tmp), ownPid, owner, labels, deletes);
    }

    void finish() throws IOException {
        try (AttachedProfiler _ = profiler) {
            try {
                if (profiler != null) profiler.finish();
            } finally {
                pollVmProfiles(isGone());
            }
        } finally {
            Libc.close(tmp);
        }
    }
}
