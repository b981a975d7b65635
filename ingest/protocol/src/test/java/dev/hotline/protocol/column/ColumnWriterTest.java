package dev.hotline.protocol.column;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hotline.protocol.wire.CodeTable;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnWriterTest {
    @ParameterizedTest(name = "{0} values")
    @ValueSource(ints = {0, 1, 40, 127, 128, 6000, 17_000})
    void writesTheBytesThatGeneratedCodeDoes(int count) {
        Random random = new Random(count);
        int[] values =
                random.ints(count).map(value -> value >>> random.nextInt(32)).toArray();
        String text = "é".repeat(count);
        ColumnWriter out = new ColumnWriter(0);

        out.text(CodeTable.STRINGS_FIELD_NUMBER, text);
        int positions = out.open(CodeTable.POSITIONS_FIELD_NUMBER);
        out.column(CodeTable.Positions.LINE_FIELD_NUMBER, values, count);
        out.close(positions);
        out.number(CodeTable.FUNCTION_FIELD_NUMBER, count);

        assertThat(out.toByteString())
                .isEqualTo(CodeTable.newBuilder()
                        .addStrings(ByteString.copyFromUtf8(text))
                        .setPositions(CodeTable.Positions.newBuilder()
                                .addAllLine(IntStream.of(values).boxed().toList()))
                        .setFunction(count)
                        .build()
                        .toByteString());
    }
}
