package dev.hotline.gateway.once;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.protocol.table.TableName;
import dev.hotline.protocol.wire.Receipt;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a post has in common with its repeats.
 *
 * @param content a hash of its parameters and its body
 * @param names hashes, of which a repeat has at least one
 * @param isAnonymous it has neither a key nor a time of its own, so an equal post repeats it only until it is answered
 */
public record PostId(long content, List<Long> names, boolean isAnonymous) {
    /** {@code parameters} is the same text for all requests that mean the same. */
    public static PostId of(String parameters, byte[] body, boolean statesTime, @Nullable String key, String sender) {
        long content = hash(
                "content",
                parameters,
                TableName.of(UnsafeByteOperations.unsafeWrap(body)).toHex());
        List<Long> names = new ArrayList<>();
        if (key != null) names.add(hash("key", parameters, key));
        if (statesTime) names.add(content);
        return names.isEmpty()
                ? new PostId(content, List.of(hash("sender", sender, Long.toString(content))), true)
                : new PostId(content, List.copyOf(names), false);
    }

    Receipt.Builder receipt(long attempt) {
        return Receipt.newBuilder().addAllNames(names).setContent(content).setAttempt(attempt);
    }

    private static long hash(String kind, String first, String second) {
        return TableName.of(ByteString.copyFromUtf8(kind + " " + first.length() + " " + first + second))
                .high();
    }
}
