package dev.hotline.host.jvm;

import dev.hotline.host.follow.Destination;
import dev.hotline.host.linux.HeldFile;
import dev.hotline.model.Warning;
import dev.hotline.producer.ProcessLabels;
import dev.hotline.runtimes.hotspot.VmProfileFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.function.Consumer;

/** Passes on each new snapshot of one JVM's own profiles. */
final class VmProfileFeed {
    private final Destination destination;
    private final Consumer<Warning> warnings;
    private FileTime sentVersion = FileTime.fromMillis(0);

    VmProfileFeed(Destination destination, Consumer<Warning> warnings) {
        this.destination = destination;
        this.warnings = warnings;
    }

    /** {@code ownPid} is the one that the JVM knows itself by. */
    void poll(Path folder, int ownPid, int owner, ProcessLabels labels, boolean deletes) throws IOException {
        try (HeldFile file = HeldFile.ownedBy(owner, folder, "jvm-" + ownPid + ".profiles")) {
            if (file == null) return;
            FileTime version = Files.getLastModifiedTime(file.path());
            if (!version.equals(sentVersion))
                destination.vmProfiles().offer(labels, VmProfileFile.read(file.path(), warnings));
            sentVersion = version;
            if (deletes) file.unlink();
        }
    }
}
