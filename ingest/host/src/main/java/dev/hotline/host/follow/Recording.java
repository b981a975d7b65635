package dev.hotline.host.follow;

import dev.hotline.model.HostClock;
import dev.hotline.perf.records.RecordingWriter;
import dev.hotline.perf.records.StackSample;
import dev.hotline.runtimes.CodeEntry;
import dev.hotline.runtimes.cpython.CodeFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.agrona.collections.LongHashSet;
import org.jspecify.annotations.Nullable;

/** A capture's perf.data, and the file of Python's code once a sample needs one. For the tracker's thread. */
public final class Recording implements AutoCloseable {
    /** Makes a new file in the capture. */
    public interface Folder {
        OutputStream create(String name) throws IOException;
    }

    final RecordingWriter samples;
    private final Folder folder;
    private final LongHashSet writtenCode = new LongHashSet();
    private @Nullable OutputStream code;
    private @Nullable IOException failure;

    public Recording(Folder folder, String host, HostClock clock) throws IOException {
        this.folder = folder;
        samples = new RecordingWriter(folder.create("perf.data"), host, clock);
    }

    /** A failure is thrown by the next {@link #endRound}. */
    void add(StackSample sample) {
        samples.add(sample);
        try {
            for (CodeEntry entry : sample.codeEntries()) {
                if (!writtenCode.add(entry.address)) continue;
                if (code == null) code = new BufferedOutputStream(folder.create(CodeFile.NAME));
                CodeFile.append(entry, code);
            }
        } catch (IOException e) {
            failure = e;
        }
    }

    void endRound() throws IOException {
        if (failure != null) throw failure;
        if (code != null) code.flush();
        samples.endRound();
    }

    @Override
    public void close() throws IOException {
        try (samples) {
            if (code != null) code.close();
        }
    }
}
