package dev.hotline.host.perf;

import dev.hotline.host.linux.Errno;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Says why the kernel has refused a perf event, and what cures that. */
final class Refusals {
    static final String NO_LOCKED_MEMORY =
            "the kernel has no locked memory left for this user's sample buffers. Raise `ulimit -l`, or end the user's other profilers.";

    /** The highest values of {@code kernel.perf_event_paranoid} at which any user may sample their own code, the kernel, and the host. */
    private static final int OWN_CODE_LEVEL = 2;

    private static final int KERNEL_LEVEL = 1;
    private static final int HOST_LEVEL = 0;

    private Refusals() {}

    static String ofOwnProcess(Errno refusal) {
        return describe(refusal, "sample", OWN_CODE_LEVEL, paranoia());
    }

    static String ofSwitches(Errno refusal) {
        return describe(refusal, "sample the kernel, as --event off-cpu must", KERNEL_LEVEL, paranoia());
    }

    /** For when sampling our own process has worked. */
    static String ofTarget(Errno refusal, Target target) {
        if (target instanceof Target.Host) return describe(refusal, "sample the whole host", HOST_LEVEL, paranoia());
        return refusal.isForLackOfRights()
                ? "the kernel does not permit this user to sample another's processes, nor those that have changed their user."
                        + " Run as root. In a container, add `--cap-add PERFMON`."
                : ofOwnProcess(refusal);
    }

    private static int paranoia() {
        try {
            return Integer.parseInt(Files.readAllLines(Path.of("/proc/sys/kernel/perf_event_paranoid"))
                    .getFirst());
        } catch (IOException hidden) {
            return Integer.MIN_VALUE;
        }
    }

    static String describe(Errno refusal, String action, int neededLevel, int level) {
        if (refusal.isForLackOfRights()) {
            return "the kernel does not permit this user to " + action + ". "
                    + (level > neededLevel
                            ? "Run `sudo sysctl kernel.perf_event_paranoid=" + neededLevel + "`, which is now " + level
                                    + ", or run as root."
                            : "kernel.perf_event_paranoid allows it, so a seccomp filter or a security module forbids it.")
                    + " In a container, add `--cap-add PERFMON`, or `--security-opt seccomp=unconfined`.";
        }
        return switch (refusal.number) {
            case Errno.TOO_MANY_FILES ->
                "sampling takes a file descriptor for each thread and processor, and there are too few. Raise `ulimit -Hn`.";
            case Errno.NO_SUCH_CALL, Errno.NO_SUCH_ENTRY, Errno.NO_SUCH_DEVICE ->
                "this kernel has no perf events, or a sandbox such as gVisor hides them. A JVM can be sampled with --sampler async-profiler.";
            default ->
                "the kernel cannot " + action + ": " + refusal.getMessage() + ". It needs to be Linux 4.17 or later.";
        };
    }
}
