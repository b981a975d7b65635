package dev.hotline.host;

import dev.hotline.host.linux.Proc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The variables by which a recording asks Node.js and .NET for files, and whether the user asks for them too. */
record RuntimeFlags(Path nodePreload, List<String> command, Map<String, String> callersEnvironment) {
    private static final String NODE = "NODE_OPTIONS";
    private static final Pattern NODE_FLAG = Pattern.compile("(?<!\\S)--(perf[-_]prof|prof|log\\S*)(?![\\w-])");

    private static boolean nodeCanWrite() {
        return Files.isWritable(Path.of(""));
    }

    /** The script that starts Node.js in a folder where it can write. */
    Path privateFiles() {
        return nodePreload.resolveSibling("private-files").toAbsolutePath().normalize();
    }

    List<String> startedCommand() {
        return !nodeCanWrite() && commandIsNode()
                ? Stream.concat(Stream.of(privateFiles().toString()), command.stream())
                        .toList()
                : command;
    }

    boolean reachNode() {
        return nodeCanWrite() || commandIsNode() || command.getFirst().endsWith("/private-files");
    }

    private boolean commandIsNode() {
        return command.getFirst().matches("(.*/)?node(js)?");
    }

    void addTo(Map<String, String> variables, Path capture) {
        if (nodeCanWrite()) variables.merge(NODE, nodeOptions(), (own, ours) -> ours + " " + own);
        variables.put("HOTLINE_CAPTURE", capture.toAbsolutePath().toString());

        // .NET 10's jitdump breaks off at the first whole block of stubs. This lists each stub.
        variables.putIfAbsent("DOTNET_PerfMapStubGranularity", "2");
    }

    private String nodeOptions() {
        String preload =
                nodePreload.toAbsolutePath().toString().replace("\\", "\\\\").replace("\"", "\\\"");
        return "--perf-prof --interpreted-frames-native-stack --require \"" + preload + "\"";
    }

    /** Whether only the recording asked Node.js for files. If the process has gone, the command stands in for it. */
    boolean aloneAskNode(Proc process) {
        Map<String, String> own = process.environment();
        String options = (own.isEmpty() ? callersEnvironment : own).getOrDefault(NODE, "");
        return (own.isEmpty() ? nodeCanWrite() : options.contains(nodeOptions()))
                && !NODE_FLAG
                        .matcher(options.replace(nodeOptions(), "") + " " + argumentsOf(process))
                        .find();
    }

    private String argumentsOf(Proc process) {
        List<String> own = process.arguments();
        return String.join(" ", own.isEmpty() ? command : own);
    }
}
