package dev.hotline.bench;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.protocol.BadRecordException;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** The figures of one simulated fleet. The property {@code hotline.services} makes it smaller than 100 services. */
final class FleetFigures {
    private static final int SERVICES = Integer.getInteger("hotline.services", 100);

    private FleetFigures() {}

    static void print(Set<String> groups) throws IOException, BadRecordException, InterruptedException {
        Fleet fleet = new Fleet(Math.max(SERVICES, Fleet.PROGRAMS.size()));
        fleet.make();
        CoreFigures core = new CoreFigures(fleet);
        try (ScratchFolder store = ScratchFolder.in(Machine.SHARED_MEMORY)) {
            core.printCore(store.path());
            core.printDecoding();
            if (groups.contains("plain")) core.printPlain();
            if (groups.contains("code")) core.printRegistration(store.path());
        }
        if (groups.contains("code")) core.printNewTables();
        if (groups.contains("scale")) printScale(fleet);
        if (!groups.contains("broker")) return;
        // It gives the heap back, for the resolver's process.
        System.gc();
        try (BrokerFigures broker = new BrokerFigures(fleet)) {
            broker.print(core.coreNanos(), core.pprofBytes());
        }
    }

    private static void printScale(Fleet whole) throws IOException, BadRecordException, InterruptedException {
        for (int services : List.of(4, 12, 32)) {
            if (services >= whole.serviceCount()) return;
            try (ScratchFolder store = ScratchFolder.in(Machine.SHARED_MEMORY)) {
                new CoreFigures(new Fleet(services)).printCore(store.path());
            }
        }
    }
}
