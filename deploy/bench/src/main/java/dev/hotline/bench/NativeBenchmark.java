package dev.hotline.bench;

import dev.hotline.app.cli.ScratchFolder;
import dev.hotline.binaries.elf.ElfFile;
import dev.hotline.binaries.elf.Section;
import dev.hotline.binaries.symbols.Converter;
import dev.hotline.binaries.symbols.SymbolFiles;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.store.code.TableStore;
import dev.hotline.store.code.table.Table;
import dev.hotline.store.code.table.TableEncoder;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** A debug file's conversion, and lookups of whole inline chains in its table, at random addresses of its code. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@Warmup(iterations = 4, time = 2)
@Measurement(iterations = 5, time = 2)
@Fork(value = 1, jvmArgsAppend = "-Xmx1g")
@SuppressWarnings("NullAway.Init") // JMH calls the setup.
public class NativeBenchmark {
    static final int LOOKUPS = 100_000;

    @Param({"libc", "cpython"})
    public String program;

    private ScratchFolder folder;
    private TableStore store;
    private Table table;
    private long baseAddress;
    private long[] addresses;

    static Path debugFile(String program) {
        return Machine.WORKLOADS.resolve(program + ".debug");
    }

    static NativeTable convert(String program) throws IOException {
        ElfFile file = ElfFile.open(debugFile(program));
        return Converter.convert(new SymbolFiles(file, file, null), System.err::println);
    }

    static long[] addressesIn(String program) throws IOException {
        Section text = ElfFile.open(debugFile(program)).sections().stream()
                .filter(section -> section.name().equals(".text"))
                .findFirst()
                .orElseThrow();
        return new SplittableRandom(1)
                .longs(LOOKUPS, text.address(), text.address() + text.sizeBytes())
                .toArray();
    }

    @Setup
    public void setUp() throws IOException, BadRecordException {
        NativeTable converted = convert(program);
        folder = ScratchFolder.in(Machine.SHARED_MEMORY);
        store = TableStore.shared(folder.path(), 256 << 20, 0, System.err::println);
        table = store.acquire(NativeTable.nameOf(converted.info()), converted.wireTable())
                .table();
        baseAddress = converted.info().getBaseAddress();
        addresses = addressesIn(program);
    }

    @TearDown
    public void tearDown() throws IOException {
        store.close();
        folder.close();
    }

    @Benchmark
    @OutputTimeUnit(TimeUnit.NANOSECONDS)
    @OperationsPerInvocation(LOOKUPS)
    public long chain() {
        long sum = 0;
        for (long address : addresses) {
            for (int at = table.positionAt(address - baseAddress);
                    at != Table.NOT_INLINED;
                    at = table.inlinedInto(at)) {
                sum += (long) table.functionName(at) + table.file(at) + table.line(at) + table.column(at);
            }
        }
        return sum;
    }

    @Benchmark
    @OutputTimeUnit(TimeUnit.NANOSECONDS)
    @OperationsPerInvocation(LOOKUPS)
    public void chainWithStrings(Blackhole sink) {
        for (long address : addresses) {
            for (int at = table.positionAt(address - baseAddress);
                    at != Table.NOT_INLINED;
                    at = table.inlinedInto(at)) {
                sink.consume(table.text(table.functionName(at)));
                sink.consume(table.text(table.file(at)));
                sink.consume(table.line(at) + table.column(at));
            }
        }
    }

    /** From the file to the table as a resolver lays it out. */
    @Benchmark
    @OutputTimeUnit(TimeUnit.SECONDS)
    public MemorySegment conversion() throws IOException, BadRecordException {
        return layOut(convert(program));
    }

    static MemorySegment layOut(NativeTable converted) throws BadRecordException {
        return TableEncoder.encode(NativeTable.nameOf(converted.info()), converted.wireTable());
    }
}
