package dev.hotline.host.follow;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.formats.imported.SelfDescription;
import dev.hotline.host.linux.Proc;
import dev.hotline.model.Blindspot;
import dev.hotline.model.Limits;
import dev.hotline.producer.ProcessLabels;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Labels a process. What the user has given wins over what the process says of itself.
 *
 * @param service null to take each process's own
 */
public record ProcessNames(
        @Nullable String service, @Nullable String version, Map<String, String> labels) {
    private static final Pattern CONTAINER =
            Pattern.compile("(?m)[/-](\\p{XDigit}{12})\\p{XDigit}{52}(?:\\.scope)?(?:/container)?$");
    private static final Pattern POD = Pattern.compile("[/-]pod(\\p{XDigit}{8}(?:[-_]?\\p{XDigit}+){1,4})");

    /** Throws {@link IllegalArgumentException} if the user's own leave no room for the rest. */
    public ProcessNames {
        Map<String, String> all = new HashMap<>(labels);
        for (String name : List.of("host", "pid", "command", "container", "pod")) all.putIfAbsent(name, "");
        var _ = new ProcessLabels(requireNonNullElse(service, "any"), requireNonNullElse(version, ""), all);
    }

    /** What a process is told by. {@code cgroups} is the text of its file of that name. */
    public record Traits(
            String command,
            List<String> arguments,
            Path workingFolder,
            Map<String, String> environment,
            String cgroups) {
        public static Traits of(String command, Proc process) {
            return new Traits(
                    command,
                    process.arguments(),
                    process.workingFolder(),
                    process.environment(),
                    process.read("cgroup"));
        }
    }

    public ProcessLabels of(int pid, Traits process, @Nullable Blindspot unseen) {
        String command = process.command;
        Map<String, String> environment = process.environment;
        String cgroups = process.cgroups;
        Map<String, String> all = new HashMap<>(Map.of("pid", Integer.toString(pid), "command", command));
        CONTAINER.matcher(cgroups).results().findFirst().ifPresent(id -> all.put("container", id.group(1)));
        // Kubernetes names a pod's host after it. Its cgroup has only its id.
        POD.matcher(cgroups)
                .results()
                .findFirst()
                .ifPresent(id -> all.put(
                        "pod",
                        first(
                                environment.get("POD_NAME"),
                                environment.get("HOSTNAME"),
                                id.group(1).replace('_', '-'))));
        all.putAll(labels);
        if (unseen != null && all.size() < Limits.MAX_LABELS) all.put(Blindspot.LABEL, unseen.labelValue());
        SelfDescription stated = new SelfDescription(environment::get);
        return new ProcessLabels(
                first(
                        service,
                        stated.service(),
                        ServiceName.of(command, process.arguments, process.workingFolder, cgroups),
                        "unknown"),
                first(version, stated.version()),
                all);
    }

    private static String first(@Nullable String... choices) {
        String choice = requireNonNullElse(SelfDescription.first(choices), "");
        return choice.substring(0, Math.min(choice.length(), Limits.MAX_LABEL_CHARS));
    }
}
