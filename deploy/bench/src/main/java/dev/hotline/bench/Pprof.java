package dev.hotline.bench;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import dev.hotline.model.Amount;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import dev.hotline.protocol.wire.SampleBatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** A batch as a profiler's own pprof has it: resolved, with equal stacks merged, and with no times or threads. */
final class Pprof {
    private final Map<String, Integer> strings = new LinkedHashMap<>(Map.of("", 0));
    private final Map<SourceFunction, Integer> functions = new HashMap<>();
    private final Map<List<Object>, Integer> locations = new HashMap<>();
    private final List<ByteString> parts = new ArrayList<>();

    private Pprof() {}

    static byte[] gzipped(SampleBatch batch, PlainSpace space) throws IOException {
        Pprof profile = new Pprof();
        Map<List<Integer>, Amount> counts = new LinkedHashMap<>();
        for (PlainStack stack : PlainStack.allOf(batch)) {
            counts.merge(
                    LongStream.of(stack.addresses())
                            .mapToObj(address -> profile.location(address, space.chainAt(address, stack.timeNanos())))
                            .toList(),
                    new Amount(1, stack.weight()),
                    Amount::plus);
        }
        profile.parts.add(field(1, numbers(profile.string("samples"), profile.string("count"))));
        profile.parts.add(field(1, numbers(profile.string("cpu"), profile.string("nanoseconds"))));
        counts.forEach((stack, count) -> profile.parts.add(field(
                2,
                field(1, varints(stack.stream().mapToLong(id -> id).toArray()))
                        .concat(field(2, varints(count.samples(), count.weight()))))));
        profile.strings.keySet().forEach(text -> profile.parts.add(field(6, ByteString.copyFromUtf8(text))));
        // Like fields compress better together.
        profile.parts.sort(Comparator.comparingInt(part -> part.byteAt(0)));
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(packed)) {
            gzip.write(ByteString.copyFrom(profile.parts).toByteArray());
        }
        return packed.toByteArray();
    }

    /** Only native code has addresses, as in a runtime's own profile. */
    private int location(long sampled, List<Site> chain) {
        long address = chain.getFirst().module() == null ? 0 : sampled;
        return locations.computeIfAbsent(List.of(address, chain), _ -> {
            ByteString location = numbers(locations.size() + 1, 0, address);
            for (Site site : chain) {
                Position at = site.position();
                location = location.concat(field(
                        4,
                        numbers(
                                function(at.function()),
                                requireNonNullElse(at.line(), 0),
                                requireNonNullElse(at.column(), 0))));
            }
            parts.add(field(4, location));
            return locations.size() + 1;
        });
    }

    private int function(SourceFunction function) {
        return functions.computeIfAbsent(function, _ -> {
            parts.add(field(
                    5,
                    numbers(
                            functions.size() + 1,
                            string(function.name()),
                            0,
                            string(function.file()),
                            requireNonNullElse(function.line(), 0))));
            return functions.size() + 1;
        });
    }

    private int string(@Nullable String text) {
        return strings.computeIfAbsent(requireNonNullElse(text, ""), _ -> strings.size());
    }

    /** As the fields from 1 up. */
    private static ByteString numbers(long... values) {
        return varints(IntStream.range(0, values.length)
                .filter(i -> values[i] != 0)
                .boxed()
                .flatMapToLong(i -> LongStream.of((i + 1L) << 3, values[i]))
                .toArray());
    }

    private static ByteString field(int number, ByteString value) {
        return varints(number << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED, value.size())
                .concat(value);
    }

    private static ByteString varints(long... values) {
        byte[] bytes = new byte[10 * values.length];
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        try {
            for (long value : values) out.writeUInt64NoTag(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ByteString.copyFrom(bytes, 0, out.getTotalBytesWritten());
    }
}
