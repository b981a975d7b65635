package dev.hotline.protocol.code;

import static java.util.Objects.requireNonNullElse;

import dev.hotline.model.FileMapping;
import dev.hotline.model.Limits;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.EpochEntry;
import org.jspecify.annotations.Nullable;

/** Internal, and free to change: a mapped module as {@code hotline.code} carries it. */
public final class MappingEntries {
    private MappingEntries() {}

    /** {@code placing} is given if the module has file offsets. */
    public static EpochEntry toWire(MappedModule module, @Nullable FileMapping placing) {
        return EpochEntry.newBuilder()
                .setMapping(CodeEvent.Mapping.newBuilder()
                        .setModule(Limits.clip(requireNonNullElse(module.path(), "")))
                        .setBuildId(Limits.clip(requireNonNullElse(module.buildId(), "")))
                        .setModuleOffset(placing == null ? 0 : placing.fileOffset())
                        .setFileOffsets(module.fileOffsets())
                        .setKindValue(module.kind().wireNumber()))
                .setSizeBytes(placing == null ? 0 : placing.sizeBytes())
                .build();
    }

    public static MappedModule moduleOf(CodeEvent.Mapping mapping) {
        return mapping.getModule().isEmpty()
                ? MappedModule.ANONYMOUS
                : new MappedModule(
                        mapping.getModule(),
                        mapping.getBuildId().isEmpty() ? null : mapping.getBuildId(),
                        Kind.ofWireNumber(mapping.getKindValue()),
                        mapping.getFileOffsets());
    }
}
