package dev.hotline.store.code;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.code.TableBuilder;
import dev.hotline.protocol.table.TableName;
import dev.hotline.store.code.table.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Tables whose every line follows from their number, and a second process that reads them. */
public final class NumberedTables {
    static final int ROWS = 50;

    private NumberedTables() {}

    static ByteString wire(int number) {
        SourceFunction function = SourceFunction.named("f" + number);
        TableBuilder table = new TableBuilder(function);
        for (int row = 0; row < ROWS; row++) table.row(16 * row, Position.at(function, "a.js", number + row + 1, 1));
        return table.encode();
    }

    static StoredTable acquire(TableStore store, int number) throws BadRecordException {
        return store.acquire(TableName.of(wire(number)), wire(number));
    }

    static void check(Table table, int number) {
        for (int row = 0; row < ROWS; row++) {
            Position position = table.position(table.positionAt(16L * row + 5));
            assertThat(position.line()).isEqualTo(number + row + 1);
            assertThat(position.function().name()).isEqualTo("f" + number);
        }
    }

    public static Process startJvm(Class<?> main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Path.of(System.getProperty("hotline.home"), "deploy", "jvm.options"),
                "-Xmx256m",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    /** It only finds and never adds, so each table that it checks was written by another process. */
    public static void main(String[] arguments) throws IOException {
        int count = Integer.parseInt(arguments[2]);
        try (SharedTables tables = new SharedTables(Path.of(arguments[0]), Long.parseLong(arguments[1]))) {
            System.out.println("ready");
            List<Table> found = new ArrayList<>();
            for (int number = 0; number < count; number++) {
                TableName name = TableName.of(wire(number));
                StoredTable table = tables.find(name);
                while (table == null) table = tables.find(name);
                found.add(table.table());
                check(table.table(), number);
                check(found.get(number / 2), number / 2);
                if (number % 100 == 99) System.out.println("checked " + (number + 1));
            }
        }
    }
}
