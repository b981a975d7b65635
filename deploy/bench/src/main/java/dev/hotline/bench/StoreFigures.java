package dev.hotline.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.TableColumns;
import dev.hotline.protocol.table.TableName;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.code.table.Table;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** Random lookups in the shared store, in the CPU time of the reading thread: by table size, and while another process writes. */
public final class StoreFigures {
    private static final long STORE_BYTES = 2L << 30;
    private static final int ROW_BYTES = 24;
    private static final int LOOKUPS = 1 << 20;
    private static final int ROUNDS = 12;
    /** About twenty times what a fleet brings. */
    private static final int TABLES_PER_MILLI = 20;

    private StoreFigures() {}

    static void print() throws IOException, BadRecordException, InterruptedException {
        try (ScratchFolder folder = ScratchFolder.in(Machine.SHARED_MEMORY);
                TableStore store = TableStore.shared(folder.path(), STORE_BYTES, 0, Benchmarks::warn)) {
            for (int rows = 100; rows <= 10_000_000; rows *= 10) {
                Table table = add(store, "read", rows);
                lookupNanos(table);
                Benchmarks.print("Lookup among %,d rows: %.1f ns", rows, lookupNanos(table));
            }
            printWhileWriting(add(store, "read", 100_000), folder.path());
        }
    }

    private static void printWhileWriting(Table table, Path folder) throws IOException {
        Process writer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + Machine.HOME.resolve("deploy/jvm.options"),
                        "-Xmx256m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        StoreFigures.class.getName(),
                        folder.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        double aloneNanos = 0;
        double besideNanos = 0;
        long tableCount = 0;
        try (BufferedWriter orders = writer.outputWriter();
                BufferedReader answers = writer.inputReader()) {
            for (int round = 0; round < ROUNDS; round++) {
                answers.readLine();
                aloneNanos += lookupNanos(table) / ROUNDS;
                orders.append("write\n").flush();
                besideNanos += lookupNanos(table) / ROUNDS;
                orders.append("rest\n").flush();
                tableCount = Long.parseLong(String.valueOf(answers.readLine()));
            }
        }
        writer.onExit().join();
        Benchmarks.print("Lookup while another process writes %,d tables: %.1f ns", tableCount, besideNanos);
        Benchmarks.compare("a lone reader", "ns", aloneNanos, besideNanos, "target 0.9");
    }

    /** The writer, which adds tables from each odd line of its input until the next. */
    public static void main(String[] folder) throws IOException, BadRecordException, InterruptedException {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (TableStore store = TableStore.shared(Path.of(folder[0]), STORE_BYTES, 0, Benchmarks::warn)) {
            for (long count = 0; ; System.out.println(count)) {
                System.out.println("ready");
                if (orders.readLine() == null) return;
                while (!orders.ready()) {
                    add(store, "written" + count, 50);
                    if (++count % TABLES_PER_MILLI == 0) Thread.sleep(1);
                }
                orders.readLine();
            }
        }
    }

    private static Table add(TableStore store, String name, int rows) throws BadRecordException {
        TableColumns columns = new TableColumns();
        int function = columns.function(columns.string(name), 0, 0, 0);
        SplittableRandom random = new SplittableRandom(rows);
        for (int row = 0; row < rows; row++)
            columns.row(
                    row * ROW_BYTES + random.nextInt(ROW_BYTES), columns.position(function, 0, 1 + row % 5000, 0, 0));
        ByteString wire = columns.encode(function);
        return store.acquire(TableName.of(wire), wire).table();
    }

    private static double lookupNanos(Table table) {
        int[] offsets = new SplittableRandom(1)
                .ints(LOOKUPS, 0, table.rowCount() * ROW_BYTES)
                .toArray();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long startNanos = threads.getCurrentThreadCpuTime();
        for (int round = 0; round < ROUNDS; round++) {
            if (sumOfPositions(table, offsets) == 0) throw new IllegalStateException("no lookup found a row");
        }
        return (double) (threads.getCurrentThreadCpuTime() - startNanos) / ROUNDS / LOOKUPS;
    }

    private static long sumOfPositions(Table table, int[] offsets) {
        long sum = 0;
        for (int offset : offsets) sum += table.positionAt(offset);
        return sum;
    }
}
