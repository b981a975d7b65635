package dev.hotline.protocol.table;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The first 128 bits of the SHA-256 of a table's wire form. */
public record TableName(long high, long low) {
    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(() -> {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    });

    public static TableName of(ByteString wireTable) {
        MessageDigest digest = SHA_256.get();
        digest.update(wireTable.asReadOnlyByteBuffer());
        ByteBuffer hash = ByteBuffer.wrap(digest.digest());
        return new TableName(hash.getLong(), hash.getLong());
    }

    public String toHex() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
