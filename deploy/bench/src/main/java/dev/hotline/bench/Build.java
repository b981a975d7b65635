package dev.hotline.bench;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hotline.producer.CodeChanges;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeTable;
import dev.hotline.protocol.wire.NativeTableInfo;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/** One service's copy of a program, with tables of its own. A program with no JIT is also a binary of its own. */
final class Build {
    /** Of the bytes of the sampled tables, in two recordings of javac. V8's is by count, for the TypeScript compiler. */
    private static final Map<String, Integer> DIFFERING_PERCENT_BY_TIER = Map.of("TurboFan", 14, "C1", 28, "C2", 81);

    /** So that neighbours, which were first sampled in one stack, do not all differ or all agree. */
    private static final int SCATTER = 37;

    final Program program;
    final List<Code> entries;
    final List<NativeTable> symbols;
    final List<Program.Stack> coveringStacks;

    private final int number;
    private final IdentityHashMap<CodeEvent, Code> fixedLoads = new IdentityHashMap<>();
    private final String ownBinary;

    Build(Program program, int number) {
        this.program = program;
        this.number = number;
        entries = program.entries.stream().map(event -> codeOf(event, 0)).toList();
        program.fixed.stream().filter(CodeEvent::hasLoad).forEach(event -> fixedLoads.put(event, codeOf(event, 0)));
        ownBinary = program.symbols.stream()
                .filter(_ -> entries.isEmpty())
                .map(NativeTable::info)
                .max(Comparator.comparingInt(NativeTableInfo::getSizeBytes))
                .map(NativeTableInfo::getBuildId)
                .orElse("none");
        symbols = program.symbols.stream().map(this::copyOf).toList();
        coveringStacks = program.coveringStacks();
    }

    private String buildIdFor(String recorded) {
        return recorded.equals(ownBinary) ? recorded + HexFormat.of().toHexDigits(number) : recorded;
    }

    private NativeTable copyOf(NativeTable table) {
        String buildId = buildIdFor(table.info().getBuildId());
        if (buildId.equals(table.info().getBuildId())) return table;
        return NativeTable.of(table.info().toBuilder().setBuildId(buildId), withString(table.wireTable(), buildId));
    }

    /** Another table that says the same. */
    private static ByteString withString(ByteString table, String text) {
        return table.concat(CodeTable.newBuilder()
                .addStrings(ByteString.copyFromUtf8(text))
                .build()
                .toByteString());
    }

    /** The entry's code in one process. In the everyday fleet, as many tables are the process's own as differ between real runs. */
    Code codeIn(long process, int entry) {
        CodeEvent.Load recorded = program.entries.get(entry).getLoad();
        boolean differs = program.kind == FleetKind.EVERYDAY
                && entry * SCATTER % 100 < DIFFERING_PERCENT_BY_TIER.getOrDefault(recorded.getTier(), 0);
        if (!differs) return entries.get(entry);
        CodeEvent.Load shared = entries.get(entry).toWire();
        return Code.ofWire(shared.toBuilder()
                .setTable(withString(shared.getTable(), Long.toHexString(process)))
                .build());
    }

    /** Each variant is another table, by a row past the code's end. */
    Code codeOf(CodeEvent event, int variant) {
        CodeTable wire = Tables.parse(event.getLoad().getTable());
        SourceFunction old = Tables.function(wire, wire.getFunction());
        SourceFunction function = new SourceFunction(old.name() + "_" + number, old.file(), old.line(), old.column());
        TableBuilder table = new TableBuilder(function).row(0, Position.somewhereIn(function));
        Tables.rows(wire).forEach((offset, at) -> table.row(offset, at));
        if (variant > 0) table.row((int) event.getSizeBytes(), Position.at(function, null, variant, null));
        return table.build(
                Kind.ofWireNumber(event.getLoad().getKindValue()),
                event.getLoad().getTier());
    }

    void replayFixed(LongUnaryOperator shift, CodeChanges changes) {
        for (CodeEvent event : program.fixed) {
            long address = shift.applyAsLong(event.getAddress());
            if (event.hasLoad()) {
                changes.load(0, address, event.getSizeBytes(), requireNonNull(fixedLoads.get(event)));
                continue;
            }
            MappedModule recorded = PlainSpace.moduleOf(event);
            String buildId = recorded.buildId() == null ? null : buildIdFor(recorded.buildId());
            changes.map(
                    0,
                    address,
                    event.getSizeBytes(),
                    new MappedModule(recorded.path(), buildId, recorded.kind()),
                    event.getMapping().getModuleOffset());
        }
    }
}
