package dev.hotline.host.follow;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Names a service that gives itself no name. A runtime's command, such as {@code node}, would not tell it from the others. */
final class ServiceName {
    private static final Pattern UNIT = Pattern.compile("(?m)/(?!user@)([^/@\\n]+)(?:@[^/\\n]*)?\\.service$");
    private static final Pattern PYTHON_MODULE = Pattern.compile("-[bBdEiIOPqsSuvx]*m(.*)");
    private static final Pattern SUFFIX = Pattern.compile("(-\\d[\\w.-]*)?\\.[jw]ar$|\\.([cm]?[jt]s|pyc?|pyz|java)$");

    /** What many programs, or their folders, are called. One with a number may be that of a release. */
    private static final Pattern COMMON = Pattern.compile(
            "(?i)app|application|index|main|__main__|server|start|run|cli|www|manage|dist|src|s?bin|lib|build|out|target"
                    + "|current|releases?|\\.bin|node_modules|usr|srv|opt|home|root|tmp|var|v?\\d.*|.*\\d{4}.*");

    private enum Launcher {
        NODE(
                "node(js)?|(node-)?MainThread",
                "-[rC]|--(require|import|(experimental-)?loader|conditions|title|env-file.*|inspect-port|watch-path)",
                "-[ep]e?|--(eval|print)(=.*)?|-"),
        PYTHON("python[\\d.]*t?", "-[WX]|--check-hash-based-pycs", "-[bBdEiIOPqsSuvx]*c.*|-"),
        JAVA(
                "java",
                "-cp|-classpath|-p|--(class-path|(upgrade-)?module-path|add-\\w+|limit-modules|patch-module|enable-native-access|source)",
                "-version");

        final Pattern command;
        final Pattern takesValue;
        final Pattern runsNoFile;

        Launcher(String command, String takesValue, String runsNoFile) {
            this.command = Pattern.compile(command);
            this.takesValue = Pattern.compile(takesValue);
            this.runsNoFile = Pattern.compile(runsNoFile, Pattern.DOTALL);
        }
    }

    private ServiceName() {}

    /** {@code arguments} start with the program. The result is the command itself unless that is a runtime's. */
    static String of(String command, List<String> arguments, Path workingFolder, String cgroups) {
        Launcher launcher = Stream.of(Launcher.values())
                .filter(each -> each.command.matcher(command).matches())
                .findFirst()
                .orElse(null);
        if (launcher == null) return command;
        String program = arguments.isEmpty() ? "" : arguments.getFirst().replaceFirst("(?s).*/", "");
        // The process may have gone on to another program, or have written a title over its arguments.
        List<String> names = launcher.command.matcher(program).matches()
                ? namesOf(launcher, arguments.subList(1, arguments.size()), workingFolder)
                : List.of();
        Stream<String> unit = UNIT.matcher(cgroups).results().map(found -> found.group(1));
        return Stream.concat(Stream.concat(names.stream().limit(1), unit), names.stream())
                .filter(name -> !name.isEmpty() && !COMMON.matcher(name).matches())
                .findFirst()
                .orElse(names.isEmpty() ? command : names.getFirst());
    }

    /** What it runs, and then the folders around that, from the inside. */
    private static List<String> namesOf(Launcher launcher, List<String> arguments, Path workingFolder) {
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            Matcher module = PYTHON_MODULE.matcher(argument);
            if (launcher == Launcher.PYTHON && module.matches())
                return withFolders(
                        module.group(1).isEmpty() && rest.hasNext() ? rest.next() : module.group(1), workingFolder);
            if (launcher.runsNoFile.matcher(argument).matches()) break;
            if (launcher.takesValue.matcher(argument).matches() && rest.hasNext()) rest.next();
            if (argument.startsWith("-") || argument.startsWith("@")) continue;
            if (launcher == Launcher.JAVA && !SUFFIX.matcher(argument).find())
                return withFolders(argument.replaceFirst("(?s).*/", ""), workingFolder);
            Path file = workingFolder.resolve(argument).normalize();
            return withFolders(
                    SUFFIX.matcher(Objects.toString(file.getFileName(), "")).replaceFirst(""),
                    requireNonNullElse(file.getParent(), file));
        }
        return List.of();
    }

    private static List<String> withFolders(String name, Path folder) {
        List<String> names = new ArrayList<>();
        folder.forEach(part -> names.add(part.toString()));
        names.add(name);
        return names.reversed();
    }
}
