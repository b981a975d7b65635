package dev.hotline.host.python;

import static java.util.Objects.requireNonNull;

import dev.hotline.host.linux.Proc;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;

/** As the kernel's functions name one. */
record PidNamespace(long device, long inode) {
    private static final long INITIAL_INODE = 0xEFFFFFFCL;

    static PidNamespace of(Proc process) throws IOException {
        Map<String, Object> identity = Files.readAttributes(process.file("ns/pid"), "unix:dev,ino");
        return new PidNamespace((Long) requireNonNull(identity.get("dev")), (Long) requireNonNull(identity.get("ino")));
    }

    boolean isInitial() {
        return inode == INITIAL_INODE;
    }
}
