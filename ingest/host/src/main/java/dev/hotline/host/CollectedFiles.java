package dev.hotline.host;

import dev.hotline.host.follow.FilePolicy;
import dev.hotline.host.linux.HeldFile;
import dev.hotline.host.linux.Proc;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;

/**
 * Copies the runtimes' files into a capture, under the pids that perf sees. Those that only the recording asked for are
 * taken away from where they were written.
 */
final class CollectedFiles implements FilePolicy {
    private final Path capture;
    private final RuntimeFlags flags;

    /** Files that the preload has not marked as Hotline's, though it may still do so. */
    private final Set<HeldFile> unmarked = new HashSet<>();

    /** V8 opens its log before its dump, which tells that dump from another runtime's. */
    private final Set<Integer> pidsWithLogs = new HashSet<>();

    private final int ownUser = Proc.of((int) ProcessHandle.current().pid()).owner();

    private int logCount;

    CollectedFiles(Path capture, RuntimeFlags flags) {
        this.capture = capture;
        this.flags = flags;
    }

    /** A file that only the recording asked for loses its name at once, so that the program does not come across it. */
    @Override
    public void found(Proc writer, HeldFile file, Role role) throws IOException {
        switch (role) {
            case JVM_DUMP -> file.unlink();
            case JIT_DUMP, LOG -> {
                if (role == Role.LOG) pidsWithLogs.add(writer.pid());
                // The preload's mark is surest, but `node --test` and a Node that is killed at once never run it.
                boolean isAsked =
                        (role == Role.LOG || pidsWithLogs.contains(writer.pid())) && flags.aloneAskNode(writer);
                if (file.isMarked() || (isAsked && !file.isPrivate())) file.unlink();
                else unmarked.add(file);
            }
            case MAP -> {}
        }
    }

    @Override
    public boolean processesStartAs(int user) {
        return user == ownUser;
    }

    void takeMarked() throws IOException {
        for (HeldFile file : Set.copyOf(unmarked)) {
            if (file.isMarked() && unmarked.remove(file)) file.unlink();
        }
    }

    @Override
    public void finished(int pid, HeldFile file, Role role, boolean processEnded) throws IOException {
        boolean isAsked = unmarked.remove(file) && file.isMarked();
        if (role == Role.JIT_DUMP) pidsWithLogs.remove(pid);
        String name = switch (role) {
            case JIT_DUMP -> "jit-" + pid + ".dump";
            case JVM_DUMP -> "jvm-" + pid + ".dump";
            case LOG -> "isolate-" + ++logCount + "-" + pid + "-v8.log";
            case MAP -> "perf-" + pid + ".map";
        };
        if (isAsked) file.unlink();
        try (OutputStream copy = createPrivate(capture.resolve(name))) {
            Files.copy(file.path(), copy);
        }
    }

    /** Other users may write to the folder while the command runs. A file that is made anew cannot be their link. */
    static OutputStream createPrivate(Path file) throws IOException {
        Files.deleteIfExists(file);
        return Channels.newOutputStream(Files.newByteChannel(
                file,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))));
    }
}
