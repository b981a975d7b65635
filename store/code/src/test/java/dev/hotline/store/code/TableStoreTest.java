package dev.hotline.store.code;

import static dev.hotline.store.code.NumberedTables.acquire;
import static dev.hotline.store.code.NumberedTables.check;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.table.TableName;
import dev.hotline.store.code.catalog.LockHolder;
import dev.hotline.store.code.table.Table;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableStoreTest {
    private static final long BUDGET_BYTES = 4 << 20;

    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();

    private TableStore open(long privateBytes) throws IOException {
        return TableStore.shared(folder, BUDGET_BYTES, privateBytes, warning -> warnings.add(warning.toString()));
    }

    private List<Path> files(String prefix) throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("layout-2"))) {
            return files.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .toList();
        }
    }

    private long bytesOnDisk() throws IOException {
        return files("").stream().mapToLong(file -> file.toFile().length()).sum();
    }

    @Test
    void secondProcessReadsTablesWhileTheFirstWritesThem() throws Exception {
        long budgetBytes = 32 << 20;
        try (TableStore store =
                TableStore.shared(folder, budgetBytes, 0, warning -> warnings.add(warning.toString()))) {
            Process reader = NumberedTables.startJvm(
                    NumberedTables.class, folder.resolve("layout-2").toString(), "" + budgetBytes, "7000");
            try (BufferedReader output = reader.inputReader()) {
                assertThat(output.readLine()).isEqualTo("ready");
                for (int number = 0; number < 7000; number++) {
                    acquire(store, number);
                    // Waiting keeps the reader at the very table that is being written.
                    if (number % 100 == 99) assertThat(output.readLine()).isEqualTo("checked " + (number + 1));
                }
                assertThat(reader.waitFor()).isZero();
            } finally {
                reader.destroyForcibly();
            }
        }
        assertThat(files("segment")).hasSizeGreaterThan(3);
    }

    @Test
    void noteOutlivesItsWriterUnlessItIsDamagedOldOrTooLarge() throws Exception {
        ByteString note = ByteString.copyFromUtf8("epochs");
        try (TableStore first = open(0)) {
            for (String name : List.of("kept", "damaged", "old", "large")) first.keepNote(name, note);
            first.keepNote("large", ByteString.copyFrom(new byte[(int) BUDGET_BYTES]));
        }
        Files.writeString(files("note-damaged").getFirst(), "E", StandardOpenOption.WRITE);
        Files.setLastModifiedTime(
                files("note-old").getFirst(), FileTime.from(Instant.now().minusSeconds(76 * 60)));

        try (TableStore second = open(0)) {
            assertThat(Stream.of("kept", "damaged", "old", "large", "none").map(second::findNote))
                    .containsExactly(note, null, null, null, null);
        }
    }

    @Test
    void youngTableReachesSharedMemoryOnlyIfItIsSettled() throws Exception {
        ByteString brief = new TableBuilder(SourceFunction.named("brief")).encode();
        ByteString lasting = new TableBuilder(SourceFunction.named("lasting")).encode();
        try (TableStore store = open(1 << 20);
                TableStore other = open(0)) {
            store.acquireYoung(TableName.of(brief), brief).release();
            StoredTable young = store.acquireYoung(TableName.of(lasting), lasting);
            assertThat(other.find(TableName.of(lasting))).isNull();

            Table settled = store.settle(TableName.of(lasting), young).table();

            assertThat(settled.text(settled.functionName(Table.FUNCTION_ONLY))).isEqualTo("lasting");
            assertThat(other.find(TableName.of(lasting))).isNotNull();
            assertThat(other.find(TableName.of(brief))).isNull();
            assertThat(store.privateBytes()).isZero();
        }
    }

    @Test
    void equalTablesAreKeptOnceAndOutliveTheirWriter() throws Exception {
        try (TableStore first = open(0)) {
            acquire(first, 1);
        }
        try (TableStore second = open(0)) {
            check(acquire(second, 1).table(), 1);
        }
        assertThat(files("segment")).hasSize(1);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("layout-2"))))
                .isEqualTo("rwx------");
    }

    @Test
    void releasedTablesMakeRoomForManyTimesTheBudget() throws Exception {
        try (TableStore store = open(0)) {
            Deque<StoredTable> live = new ArrayDeque<>();
            for (int number = 0; number < 10_000; number++) {
                live.add(acquire(store, number));
                if (live.size() > 200) {
                    StoredTable oldest = live.remove();
                    check(oldest.table(), number - 200);
                    oldest.release();
                }
                if (number % 50 == 0) assertThat(bytesOnDisk()).isLessThanOrEqualTo(BUDGET_BYTES);
            }
        }
        assertThat(warnings).isEmpty();
    }

    @Test
    void tablesThatDoNotFitStayPrivateAndThenTheStoreStops() throws Exception {
        try (TableStore store = open(1 << 20)) {
            List<StoredTable> tables = new ArrayList<>();

            assertThatThrownBy(() -> {
                        for (int number = 0; number < 10_000; number++) tables.add(acquire(store, number));
                    })
                    .isInstanceOf(StoreFullException.class);

            for (int number = 0; number < tables.size(); number++)
                check(tables.get(number).table(), number);
            assertThat(bytesOnDisk()).isBetween(BUDGET_BYTES * 9 / 10, BUDGET_BYTES);
            assertThat(store.privateBytes()).isBetween(1_000_000L, 1L << 20);
            assertThat(warnings).singleElement().asString().contains("the shared store is full");
            tables.forEach(StoredTable::release);
            assertThat(store.privateBytes()).isZero();
        }
    }

    @Test
    void damagedTableIsWrittenAgain() throws Exception {
        try (TableStore first = open(0)) {
            acquire(first, 1);
        }
        try (FileChannel segment = FileChannel.open(files("segment").getFirst(), StandardOpenOption.WRITE)) {
            segment.write(ByteBuffer.wrap(new byte[] {9, 9, 9, 9}), 200);
        }
        try (TableStore second = open(0)) {
            check(acquire(second, 1).table(), 1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void damageToATableInUseIsNoticedBeforeItsAnswersAreUsed(boolean isReleasedFirst) throws Exception {
        try (TableStore store = open(0)) {
            StoredTable stored = acquire(store, 1);
            check(stored.table(), 1);
            store.checkReadTables();
            try (FileChannel segment = FileChannel.open(files("segment").getFirst(), StandardOpenOption.WRITE)) {
                segment.write(ByteBuffer.wrap(new byte[] {9, 9, 9, 9}), 200);
            }
            // What was read before the last check stays right.
            store.checkReadTables();
            stored.table().positionAt(0);
            if (isReleasedFirst) stored.release();

            assertThatThrownBy(store::checkReadTables).isInstanceOf(DamagedStoreException.class);
            check(acquire(store, 1).table(), 1);
            store.checkReadTables();
        }
    }

    @Test
    void folderIsItsUsersAlone() throws Exception {
        Path layout = Files.createDirectory(folder.resolve("layout-2"));
        Files.setPosixFilePermissions(layout, PosixFilePermissions.fromString("rwxrwxrwx"));
        open(0).close();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(layout)))
                .isEqualTo("rwx------");

        assumeTrue(Files.getAttribute(folder, "unix:uid").equals(0), "only root can give a folder to another user");
        for (Path taken : List.of(layout, folder)) {
            Files.setAttribute(taken, "unix:uid", 65_534);
            assertThatThrownBy(() -> open(0)).hasMessageContaining("belongs to another user");
            Files.setAttribute(taken, "unix:uid", 0);
        }
    }

    @Test
    void wipedFolderIsMadeAgainAndMappedTablesStayWhole() throws Exception {
        try (TableStore store = open(0)) {
            StoredTable before = acquire(store, 1);
            for (Path file : files("")) Files.delete(file);
            Files.delete(folder.resolve("layout-2"));

            store.refresh();

            check(before.table(), 1);
            assertThat(store.isDraining(before.era())).isTrue();
            check(acquire(store, 1).table(), 1);
            assertThat(files("segment")).hasSize(1);
        }
    }

    @Test
    void lockOfAKilledProcessStartsANewCatalog() throws Exception {
        try (TableStore store = open(0)) {
            StoredTable before = acquire(store, 1);
            TableName name = TableName.of(NumberedTables.wire(2));
            Process holder = NumberedTables.startJvm(
                    LockHolder.class, files("catalog").getFirst().toString(), "" + name.high(), "" + name.low());
            try (BufferedReader output = holder.inputReader()) {
                assertThat(output.readLine()).isEqualTo("locked");
            } finally {
                holder.destroyForcibly().waitFor();
            }

            check(acquire(store, 2).table(), 2);

            check(before.table(), 1);
            assertThat(files("catalog")).singleElement().asString().endsWith("catalog-2");
        }
    }
}
