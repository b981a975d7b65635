package dev.hotline.store.symbols;

import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.table.NativeTable;
import dev.hotline.store.code.table.Table;
import dev.hotline.store.code.table.TableEncoder;
import java.util.ArrayList;
import java.util.List;

/** Answers for the addresses of one binary, from the same layout that a resolver reads. */
public final class AddressLookup {
    private final Table table;
    private final long baseAddress;

    public AddressLookup(NativeTable binary) throws BadRecordException {
        table = new Table(TableEncoder.encode(NativeTable.nameOf(binary.info()), binary.wireTable()), 0);
        baseAddress = binary.info().getBaseAddress();
    }

    /** The position at an ELF address, and then each call that it was inlined into. Empty in a gap. */
    public List<Position> chainAt(long address) {
        List<Position> chain = new ArrayList<>();
        for (int at = table.positionAt(address - baseAddress); at != Table.NOT_INLINED; at = table.inlinedInto(at)) {
            chain.add(table.position(at));
        }
        return chain;
    }
}
