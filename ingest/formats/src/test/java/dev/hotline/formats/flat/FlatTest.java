package dev.hotline.formats.flat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import dev.hotline.files.bytes.RawText;
import dev.hotline.formats.imported.BadProfileException;
import dev.hotline.protocol.wire.Otlp;
import dev.hotline.protocol.wire.Pprof;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Protobuf's own parser is the oracle. */
class FlatTest {
    private static Flat parse(byte[] content, Descriptor type) {
        return Flat.parse(content, type, "test", _ -> {});
    }

    private static Message randomMessage(Descriptor type, int depth, Random random) {
        DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
        for (FieldDescriptor field : type.getFields()) {
            if (depth > 7 || random.nextInt(4) == 0) continue;
            if (!field.isRepeated()) message.setField(field, randomValue(field, depth, random));
            for (int count = field.isRepeated() ? random.nextInt(depth < 2 ? 12 : 3) : 0; count > 0; count--)
                message.addRepeatedField(field, randomValue(field, depth, random));
        }
        return message.build();
    }

    private static Object randomValue(FieldDescriptor field, int depth, Random random) {
        long number = random.nextLong() >> random.nextInt(Long.SIZE);
        return switch (field.getJavaType()) {
            case MESSAGE -> randomMessage(field.getMessageType(), depth + 1, random);
            case BYTE_STRING -> ByteString.copyFromUtf8(Long.toString(number).repeat(random.nextInt(3)));
            case INT -> (Object) (int) number;
            case DOUBLE -> (Object) (double) number;
            case BOOLEAN -> number > 0;
            default -> (Object) number;
        };
    }

    private static void assertSame(Message expected, Flat actual) {
        for (FieldDescriptor field : expected.getDescriptorForType().getFields()) {
            int number = field.getNumber();
            if (field.getContainingOneof() != null) {
                assertThat(actual.choice() == number).isEqualTo(expected.hasField(field));
                if (!expected.hasField(field)) continue;
            }
            switch (expected.getField(field)) {
                case Message inner -> assertSame(inner, actual.message(number));
                case ByteString bytes -> assertThat(actual.bytes(number)).isEqualTo(bytes.toByteArray());
                case List<?> all -> {
                    assertThat(actual.sizeOf(number)).isEqualTo(all.size());
                    for (int at = 0; at < all.size(); at++) assertSameElement(all.get(at), actual, number, at);
                }
                case Object value -> assertSameNumber(value, actual.number(number));
            }
        }
    }

    private static void assertSameElement(Object expected, Flat actual, int field, int at) {
        switch (expected) {
            case Message inner -> assertSame(inner, actual.messages(field).get(at));
            case ByteString bytes -> assertThat(actual.textAt(field, at)).isEqualTo(RawText.of(bytes.toByteArray()));
            default -> {
                assertSameNumber(expected, actual.numberAt(field, at));
                assertSameNumber(expected, actual.numbers(field)[at]);
            }
        }
    }

    private static void assertSameNumber(Object expected, long actual) {
        Object read = switch (expected) {
            case Integer _ -> (Object) (int) actual;
            case Double _ -> (Object) Double.longBitsToDouble(actual);
            case Boolean _ -> actual != 0;
            default -> (Object) actual;
        };
        assertThat(read).isEqualTo(expected);
    }

    /** Two messages in a row are one, merged. A changed byte gives fields that are unknown, unpacked or of another type. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void readsAndRefusesWhatProtobufsOwnParserDoes(int seed) {
        Random random = new Random(seed);
        Message empty = seed % 2 == 0 ? Otlp.Request.getDefaultInstance() : Pprof.Profile.getDefaultInstance();
        Descriptor type = empty.getDescriptorForType();
        int soundCount = 0;
        for (int round = 0; round < 100; round++) {
            byte[] whole = randomMessage(type, 0, random)
                    .toByteString()
                    .concat(randomMessage(type, 0, random).toByteString())
                    .toByteArray();
            if (whole.length == 0) continue;
            byte[] content = round % 10 == 9 ? Arrays.copyOf(whole, random.nextInt(whole.length)) : whole;
            if (round % 10 > 1 && round % 10 < 9)
                content[random.nextInt(content.length)] ^= (byte) (1 << random.nextInt(8));
            try {
                Message expected = empty.getParserForType().parseFrom(content);
                assertSame(expected, parse(content, type));
                soundCount++;
            } catch (InvalidProtocolBufferException cause) {
                // It refuses an eleventh byte in a number of 32 bits, and not in one of 64.
                if (cause.getMessage().contains("malformed varint")) continue;
                assertThatThrownBy(() -> parse(content, type), "%s", cause)
                        .isInstanceOf(BadProfileException.class)
                        .hasMessageMatching("byte \\d+: it is cut short or damaged, or else no test");
            }
        }
        assertThat(soundCount).isBetween(20, 99);
    }

    @Test
    void deepNestingIsRefused() {
        Otlp.Value value = Otlp.Value.getDefaultInstance();
        for (int depth = 0; depth < 60; depth++)
            value = Otlp.Value.newBuilder()
                    .setArray(Otlp.Value.Values.newBuilder().addValues(value))
                    .build();
        byte[] content = value.toByteArray();

        assertThatThrownBy(() -> parse(content, Otlp.Value.getDescriptor())).isInstanceOf(BadProfileException.class);
    }

    @Test
    void heapIsCountedForWhatEmptyMessagesComeTo() {
        Otlp.ScopeProfiles.Builder scope = Otlp.ScopeProfiles.newBuilder();
        for (int count = 0; count < 100_000; count++) scope.addProfiles(Otlp.Profile.getDefaultInstance());
        long cellsBytes =
                100_000L * Long.BYTES * Otlp.Profile.getDescriptor().getFields().size();
        AtomicLong countedBytes = new AtomicLong();

        Flat.parse(scope.build().toByteArray(), Otlp.ScopeProfiles.getDescriptor(), "test", countedBytes::addAndGet);

        assertThat(countedBytes.get()).isBetween(cellsBytes, 3 * cellsBytes);
    }
}
