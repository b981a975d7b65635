package dev.hotline.app.cli;

import dev.hotline.app.output.Console;
import java.io.IOException;

/** A command, whose flags picocli has filled in. It fails by throwing. */
public interface Subcommand {
    void run(Console console) throws IOException, InterruptedException;
}
