package dev.hotline.runtimes.sourcemap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Writes maps as ECMA-426 lays them out. In the JSON given to it, a single quote stands for a double one. */
final class MapText {
    private MapText() {}

    static SourceMap parse(String json) throws IOException {
        return MapParser.parse(new ByteArrayInputStream(json(json).getBytes(UTF_8)), Path.of("/app/dist/out.js.map"));
    }

    static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }

    static String plain(List<String> sources, List<String> names, String mappings) {
        return json("{'version':3,'sources':%s,'names':%s,'mappings':'%s'}"
                .formatted(list(sources), list(names), mappings));
    }

    private static String list(List<String> strings) {
        return strings.stream().map(text -> "'" + text + "'").collect(Collectors.joining(",", "[", "]"));
    }

    /** Each segment is 1, 4 or 5 absolute values. */
    static String mappings(List<List<int[]>> lines) {
        int[] last = new int[5];
        StringJoiner text = new StringJoiner(";");
        for (List<int[]> line : lines) {
            last[0] = 0;
            StringJoiner segments = new StringJoiner(",");
            for (int[] segment : line) {
                StringBuilder fields = new StringBuilder();
                for (int field = 0; field < segment.length; field++) {
                    fields.append(number((long) segment[field] - last[field]));
                    last[field] = segment[field];
                }
                segments.add(fields);
            }
            text.add(segments.toString());
        }
        return text.toString();
    }

    private static String number(long value) {
        long rest = Math.abs(value) * 2 + (value < 0 ? 1 : 0);
        StringBuilder digits = new StringBuilder();
        do {
            long digit = rest % 32 + (rest >= 32 ? 32 : 0);
            digits.append(Base64.getEncoder()
                    .encodeToString(new byte[] {(byte) (digit * 4)})
                    .charAt(0));
            rest /= 32;
        } while (rest > 0);
        return digits.toString();
    }
}
