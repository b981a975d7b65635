package dev.hotline.store.code.catalog;

import dev.hotline.protocol.table.TableName;
import java.nio.file.Path;
import net.openhft.chronicle.map.ChronicleMap;

/** A process that takes the catalog's write lock for one name, and keeps it until it is killed. */
public final class LockHolder {
    private LockHolder() {}

    public static void main(String[] arguments) throws Exception {
        ChronicleMap<byte[], byte[]> map = Catalog.open(Path.of(arguments[0]), 1);
        TableName name = new TableName(Long.parseLong(arguments[1]), Long.parseLong(arguments[2]));
        map.queryContext(Catalog.key(name)).writeLock().lock();
        System.out.println("locked");
        System.in.readAllBytes();
    }
}
