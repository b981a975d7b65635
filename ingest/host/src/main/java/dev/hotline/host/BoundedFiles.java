package dev.hotline.host;

import dev.hotline.host.follow.FilePolicy;
import dev.hotline.host.follow.KeptCode;
import dev.hotline.host.linux.HeldFile;
import dev.hotline.model.Warning;
import dev.hotline.runtimes.state.StateWriter;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Bounds the disk that our preload and our HotSpot agent take: what has been read is given back, and a dead process's
 * files go. Any other file may be another tool's, and is only read.
 */
final class BoundedFiles implements FilePolicy {
    private final long budgetBytes;
    private final Consumer<Warning> warnings;

    BoundedFiles(long budgetBytes, Consumer<Warning> warnings) {
        this.budgetBytes = budgetBytes;
        this.warnings = warnings;
    }

    private static boolean isOurs(HeldFile file, Role role) throws IOException {
        return switch (role) {
            case JVM_DUMP -> true;
            case JIT_DUMP, LOG -> file.isMarked();
            case MAP -> false;
        };
    }

    @Override
    public boolean isOverBudget(HeldFile file, Role role, long readBytes) throws IOException {
        return readBytes >= budgetBytes && isOurs(file, role);
    }

    @Override
    public void shrink(HeldFile dump, Map<HeldFile, StateWriter> states, Map<HeldFile, Long> readBytes) {
        try {
            KeptCode.write(dump, states);
            for (Map.Entry<HeldFile, Long> read : readBytes.entrySet()) {
                HeldFile file = read.getKey();
                if ((file.equals(dump) || file.isMarked()) && !file.release(read.getValue()))
                    warnings.accept(Warning.about(
                            Warning.Kind.SETUP,
                            file.name(),
                            "its space cannot be given back, so it grows until its process ends."));
            }
        } catch (IOException e) {
            warnings.accept(Warning.about(
                    Warning.Kind.SETUP,
                    dump.name(),
                    "its space is not given back, since its code cannot be kept for a later agent: " + e.getMessage()));
        }
    }

    @Override
    public void finished(int pid, HeldFile file, Role role, boolean processEnded) throws IOException {
        if (!processEnded || !isOurs(file, role)) return;
        if (role != Role.LOG) KeptCode.delete(file);
        file.unlink();
    }
}
