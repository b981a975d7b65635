package dev.hotline.runtimes.cpython;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.testkit.Checkout;
import dev.hotline.testkit.Live;
import dev.hotline.testkit.Workshop;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocationTableTest {
    private static final SourceFunction FUNCTION = SourceFunction.named("f");

    /** For each code object of some of Python's own modules: its first line, its table, and each unit's position. */
    private static final String LISTING = """
            import argparse, asyncio.base_events, json.decoder, typing
            def show(code):
                print(code.co_firstlineno, code.co_linetable.hex(), *(",".join(map(str, at)) for at in code.co_positions()))
                for inner in code.co_consts:
                    if hasattr(inner, "co_linetable"):
                        show(inner)
            for module in argparse, asyncio.base_events, json.decoder, typing:
                show(compile(open(module.__file__).read(), "f", "exec"))
            """;

    private static NavigableMap<Integer, Position> read(byte[] table, int firstLine) {
        NavigableMap<Integer, Position> rows = new TreeMap<>();
        LocationTable.read(
                ByteBuffer.wrap(table), FUNCTION, firstLine, (position, offset) -> rows.put(offset, position));
        return rows;
    }

    @Live
    @ParameterizedTest
    @ValueSource(strings = {"/usr/bin/python3", "python312/bin/python3", "python315/bin/python3"})
    void everyInstructionHasThePositionThatPythonGivesIt(String python, @TempDir Path folder) throws Exception {
        Files.writeString(folder.resolve("list.py"), LISTING);
        List<String> objects = new Workshop(folder)
                .run(Checkout.HOME.resolve("target/runtimes").resolve(python) + " list.py")
                .lines()
                .toList();

        assertThat(objects).hasSizeGreaterThan(400);
        for (String object : objects) {
            String[] fields = object.split(" ", -1);
            NavigableMap<Integer, Position> rows =
                    read(HexFormat.of().parseHex(fields[1]), Integer.parseInt(fields[0]));
            for (int unit = 0; unit < fields.length - 2; unit++) {
                String[] stated = fields[unit + 2].split(",", -1);
                Position position = rows.floorEntry(2 * unit).getValue();
                boolean coversText =
                        !stated[2].equals("None") && !(stated[0].equals(stated[1]) && stated[2].equals(stated[3]));
                assertThat(position.line()).isEqualTo(stated[0].matches("None|0") ? null : Integer.valueOf(stated[0]));
                if (position.line() == null) continue;
                assertThat(position.column())
                        .isEqualTo(coversText ? Integer.valueOf(Integer.parseInt(stated[2]) + 1) : null);
                if (coversText)
                    assertThat(position.end())
                            .isEqualTo(new Position.End(Integer.parseInt(stated[1]), Integer.parseInt(stated[3]) + 1));
            }
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3})
    void anyBytesGiveATableThatEndsWithNoLine(int seed) {
        Random random = new Random(seed);
        CodeEntries entries = new CodeEntries(CodeEntries.Way.POLLED);
        for (int round = 0; round < 5000; round++) {
            byte[] table = new byte[random.nextInt(40)];
            random.nextBytes(table);
            int firstLine = random.nextBoolean() ? random.nextInt() : 7;

            assertThat(read(table, firstLine).lastEntry().getValue().line()).isNull();
            assertThat(entries.of(new CodeEntries.Content(
                                    "f.py", "f", firstLine, 2 * random.nextInt(50), ByteBuffer.wrap(table)))
                            .code())
                    .isNotNull();
        }
    }
}
