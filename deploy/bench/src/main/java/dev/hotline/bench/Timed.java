package dev.hotline.bench;

import dev.hotline.app.cli.ScratchFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What some work took, in all its threads and processes. */
record Timed(double wallSeconds, double cpuSeconds) {
    /** Of a script. It runs in the folder, and may write to the folder {@code $SCRATCH}. */
    static Timed of(Path folder, String script) throws IOException, InterruptedException {
        try (ScratchFolder scratch = ScratchFolder.in(Machine.WORKLOADS.toAbsolutePath())) {
            Machine.run(
                    "bash",
                    "-ec",
                    "set -o pipefail; cd \"$0\"; SCRATCH=$1; TIMEFORMAT='%R %U %S'; { time { " + script
                            + "; } 2>&3; } 3>&2 2>\"$SCRATCH/seconds\"",
                    folder.toString(),
                    scratch.path().toString());
            double[] seconds = Stream.of(Files.readString(scratch.path().resolve("seconds"))
                            .strip()
                            .split(" "))
                    .mapToDouble(Double::parseDouble)
                    .toArray();
            return new Timed(seconds[0], seconds[1] + seconds[2]);
        }
    }
}
