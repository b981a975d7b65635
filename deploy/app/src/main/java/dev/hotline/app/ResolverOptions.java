package dev.hotline.app;

import dev.hotline.app.output.Console;
import dev.hotline.resolver.ResolverSettings;
import dev.hotline.store.code.TableStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import picocli.CommandLine.Option;

/** Where a resolver keeps its tables, and what it keeps apart. */
final class ResolverOptions {
    @Option(
            names = "--store",
            paramLabel = "DIR",
            defaultValue = "/dev/shm/hotline-${sys:user.name}",
            description = "The folder of the shared tables, best in memory. Default: ${DEFAULT-VALUE}.")
    Path storeFolder = Path.of("");

    @Option(
            names = "--store-size",
            paramLabel = "SIZE",
            defaultValue = "512M",
            converter = Converters.StoreSize.class,
            description =
                    "The most that the folder may hold, for all its resolvers together. Default: ${DEFAULT-VALUE}.")
    long storeBytes;

    @Option(
            names = "--stack-budget",
            paramLabel = "N",
            defaultValue = "" + ResolverSettings.DEFAULT_STACK_BUDGET,
            converter = Converters.ZeroOrMore.class,
            description =
                    "The samples of a service, partition and minute whose stacks are kept exactly; 0 keeps no stacks."
                            + " Default: ${DEFAULT-VALUE}.")
    long stackBudget;

    @Option(
            names = "--keep-label",
            paramLabel = "NAME",
            split = ",",
            description = "Count each value of this label apart, as for host, pid or thread.")
    Set<String> keptLabels = new HashSet<>();

    TableStore openStore(Console console) throws IOException {
        return TableStore.shared(storeFolder, storeBytes, TableStore.halfTheHeapBytes(), console::warn);
    }

    ResolverSettings settings() {
        return new ResolverSettings(keptLabels, stackBudget);
    }
}
