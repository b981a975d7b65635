package dev.hotline.app.local;

import dev.hotline.app.cli.StandardInput;
import dev.hotline.app.output.Console;
import dev.hotline.binaries.symbols.SymbolSettings;
import dev.hotline.perf.capture.Capture;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.runtimes.JitOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say how a capture's frames get their names: symbols, source maps and inference. */
public final class CaptureOptions {
    public static final String PATH_HELP =
            "A perf.data, with what runtimes wrote beside it; a JFR, pprof, OTLP, .cpuprofile or folded file; or a folder with them. - reads a file from standard input.";

    @Mixin
    public SymbolOptions symbols = new SymbolOptions();

    @Option(names = "--no-symbols", description = "Leave native and kernel frames as module and offset.")
    public boolean noSymbols;

    @Option(names = "--no-source-maps", description = "Show JavaScript's positions in the scripts that ran.")
    boolean noSourceMaps;

    @Option(
            names = "--no-infer",
            description =
                    "Show only what runtimes state. With no V8 log, inlined code then stays under the outer function.")
    boolean noInfer;

    public JitOptions jitOptions() {
        return new JitOptions(!noSourceMaps, !noInfer);
    }

    public Capture open(Path path, Console console) throws IOException {
        Capture capture = StandardInput.isNamedBy(path)
                ? StandardInput.read(jitOptions(), console)
                : new Capture(path, jitOptions(), console::warn);
        if (capture.needsUnwinding()) {
            SymbolSettings settings = symbols.settings(console);
            capture.unwind(noSymbols ? settings.withoutServers() : settings, console::showActivity);
            console.clearActivity();
        }
        return capture;
    }

    public List<NativeTable> readSymbols(Capture capture, Console console) throws IOException {
        if (noSymbols) return List.of();
        List<NativeTable> tables = capture.readSymbols(symbols.settings(console), console::showActivity);
        console.clearActivity();
        return tables;
    }
}
