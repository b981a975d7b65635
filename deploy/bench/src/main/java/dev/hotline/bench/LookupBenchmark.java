package dev.hotline.bench;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeTable;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.code.table.Table;
import dev.hotline.store.code.table.TableEncoder;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import net.openhft.chronicle.hash.Data;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ExternalMapQueryContext;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Random lookups in one large table, made of the TypeScript compiler's real tables laid end to end. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(LookupBenchmark.LOOKUPS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 8, time = 1)
@Fork(value = 1, jvmArgsAppend = "-Xmx2g")
@SuppressWarnings("NullAway.Init") // JMH calls the setup.
public class LookupBenchmark {
    static final int LOOKUPS = 1 << 16;

    private static final int MIN_ROWS = 100_000;

    private ScratchFolder folder;
    private TableStore store;
    private Table table;
    private ChronicleMap<Integer, byte[]> map;
    private int[] rowOffsets;
    private int[] rowPositions;
    private int[] wantedOffsets;

    @Setup
    public void setUp() throws IOException, BadRecordException {
        TableBuilder joined = new TableBuilder(SourceFunction.UNKNOWN);
        int sizeBytes = 0;

        for (CodeEvent event : new Program(Snapshot.of(Machine.WORKLOADS.resolve("typescript"))).entries) {
            NavigableMap<Integer, Position> rows =
                    Tables.rows(Tables.parse(event.getLoad().getTable()));
            for (Map.Entry<Integer, Position> row : rows.entrySet())
                joined.row(sizeBytes + row.getKey(), row.getValue());

            if (!rows.isEmpty()) sizeBytes += (int) event.getSizeBytes();
        }
        ByteString wire = joined.encode();
        CodeTable columns = Tables.parse(wire);
        rowPositions = columns.getRowPositionsList().stream()
                .mapToInt(Integer::intValue)
                .toArray();
        rowOffsets = columns.getRowOffsetDeltasList().stream()
                .mapToInt(Integer::intValue)
                .toArray();
        Arrays.parallelPrefix(rowOffsets, Integer::sum);
        wantedOffsets = new SplittableRandom(1).ints(LOOKUPS, 0, sizeBytes).toArray();

        folder = ScratchFolder.in(Machine.SHARED_MEMORY);
        store = TableStore.shared(folder.path(), 256 << 20, 0, System.err::println);
        table = store.acquire(TableName.of(wire), wire).table();
        byte[] value = TableEncoder.encode(TableName.of(wire), wire).toArray(ValueLayout.JAVA_BYTE);
        map = ChronicleMap.of(Integer.class, byte[].class)
                .entries(4)
                .constantValueSizeBySample(value)
                .createPersistedTo(folder.path().resolve("values").toFile());
        map.put(0, value);

        System.out.println("The table has " + table.rowCount() + " rows.");
        if (table.rowCount() < MIN_ROWS || store() != binarySearch() || store() != chronicleMapValue()) {
            throw new IllegalStateException("the table is too small, or the lookups disagree");
        }
    }

    @TearDown
    public void tearDown() throws IOException {
        map.close();
        store.close();
        folder.close();
    }

    @Benchmark
    public long store() {
        long sum = 0;
        for (int offset : wantedOffsets) sum += table.positionAt(offset);
        return sum;
    }

    @Benchmark
    public long binarySearch() {
        long sum = 0;
        for (int offset : wantedOffsets) {
            int found = Arrays.binarySearch(rowOffsets, offset);
            sum += rowPositions[found >= 0 ? found : Math.max(0, -found - 2)];
        }
        return sum;
    }

    /** The same layout and index, read in place under the map's read lock. */
    @Benchmark
    @SuppressWarnings("restricted")
    public long chronicleMapValue() {
        long sum = 0;
        for (int offset : wantedOffsets) {
            try (ExternalMapQueryContext<Integer, byte[], ?> query = map.queryContext(0)) {
                Data<byte[]> value = requireNonNull(query.entry()).value();
                long address = value.bytes().addressForRead(value.offset());
                sum += new Table(MemorySegment.ofAddress(address).reinterpret(value.size()), 0).positionAt(offset);
            }
        }
        return sum;
    }
}
