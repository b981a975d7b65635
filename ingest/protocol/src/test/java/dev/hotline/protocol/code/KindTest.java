package dev.hotline.protocol.code;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.protocol.wire.CodeKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KindTest {
    @ParameterizedTest
    @EnumSource
    void kindHasTheNumberThatTheSchemaGivesIt(Kind kind) {
        int number = CodeKind.valueOf("CODE_KIND_" + kind.name()).getNumber();

        assertThat(kind.wireNumber()).isEqualTo(number);
        assertThat(Kind.ofWireNumber(number)).isEqualTo(kind);
    }
}
