package dev.hotline.app.send;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.cli.FreshWarnings;
import dev.hotline.app.cli.KafkaOptions;
import dev.hotline.app.cli.StatusException;
import dev.hotline.app.cli.Subcommand;
import dev.hotline.app.local.Analysis;
import dev.hotline.app.output.Console;
import dev.hotline.host.Recorder;
import dev.hotline.host.jvm.Sampling;
import dev.hotline.host.linux.Proc;
import dev.hotline.host.linux.Programs;
import dev.hotline.model.HostClock;
import dev.hotline.model.Warning;
import dev.hotline.perf.capture.Capture;
import dev.hotline.producer.HotlineProducer;
import dev.hotline.producer.ProducerException;
import dev.hotline.protocol.Labels;
import dev.hotline.store.profile.Profile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "record",
        header = "Run a command under a profiler, and print its hottest lines.",
        description =
                "It turns on what Node.js and JVMs need, and follows the command's children. java, javac, mvn and mvnw are sampled by async-profiler, and all else by the kernel's perf events. The exit status is the command's.%n",
        footerHeading = "%nExamples:%n",
        footer = {
            "  hotline record -- node app.js",
            "  hotline record --thread main --from 2s -- npm test",
            "  hotline record --event cpu,alloc --vm-profiles -- java -jar app.jar",
            "  hotline record --output capture -- ./server",
            "  hotline record --event cpu,off-cpu -- ./server",
            "  hotline record --bootstrap localhost:9092 --service shop -- python3 app.py"
        })
public final class RecordCommand implements Subcommand {
    private static final int NOT_FOUND = 127;
    private static final long MEMORY_BYTES = 32 << 20;
    private static final Set<String> JVM_COMMANDS = Set.of("java", "javac", "mvn", "mvnw");

    @Parameters(paramLabel = "COMMAND", arity = "1..*", description = "The program, and its arguments.")
    List<String> command = new ArrayList<>();

    @Option(
            names = "--output",
            paramLabel = "DIR",
            description = "Keep a capture in this new folder, for `analyze` on any machine.")
    @Nullable
    Path output;

    @Option(
            names = "--frequency",
            paramLabel = "HZ",
            defaultValue = "999",
            converter = Converters.OneOrMore.class,
            description = "Samples for each CPU second. Default: ${DEFAULT-VALUE}.")
    int hertz;

    @Mixin
    JvmOptions jvm = new JvmOptions();

    @Mixin
    Analysis analysis = new Analysis();

    @Mixin
    KafkaOptions kafka = new KafkaOptions();

    @Mixin
    LabelOptions labels = new LabelOptions();

    @Override
    public void run(Console console) throws IOException, InterruptedException {
        analysis.report.check(console);
        // What can fail is tried before the command runs.
        analysis.filter();
        analysis.reading.symbols.settings(console);
        Map<String, String> environment = callersEnvironment(console);
        if (Programs.find(command.getFirst(), environment).isEmpty()) {
            console.say("error: " + command.getFirst() + ": there is no such program, or it is not executable.");
            throw new StatusException(NOT_FOUND);
        }
        String program = String.valueOf(Path.of(command.getFirst()).getFileName());
        Sampling sampling = jvm.sampling(hertz, JVM_COMMANDS.contains(program));

        try (CaptureFolder written =
                output == null ? CaptureFolder.scratch() : CaptureFolder.kept(output, environment)) {
            Path folder = written.path;
            int status = record(sampling, environment, folder, console);
            written.shutOutOthers();
            if (Proc.list(folder).isEmpty()) {
                console.say(
                        "error: no JVM has written any samples. For other programs, use --sampler perf and --event cpu.");
                throw new StatusException(Math.max(1, status));
            }
            Capture capture = new Capture(
                    folder, analysis.reading.jitOptions(), warning -> warnOfCapture(warning, folder, console));
            if (sampling.vmProfiles() && capture.vmProfilesByPid().isEmpty())
                console.warn(
                        "there are no VM profiles. A JVM writes its first after 15 seconds, or as it ends, unless it is halted or killed.");
            Profile profile = analysis.resolve(capture, requireNonNullElse(labels.service, program), console);
            if (output != null) capture.makeSelfContained();
            analysis.print(profile, capture, console);
            if (status != 0) throw new StatusException(status);
        }
    }

    /** The user has not made this capture, and cannot add to it. The recorder has told of any file that it missed. */
    private static void warnOfCapture(Warning warning, Path folder, Console console) {
        if (warning.kind() != Warning.Kind.MISSING_FILE)
            console.warn(warning.renamed(folder.resolve("perf.data"), "the recording")
                    .renamed(folder, "the recording"));
    }

    private int record(Sampling sampling, Map<String, String> environment, Path folder, Console console)
            throws IOException, InterruptedException {
        Path preload = Path.of(System.getProperty("hotline.home", ""), "deploy/node/log-code.cjs");
        FreshWarnings warnings = new FreshWarnings(console);
        HostClock clock = HostClock.system();
        if (kafka.bootstrap == null)
            return new Recorder(sampling, preload, null, clock, warnings).record(command, environment, folder);
        kafka.cluster().ensureTopics();
        labels.labels.putIfAbsent(Labels.RECORDED_BY, "record");
        LiveLink link = LiveLink.open(
                kafka.cluster(),
                labels,
                analysis.reading,
                HotlineProducer.builder().memoryBudgetBytes(MEMORY_BYTES),
                clock,
                console,
                warnings);
        try {
            return new Recorder(sampling, preload, link.destination(), clock, warnings)
                    .record(command, environment, folder);
        } finally {
            try {
                link.close();
            } catch (ProducerException e) {
                console.warn("not all of it was sent: " + e.getMessage());
            }
        }
    }

    /** The launcher notes what these were before it set them for Java. */
    private static Map<String, String> callersEnvironment(Console console) {
        Map<String, String> environment = new HashMap<>(console.environment());
        if (Boolean.getBoolean("hotline.caller")) {
            for (String name : List.of("LC_ALL", "JAVA_HOME"))
                environment.compute(name, (_, _) -> System.getProperty("hotline.caller." + name));
        }
        return environment;
    }
}
