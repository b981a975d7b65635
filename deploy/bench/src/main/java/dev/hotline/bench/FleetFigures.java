package dev.hotline.bench;

import dev.hotline.protocol.BadRecordException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The figures of the simulated fleets. The property {@code hotline.services} gives them another size. */
final class FleetFigures {
    private FleetFigures() {}

    /** Of the kinds that the groups name, or else of both. */
    static void print(Set<String> groups) throws IOException, BadRecordException, InterruptedException {
        boolean namesKind = Stream.of(FleetKind.values()).anyMatch(kind -> groups.contains(kind.label()));
        for (FleetKind kind : FleetKind.values()) {
            if (!namesKind || groups.contains(kind.label()))
                print(
                        new Fleet(
                                kind,
                                Math.max(
                                        Integer.getInteger("hotline.services", kind.serviceCount),
                                        kind.programs.size())),
                        groups);
        }
    }

    private static void print(Fleet fleet, Set<String> groups)
            throws IOException, BadRecordException, InterruptedException {
        fleet.make();
        Benchmarks.print("The %s fleet", fleet.kind().label());
        Baselines baselines = new Baselines(fleet);
        double decodingNanos = baselines.printDecoding();
        if (groups.contains("core") || groups.contains("plain") || groups.contains("threads")) {
            Output output = baselines.newOutput();
            Timed core = CoreFigures.print(fleet, 1, output);
            double coreNanos = 1e9 * core.cpuSeconds() / fleet.samplesOf(Phase.MEASURED);
            Benchmarks.compare("only decoding format 1", "ns", decodingNanos, coreNanos, "no target");
            if (groups.contains("threads")) {
                Timed ofTwo = CoreFigures.print(fleet, 2, baselines.newOutput());
                Benchmarks.compare(
                        "one thread, in wall time", "s", core.wallSeconds(), ofTwo.wallSeconds(), "target 1.8");
            }
            if (groups.contains("plain")) {
                baselines.printPlain(output, coreNanos);
                baselines.printPprof(coreNanos);
            }
        }
        if (groups.contains("scale") && fleet.kind() == FleetKind.UNIFORM) {
            for (int services : List.of(4, 12, 32)) {
                if (services < fleet.serviceCount())
                    CoreFigures.print(new Fleet(fleet.kind(), services), 1, new Output(Set.of()));
            }
        }
        if (!groups.contains("broker")) return;
        // It gives the heap back, for the resolver's process.
        System.gc();
        try (BrokerFigures broker = new BrokerFigures(fleet)) {
            broker.print(decodingNanos, baselines.pprofBytes());
        }
    }

    static long heapBytesFor(Fleet fleet) {
        return (fleet.kind() == FleetKind.UNIFORM ? 3072L : 6144L) << 20;
    }

    /** By the manual: 2.5 times the live tables. */
    static long storeBytesFor(Fleet fleet) {
        return (fleet.kind() == FleetKind.UNIFORM ? 2L : 20L) << 30;
    }
}
