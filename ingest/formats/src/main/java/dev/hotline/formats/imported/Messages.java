package dev.hotline.formats.imported;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Message;
import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.files.bytes.RawText;
import java.io.IOException;
import java.util.function.LongConsumer;

/** Parses protobuf within a budget for the heap. */
public final class Messages {
    private Messages() {}

    /** {@code format} names what it should be, for the error. {@code heap} is as for {@link ImportedProfile}. */
    @SuppressWarnings("unchecked") // A message's parser gives its own type.
    public static <M extends Message> M parse(byte[] content, M empty, String format, LongConsumer heap) {
        CodedInputStream in = UnsafeByteOperations.unsafeWrap(content).newCodedInput();
        in.enableAliasing(true);
        try {
            heap.accept(ParsedSize.bytesOf(content, empty.getDescriptorForType()));
            return (M) empty.getParserForType().parseFrom(in);
        } catch (IOException e) {
            throw new BadProfileException("it is cut short or damaged, or else no " + format)
                    .in("byte " + in.getTotalBytesRead());
        }
    }

    /** A name that may not be UTF-8. */
    public static String textOf(ByteString bytes) {
        return RawText.of(bytes.toByteArray());
    }
}
