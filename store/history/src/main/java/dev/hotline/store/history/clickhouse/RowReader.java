package dev.hotline.store.history.clickhouse;

import com.google.protobuf.CodedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link RowWriter} writes, column after column. The format has no types, so each query must fix its own. */
final class RowReader {
    interface Action {
        void accept(RowReader row) throws IOException;
    }

    interface Mapper<T> {
        T apply(RowReader row) throws IOException;
    }

    /** Protobuf has the same forms of numbers and texts. */
    private final CodedInputStream in;

    RowReader(InputStream body) {
        in = CodedInputStream.newInstance(body, 1 << 16);
    }

    boolean hasRow() throws IOException {
        in.resetSizeCounter();
        return !in.isAtEnd();
    }

    boolean flag() throws IOException {
        return in.readRawByte() != 0;
    }

    int int32() throws IOException {
        return in.readFixed32();
    }

    long int64() throws IOException {
        return in.readFixed64();
    }

    double float64() throws IOException {
        return in.readDouble();
    }

    byte[] bytes() throws IOException {
        return in.readByteArray();
    }

    String text() throws IOException {
        return in.readString();
    }

    List<Long> int64s() throws IOException {
        List<Long> values = new ArrayList<>();
        for (int left = in.readRawVarint32(); left > 0; left--) values.add(int64());
        return values;
    }

    @Nullable
    String optionalText() throws IOException {
        return flag() ? null : text();
    }

    @Nullable
    Integer optionalInt32() throws IOException {
        return flag() ? null : int32();
    }

    @Nullable
    Long optionalInt64() throws IOException {
        return flag() ? null : int64();
    }
}
