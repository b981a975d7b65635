package dev.hotline.resolver.frame;

import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.MappedModule;
import dev.hotline.protocol.code.MappingEntries;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.wire.Checkpoint;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.EpochEntry;
import dev.hotline.store.code.StoredTable;
import dev.hotline.store.code.TableStore;
import java.util.Objects;

/** What an address range holds, shared by all of a service's processes. */
public abstract sealed class Target {
    /** Unique among the service's targets, and so a part of its key in the {@link FrameCache}. */
    public final int id;

    /** How many loads and mappings of open epochs name it. */
    int userCount;

    Target(int id) {
        this.id = id;
    }

    /** The size of what its producer has sent for it. */
    abstract long sizeBytes();

    /** What it was made from, with a table's name in place of the table. */
    abstract Checkpoint.Target.Builder toCheckpoint();

    /** Code with a table. */
    public static final class Compiled extends Target {
        public final TableFrames frames;
        /** The store's, when the table was acquired or settled. */
        long era;

        // Every load of a fleet is compared with these, so they are here and not each a cache miss further on.
        private final long nameHigh;
        private final long nameLow;
        private final Kind kind;
        private final String tier;
        private final boolean uncertain;

        Compiled(int id, TableName name, CodeEvent.Load load, StoredTable stored) {
            super(id);
            nameHigh = name.high();
            nameLow = name.low();
            kind = Kind.ofWireNumber(load.getKindValue());
            tier = load.getTier().intern();
            uncertain = load.getUncertain();
            era = stored.era();
            frames = new TableFrames(stored, kind, tier.isEmpty() ? null : tier, uncertain, null);
        }

        static long hashOf(TableName name, CodeEvent.Load load) {
            return hashOf(name.low(), Kind.ofWireNumber(load.getKindValue()), load.getTier(), load.getUncertain());
        }

        private static long hashOf(long nameLow, Kind kind, String tier, boolean uncertain) {
            return nameLow + ((long) tier.hashCode() << Integer.SIZE) + 2L * kind.wireNumber() + (uncertain ? 1 : 0);
        }

        @Override
        long sizeBytes() {
            return frames.stored.sizeBytes();
        }

        @Override
        Checkpoint.Target.Builder toCheckpoint() {
            return Checkpoint.Target.newBuilder()
                    .setTableNameHigh(nameHigh)
                    .setTableNameLow(nameLow)
                    .setEntry(EpochEntry.newBuilder()
                            .setLoad(CodeEvent.Load.newBuilder()
                                    .setKindValue(kind.wireNumber())
                                    .setTier(tier)
                                    .setUncertain(uncertain)));
        }

        void settleIn(TableStore store) {
            frames.stored = store.settle(new TableName(nameHigh, nameLow), frames.stored);
            era = frames.stored.era();
        }

        long hash() {
            return hashOf(nameLow, kind, tier, uncertain);
        }

        boolean isOf(TableName name, CodeEvent.Load load) {
            return nameHigh == name.high()
                    && nameLow == name.low()
                    && kind == Kind.ofWireNumber(load.getKindValue())
                    && tier.equals(load.getTier())
                    && uncertain == load.getUncertain();
        }
    }

    /** A file's code, or anonymous memory. */
    public static final class Mapped extends Target {
        public final MappedTable table;

        Mapped(int id, MappedTable table) {
            super(id);
            this.table = table;
        }

        @Override
        long sizeBytes() {
            MappedModule module = table.key().module();
            return (long) Objects.toString(module.path(), "").length()
                    + Objects.toString(module.buildId(), "").length();
        }

        @Override
        Checkpoint.Target.Builder toCheckpoint() {
            return Checkpoint.Target.newBuilder()
                    .setEntry(MappingEntries.toWire(
                            table.key().module(), table.key().mapping()));
        }

        public int unresolvedFrameAt(long offset, Sites sites) {
            MappedModule module = table.key().module();
            // An offset into anonymous memory means nothing outside its process.
            return module.path() == null
                    ? Frame.of(Sites.NO_CODE_ID, 0)
                    : Frame.of(Site.inModule(module, offset, table.key().mapping()), sites);
        }
    }
}
