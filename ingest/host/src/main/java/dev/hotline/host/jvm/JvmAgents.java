package dev.hotline.host.jvm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The files that are loaded into JVMs, which the launcher puts in one folder. */
public record JvmAgents(Path folder) {
    static final String PROFILE_AGENT = "hotline-vm-profiles.jar";
    static final String HOTSPOT_AGENT = "libhotline.so";

    public boolean hasHotSpotAgent() {
        return Files.exists(folder.resolve(HOTSPOT_AGENT));
    }

    public Path hotSpotAgent() throws IOException {
        return existing(
                HOTSPOT_AGENT,
                "It needs a C compiler: install one, as with `apt install gcc`, or use --sampler async-profiler.");
    }

    Path asyncProfiler() throws IOException {
        return existing("libasyncProfiler.so", "async-profiler is built for x86-64 and AArch64 alone.");
    }

    Path profileAgent() throws IOException {
        return existing(PROFILE_AGENT, "Run Hotline through its launcher, which builds it.");
    }

    private Path existing(String name, String cure) throws IOException {
        Path file = folder.resolve(name).toAbsolutePath().normalize();
        if (!Files.exists(file)) throw new IOException(file + " is missing. " + cure);
        return file;
    }
}
