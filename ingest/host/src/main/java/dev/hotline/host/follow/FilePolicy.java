package dev.hotline.host.follow;

import dev.hotline.host.linux.HeldFile;
import dev.hotline.host.linux.Proc;
import dev.hotline.runtimes.state.StateWriter;
import java.io.IOException;
import java.util.Map;

/** What becomes of the files that runtimes write. */
public interface FilePolicy {
    enum Role {
        JIT_DUMP,
        JVM_DUMP,
        LOG,
        MAP
    }

    default void found(Proc writer, HeldFile file, Role role) throws IOException {}

    /** Whether the file is to be shrunk, now that this many bytes of it have been read since it last was. */
    default boolean isOverBudget(HeldFile file, Role role, long readBytes) throws IOException {
        return false;
    }

    /** For a dump and its logs: the state of each one's reader, and how far it has read. */
    default void shrink(HeldFile dump, Map<HeldFile, StateWriter> states, Map<HeldFile, Long> readBytes) {}

    /** The file is no longer followed, because its process has ended or because the profiling has. */
    void finished(int pid, HeldFile file, Role role, boolean processEnded) throws IOException;

    /** Whether every process began as that user, and so may have made that user's files before it gave up its rights. */
    default boolean processesStartAs(int user) {
        return false;
    }
}
