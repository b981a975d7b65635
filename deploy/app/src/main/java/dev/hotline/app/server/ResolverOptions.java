package dev.hotline.app.server;

import dev.hotline.app.cli.Converters;
import dev.hotline.app.output.Console;
import dev.hotline.resolver.settings.Quotas;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.code.TableStore;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where a resolver keeps its tables, and what it keeps apart. */
final class ResolverOptions {
    @Mixin
    StoreOptions store = new StoreOptions();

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

    @Option(
            names = "--service-memory",
            paramLabel = "SIZE",
            converter = Converters.StoreSize.class,
            description =
                    "The most that one service's code may take. Past it, its code is rejected. Default: a quarter of the heap.")
    long serviceBytes = Runtime.getRuntime().maxMemory() / 4;

    @Option(
            names = "--threads",
            paramLabel = "N",
            converter = Converters.OneOrMore.class,
            description = "How many threads count, each with partitions of its own. Default: one for each core.")
    int threadCount = Runtime.getRuntime().availableProcessors();

    TableStore openStore(Console console) throws IOException {
        return TableStore.shared(store.folder, store.sizeBytes, TableStore.halfTheHeapBytes(), console::warn);
    }

    ResolverSettings settings(Duration epochLimit) {
        return new ResolverSettings(keptLabels, stackBudget, Quotas.forFleet(serviceBytes, epochLimit));
    }
}
