package dev.hotline.protocol.lines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotline.model.Amount;
import dev.hotline.model.Counts;
import dev.hotline.model.EventType;
import dev.hotline.model.LineRow;
import dev.hotline.model.Reason;
import dev.hotline.model.Series;
import dev.hotline.model.Site;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineRowJsonTest {
    private static final Series SERIES = new Series(
            1_700_000_040_000L, "shop", "", Map.of("host", "a"), EventType.implied("cpu-clock", "nanoseconds"));

    @Test
    void rowIsFlatAndLeavesOutWhatIsUnknown() {
        Position position = Position.at(new SourceFunction("f", "a.js", 1, 9), "b.js", 4, null);
        LineRow row = new LineRow(
                SERIES, Site.resolved(position, Kind.OPTIMIZED, "TurboFan", false), new Counts(0, 2, 3, 0, 20, 30));

        assertThat(new String(new LineRowWriter().write(row), UTF_8)).isEqualTo("""
                {"format":1,"window":"2023-11-14T22:14:00Z","service":"shop","label_host":"a","event":"cpu-clock",\
                "unit":"nanoseconds","measure":"cpu time","file":"b.js","line":4,\
                "function":"f","function_file":"a.js","function_line":1,\
                "function_column":9,"kind":"optimized","tier":"TurboFan","self":0,"charged":2,"total":3,\
                "self_weight":0,"charged_weight":20,"total_weight":30}""");
    }

    @Test
    void everyFieldSurvivesTheRoundTrip() throws Exception {
        Position position = new Position(new SourceFunction("\"q\"\n測", "a", 1, 2), "b", 3, 4, 0, true, true, null);
        Site site = new Site(position, Kind.NATIVE_WRAPPER, "C1", true, "m", "ab", -2L, Reason.NO_SYMBOLS);
        LineRow row = new LineRow(
                SERIES, site, new Counts(1, 2, 3, 4, 5, 6, new Amount(7, 70), new Amount(8, 80), new Amount(9, 90)));

        assertThat(LineRowJson.read(new LineRowWriter().write(row))).isEqualTo(row);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "[]", "{", "{\"format\":2}", "{\"format\":1,\"window\":\"noon\"}", "{\"format\":1,\"self\":"
            })
    void otherTextIsABadRecord(String text) {
        assertThatThrownBy(() -> LineRowJson.read(text.getBytes(UTF_8))).isInstanceOf(BadRecordException.class);
    }
}
