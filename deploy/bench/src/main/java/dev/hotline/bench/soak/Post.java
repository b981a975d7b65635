package dev.hotline.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotline.model.Limits;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A profile to be counted once. Its first line is its own, so that a wrong sum names the post.
 *
 * @param samplesByLine in one function of one file
 */
record Post(Kind kind, int number, Map<Integer, Integer> samplesByLine) {
    /** What tells a server that a post is a repeat. */
    enum Kind {
        /** Folded, with no key. */
        ANONYMOUS,
        /** The same, and each body is posted several times, to be counted each time. */
        EQUAL,
        /** Folded, with an Idempotency-Key. Bodies are equal as above. */
        KEYED,
        /** A .cpuprofile, which states its time. */
        TIMED
    }

    private static final String FUNCTION = "work";
    private static final String FILE = "work.js";
    private static final int EQUAL_POSTS = 3;
    private static final int SHARED_LINES = 10;
    private static final int ONE_LARGE_IN = 15;

    /** The same numbers always give the same post. */
    static Post numbered(Kind kind, int number, long seed) {
        int body = kind == Kind.EQUAL || kind == Kind.KEYED ? number / EQUAL_POSTS : number;
        SplittableRandom random = new SplittableRandom(seed + body);
        int leastSamples = body % ONE_LARGE_IN == 1 ? 1 + Limits.MAX_BATCH_SAMPLES / SHARED_LINES : 1;
        Map<Integer, Integer> samplesByLine = new LinkedHashMap<>();
        samplesByLine.put(1000 + body, 1);
        for (int line = 1; line <= SHARED_LINES; line++) samplesByLine.put(line, leastSamples + random.nextInt(20));
        return new Post(kind, number, samplesByLine);
    }

    int ownLine() {
        return samplesByLine.keySet().iterator().next();
    }

    void addTo(LineSums sums, String service) {
        samplesByLine.forEach(
                (line, count) -> sums.add(new LineSums.Line(service, FUNCTION, FILE, line), count, count));
    }

    /** Attempts with another {@code variant} hold the same samples, but a server cannot know them for repeats. */
    @Nullable
    String key(int variant) {
        return kind == Kind.KEYED ? number + "-" + variant : null;
    }

    byte[] body(int variant) {
        return (kind == Kind.TIMED ? cpuProfile(variant) : folded(variant)).getBytes(UTF_8);
    }

    /** A line for each sample, since it is the lines that fill batches. */
    private String folded(int variant) {
        StringBuilder text = new StringBuilder("# variant " + variant + "\n");
        samplesByLine.forEach((line, count) -> text.repeat(FUNCTION + " (" + FILE + ":" + line + ") 1\n", count));
        return text.toString();
    }

    private String cpuProfile(int variant) {
        ObjectNode profile =
                JsonNodeFactory.instance.objectNode().put("startTime", 1_000_000L * (number + 1) + variant);
        ArrayNode nodes = profile.putArray("nodes");
        ObjectNode root = nodes.addObject().put("id", 1);
        root.putObject("callFrame").put("functionName", "(root)");
        root.putArray("children").add(2);
        ObjectNode leaf = nodes.addObject().put("id", 2);
        leaf.putObject("callFrame")
                .put("functionName", FUNCTION)
                .put("url", FILE)
                .put("lineNumber", 0);
        ArrayNode ticks = leaf.putArray("positionTicks");
        ArrayNode samples = profile.putArray("samples");
        ArrayNode deltasMicros = profile.putArray("timeDeltas");
        samplesByLine.forEach((line, count) -> {
            ticks.addObject().put("line", line).put("ticks", count);
            for (int at = 0; at < count; at++) {
                samples.add(2);
                deltasMicros.add(1000);
            }
        });
        return profile.toString();
    }
}
