package dev.hotline.host.jvm;

import dev.hotline.host.linux.Proc;
import dev.hotline.model.Warning;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JVMs that a recorded command leaves running, as build tools do their daemons. */
public final class OutlivingJvms {
    private static final Pattern JFR = Pattern.compile("jvm-(\\d{1,9})\\.jfr");

    private OutlivingJvms() {}

    /** async-profiler would otherwise sample them, and fill the disk, for as long as they live. */
    public static void stopProfilers(Path capture, Consumer<Warning> warnings) throws IOException {
        for (Path file : Proc.list(capture.toRealPath())) {
            Matcher name = JFR.matcher(String.valueOf(file.getFileName()));
            if (!name.matches()) continue;
            Proc proc = Proc.of(Integer.parseInt(name.group(1)));
            try {
                if (proc.openFiles().containsKey(file)) new Jvm(proc).stopAsyncProfiler();
            } catch (IOException e) {
                if (!proc.isGone())
                    warnings.accept(Warning.of(
                            Warning.Kind.SETUP,
                            "process " + proc.pid() + " outlives the command, and async-profiler runs on in it: "
                                    + e.getMessage()));
            }
        }
    }
}
