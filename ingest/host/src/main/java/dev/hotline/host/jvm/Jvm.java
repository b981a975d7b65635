package dev.hotline.host.jvm;

import static java.util.Objects.requireNonNullElse;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import dev.hotline.host.linux.Proc;
import dev.hotline.runtimes.hotspot.JvmDumpReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A running JVM, which libraries can be loaded into. */
public record Jvm(Proc proc) {
    private interface Request {
        void sendTo(VirtualMachine machine) throws IOException, AgentLoadException, AgentInitializationException;
    }

    private static final int SIGQUIT = 3;
    /** HotSpot has more, once it has started. This spares most processes a look at their mappings. */
    private static final int MIN_THREADS = 8;

    /** Empty also for a JVM that is still starting. */
    static Optional<Jvm> of(long pid) {
        Proc proc = Proc.of((int) pid);
        boolean hasThreads = proc.status("Threads").stream().anyMatch(count -> Integer.parseInt(count) >= MIN_THREADS);
        Jvm jvm = new Jvm(proc);
        return hasThreads && proc.mapped("libjvm\\.so").isPresent() ? Optional.of(jvm) : Optional.empty();
    }

    /** Whether an attach is sure to fail. */
    public static boolean refusesAttach(Proc process) {
        return process.wasGiven("+DisableAttachMechanism");
    }

    /** Even one that is still starting. */
    public static boolean hasHotSpotAgent(Proc process) {
        return process.wasGiven(JvmAgents.HOTSPOT_AGENT)
                || process.mapped(JvmDumpReader.FILE_NAME.pattern()).isPresent();
    }

    /** The path that it knows the library by, if it has loaded it. The loader knows that even once the file has gone. */
    Optional<Path> asyncProfiler() {
        return proc.mapped(".*libasyncProfiler.*\\.so");
    }

    void stopAsyncProfiler() throws IOException {
        Optional<Path> library = asyncProfiler();
        // It would otherwise answer on the program's standard output.
        if (library.isPresent()) command(library.get(), "stop,quiet");
    }

    void load(Path library, String options) throws IOException {
        Path seen = proc.resolve(library);
        boolean isOwnUser = proc.owner() == Proc.self().owner();
        if (isOwnUser && Files.exists(seen) && Files.isSameFile(seen, library)) {
            command(library, options);
            return;
        }
        Path inside = Path.of("/tmp", "hotline-" + UUID.randomUUID() + "-" + library.getFileName());
        Path copy = proc.resolve(inside);
        try (OutputStream out = Channels.newOutputStream(Files.newByteChannel(
                copy,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))))) {
            Files.copy(library, out);
        }
        try {
            // Whatever the agent's umask, the JVM's user must read it.
            Files.getFileAttributeView(copy, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                    .setPermissions(PosixFilePermissions.fromString("r--r--r--"));
            command(inside, options);
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    /** To a library that it can read, or has loaded. */
    void command(Path library, String options) throws IOException {
        attached(library, machine -> machine.loadAgentPath(library.toString(), options));
    }

    /** Its system properties, and those that state its arguments. A refusal names the library that needs them. */
    Properties properties(Path library) throws IOException {
        Properties all = new Properties();
        attached(library, machine -> {
            all.putAll(machine.getSystemProperties());
            all.putAll(machine.getAgentProperties());
        });
        return all;
    }

    private void attached(Path library, Request request) throws IOException {
        boolean listens = Files.exists(
                proc.resolve(Path.of("/tmp/.java_pid" + proc.ownPid().orElse(proc.pid()))));
        // An attach starts with SIGQUIT, which would end a JVM that does not catch it.
        if (!listens && !proc.catches(SIGQUIT))
            throw refusal("it catches no SIGQUIT", "Start it without -Xrs and -XX:+DisableAttachMechanism", library);
        try {
            VirtualMachine machine = VirtualMachine.attach(Integer.toString(proc.pid()));
            try {
                request.sendTo(machine);
            } finally {
                machine.detach();
            }
        } catch (AttachNotSupportedException | IOException e) {
            throw refusal(
                    e.getMessage(),
                    "Run as its user or as root, and start it without -XX:+DisableAttachMechanism",
                    library);
        } catch (AgentLoadException e) {
            throw refusal(
                    e.getMessage(),
                    "Start it with -XX:+EnableDynamicAgentLoading, and a /tmp that is not noexec",
                    library);
        } catch (AgentInitializationException e) {
            throw new IOException(
                    library.getFileName() + " did not start in it. The JVM's standard error has the cause.", e);
        }
    }

    private static IOException refusal(@Nullable String cause, String cure, Path library) {
        return new IOException("the JVM refuses an attach ("
                + requireNonNullElse(cause, "no reason").strip() + "). " + cure + "; or load " + library.getFileName()
                + " at its start, with -agentpath.");
    }
}
