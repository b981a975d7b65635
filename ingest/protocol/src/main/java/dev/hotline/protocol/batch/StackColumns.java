package dev.hotline.protocol.batch;

import com.google.protobuf.CodedInputStream;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.column.Column;
import dev.hotline.protocol.wire.BatchHeader;
import java.io.IOException;

/**
 * The columns in which the two formats differ, read into one form: a list of frames, a prefix tree over them, and each
 * sample's node and time. The arrays are reused, and may be longer than their counts.
 */
abstract class StackColumns {
    /** Addresses, or offsets in entries. */
    final Column frames = new Column(true);

    final Column times = new Column(true);
    final Column sampleNodes = new Column(false);

    int nodeCount;
    int[] nodeFrames = {0};
    int[] nodeParents = {0};
    int[] sampleDepths = {};

    abstract void clear();

    /** Takes the field whose tag was just read. Returns false, having read nothing, if it is none of this format's. */
    abstract boolean read(int tag, CodedInputStream in, byte[] record) throws IOException, BadRecordException;

    /** Once all the fields are read. It checks every index. */
    abstract void link(BatchHeader header) throws BadRecordException;

    static BadRecordException outOfRange(String place, String what, int index, int count) {
        return new BadRecordException(
                place + " names " + what + " " + Integer.toUnsignedString(index) + ", and the batch has " + count);
    }

    static BadRecordException unevenSamples() {
        return new BadRecordException("its sample columns differ in length");
    }

    static BadRecordException badDepth(String place, long depth) {
        return new BadRecordException(place + " has depth " + depth + "; expected 1 to " + Limits.MAX_STACK_DEPTH);
    }
}
