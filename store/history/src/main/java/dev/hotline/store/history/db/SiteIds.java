package dev.hotline.store.history.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.model.Site;
import dev.hotline.model.SiteField;
import dev.hotline.protocol.table.TableName;
import java.nio.ByteBuffer;

/**
 * Names a site by 64 bits of a hash of its content, so that every service, day and writer names it alike. Among a hundred
 * million sites, the chance that any two share a name is one in 3,700. The names are stored, so this must never change.
 */
public final class SiteIds {
    private ByteBuffer content = ByteBuffer.allocate(1024);

    /** The content is each field that is known: the hash code of its name in {@link SiteField}, then its number, or its length and UTF-8. */
    public long of(Site site) {
        content.clear();
        for (SiteField field : SiteField.ALL) {
            switch (field.of(site)) {
                case String text -> {
                    byte[] bytes = text.getBytes(UTF_8);
                    start(field, bytes.length).putInt(bytes.length).put(bytes);
                }
                case Number number -> start(field, 0).putLong(number.longValue());
                case Boolean flag when flag -> start(field, 0);
                case null, default -> {}
            }
        }
        return TableName.of(UnsafeByteOperations.unsafeWrap(content.flip())).high();
    }

    private ByteBuffer start(SiteField field, int textBytes) {
        if (content.remaining() < Integer.BYTES + Long.BYTES + textBytes)
            content = ByteBuffer.allocate(2 * (content.capacity() + textBytes)).put(content.flip());
        return content.putInt(field.name().hashCode());
    }
}
