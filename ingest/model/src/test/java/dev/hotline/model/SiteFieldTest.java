package dev.hotline.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.EnumMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SiteFieldTest {
    private static final Site FULL = new Site(
            new Position(
                    new SourceFunction("run", "a.c", 1, 2), "a.h", 3, 4, 5, true, true, null, new Position.End(6, 7)),
            Kind.NATIVE_WRAPPER,
            "C1",
            true,
            "/lib/a.so",
            "ab12",
            -16L,
            Reason.NO_SYMBOLS,
            new FileMapping(4096, 8192));

    @Test
    void eachFieldIsSpelledAsTheTopicHasIt() {
        assertThat(SiteField.ALL.stream().map(field -> field.label() + "=" + field.of(FULL)))
                .containsExactly(
                        "file=a.h",
                        "line=3",
                        "column=4",
                        "end_line=6",
                        "end_column=7",
                        "bytecode_index=5",
                        "function=run",
                        "function_file=a.c",
                        "function_line=1",
                        "function_column=2",
                        "kind=native wrapper",
                        "tier=C1",
                        "hidden=true",
                        "inferred=true",
                        "uncertain=true",
                        "module=/lib/a.so",
                        "build_id=ab12",
                        "offset=0xfffffffffffffff0",
                        "mapping_offset=4096",
                        "mapping_size=8192",
                        "reason=no symbols");
    }

    @Test
    void fieldsMakeTheWholeSiteAgain() {
        Map<SiteField, Object> values = new EnumMap<>(SiteField.class);
        assertThat(SiteField.siteOf(values)).isEqualTo(Site.NOWHERE);

        SiteField.ALL.forEach(field -> values.put(field, field.of(FULL)));
        assertThat(SiteField.siteOf(values)).isEqualTo(FULL);
    }
}
