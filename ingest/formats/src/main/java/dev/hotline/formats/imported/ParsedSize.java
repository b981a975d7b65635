package dev.hotline.formats.imported;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import java.io.IOException;

/** Says ahead how much heap a protobuf message takes once it is parsed. That is 3 to 100 times its own size. */
final class ParsedSize {
    private static final int MESSAGE_BYTES = 96;
    private static final int TEXT_BYTES = 64;
    private static final int UNKNOWN_FIELD_BYTES = 300;

    /** A number of one byte takes eight in a list, which also grows by half at a time. */
    private static final int BYTES_PER_NUMBER_BYTE = 12;

    /** The parser's own limit. */
    private static final int MAX_DEPTH = 100;

    private ParsedSize() {}

    /** Of a damaged message it counts what comes before the damage, which is for the parser to report. */
    static long bytesOf(byte[] content, Descriptor type) throws IOException {
        long[] sum = {0};
        try {
            add(CodedInputStream.newInstance(content), type, 0, sum);
        } catch (InvalidProtocolBufferException _) {
            // The parser stops there too.
        }
        return sum[0];
    }

    private static void add(CodedInputStream in, Descriptor type, int depth, long[] sum) throws IOException {
        sum[0] += MESSAGE_BYTES;
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            int wireType = WireFormat.getTagWireType(tag);
            boolean hasLength = wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED;
            if (field != null
                    && field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
                    && hasLength
                    && depth < MAX_DEPTH) {
                int outerLimit = in.pushLimit(in.readRawVarint32());
                add(in, field.getMessageType(), depth + 1, sum);
                in.popLimit(outerLimit);
                continue;
            }
            int startBytes = in.getTotalBytesRead();
            if (!in.skipField(tag)) return;
            long sizeBytes = (long) in.getTotalBytesRead() - startBytes;
            if (field == null || !(wireType == field.getLiteType().getWireType() || (hasLength && field.isPackable())))
                sum[0] += hasLength ? UNKNOWN_FIELD_BYTES + sizeBytes : UNKNOWN_FIELD_BYTES * sizeBytes;
            else if (field.isPackable()) sum[0] += (hasLength ? TEXT_BYTES : 0) + BYTES_PER_NUMBER_BYTE * sizeBytes;
            else if (hasLength) sum[0] += TEXT_BYTES + 3 * sizeBytes;
        }
    }
}
