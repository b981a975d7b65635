package dev.hotline.producer;

import static java.util.Objects.requireNonNull;

import dev.hotline.model.FileMapping;
import dev.hotline.protocol.batch.EpochEntries;
import dev.hotline.protocol.code.Code;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.MappingEntries;
import dev.hotline.protocol.space.AddressSpace;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.Epoch;
import dev.hotline.protocol.wire.EpochEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An epoch's code by address and time. Most of it is never sampled, so an entry is held back until a sample lands in it,
 * and only then gets a number and is sent.
 */
final class HeldCode implements CodeChanges, EpochEntries {
    private static final int NOT_SENT = 0;
    private static final int MAPPING_BYTES = 64;

    private record Mapping(MappedModule module, @Nullable FileMapping placing) {
        EpochEntry toWire() {
            return MappingEntries.toWire(module, placing);
        }
    }

    /** A JIT often compiles a function to the same table again. */
    private record SentLoad(TableName table, int kind, String tier, boolean uncertain) {}

    private final long wallMinusMonotonicNanos;
    private final boolean sharesLiveCode;
    private final Consumer<EpochEntry> sender;
    private final AddressSpace space = new AddressSpace();

    /** By id: a {@link Code} or a {@link Mapping}, or null once it is sent. */
    private final List<@Nullable Object> held = new ArrayList<>();

    private int[] numbers = new int[16];
    private final Map<Object, Integer> numbersByContent = new HashMap<>();

    /** The ids of what is held and would be garbage otherwise. */
    private final BitSet charged = new BitSet();

    private long chargedBytes;
    private int chargedDeadCount;

    /** {@code sharesLiveCode} is {@link HotlineProducer.Builder#sharesLiveCode}. */
    HeldCode(Epoch epoch, boolean sharesLiveCode, Consumer<EpochEntry> sender) {
        wallMinusMonotonicNanos = epoch.getWallNanos() - epoch.getMonotonicNanos();
        this.sharesLiveCode = sharesLiveCode;
        this.sender = sender;
        while (held.size() <= AddressSpace.CHANGING) held.add(null);
    }

    @Override
    public void load(long timeNanos, long address, long sizeBytes, Code code) {
        space.load(timeNanos, address, sizeBytes, hold(code));
        chargeDead();
    }

    @Override
    public void move(long timeNanos, long fromAddress, long toAddress, long sizeBytes) {
        space.move(timeNanos, fromAddress, toAddress, sizeBytes);
        chargeDead();
    }

    @Override
    public void unload(long timeNanos, long address, long sizeBytes) {
        space.unload(timeNanos, address, sizeBytes);
        chargeDead();
    }

    @Override
    public void map(long timeNanos, long address, long sizeBytes, MappedModule module, long moduleOffset) {
        // Frames have offsets in the module, so all its mappings are one entry, unless those offsets are still to be
        // placed.
        Mapping mapping = new Mapping(module, module.fileOffsets() ? new FileMapping(moduleOffset, sizeBytes) : null);
        space.map(timeNanos, address, sizeBytes, moduleOffset, hold(mapping));
    }

    private int hold(Object code) {
        int id = held.size();
        held.add(code);
        if (id == numbers.length) numbers = Arrays.copyOf(numbers, id + id / 2);
        if (!sharesLiveCode) charge(id);
        return id;
    }

    /** A late sample may still land in dead code, so that is held too. */
    private void chargeDead() {
        while (chargedDeadCount < space.deadCount()) charge(space.deadId(chargedDeadCount++));
    }

    private void charge(int id) {
        Object code = held.get(id);
        if (code == null || charged.get(id)) return;
        charged.set(id);
        chargedBytes += sizeOf(code);
    }

    private static int sizeOf(Object code) {
        return code instanceof Code compiled ? compiled.sizeBytes() : MAPPING_BYTES;
    }

    /** What {@link #sendCharged} would free. */
    long chargedBytes() {
        return chargedBytes;
    }

    /** For when memory is short: sends code that no sample has landed in yet. */
    void sendCharged() {
        for (int id = charged.nextSetBit(0); id >= 0; id = charged.nextSetBit(id + 1)) numberOf(id);
    }

    @Override
    public int numberOf(int id) {
        if (numbers[id] != NOT_SENT) return numbers[id];
        Object code = requireNonNull(held.set(id, null));
        if (charged.get(id)) chargedBytes -= sizeOf(code);
        charged.clear(id);
        EpochEntry entry = code instanceof Code compiled
                ? EpochEntry.newBuilder().setLoad(compiled.toWire()).build()
                : ((Mapping) code).toWire();
        int nextNumber = numbersByContent.size() + 1;
        Integer earlier = numbersByContent.putIfAbsent(entry.hasLoad() ? contentOf(entry.getLoad()) : code, nextNumber);
        if (earlier == null) sender.accept(entry);
        numbers[id] = earlier == null ? nextNumber : earlier;
        return numbers[id];
    }

    private static SentLoad contentOf(CodeEvent.Load load) {
        return new SentLoad(TableName.of(load.getTable()), load.getKindValue(), load.getTier(), load.getUncertain());
    }

    @Override
    public AddressSpace space() {
        return space;
    }

    @Override
    public long wallMinusMonotonicNanos() {
        return wallMinusMonotonicNanos;
    }
}
