package dev.hotline.perf;

import dev.hotline.perf.records.PerfData;
import dev.hotline.perf.records.PerfStream;
import dev.hotline.perf.records.ProcessChange;
import dev.hotline.perf.records.StackSample;
import dev.hotline.producer.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The samples that a reader of perf's records gives, and what it complains of. */
final class PerfSamples implements PerfStream.Listener {
    enum Form {
        FILE,
        PIPE,
        LIVE
    }

    final List<StackSample> samples = new ArrayList<>();
    final List<String> complaints = new ArrayList<>();

    static PerfSamples read(PerfDataWriter perf, Form form, Path folder) throws IOException {
        PerfSamples read = new PerfSamples();
        if (form == Form.LIVE) {
            stream(perf.pipeForm(), read);
        } else {
            Path file =
                    Files.write(folder.resolve("perf.data"), form == Form.FILE ? perf.fileForm(true) : perf.pipeForm());
            new PerfData(file, warning -> read.complaints.add(warning.toString()))
                    .forEachSample(sample -> read.sample(sample.copy()));
        }
        return read;
    }

    /** Gives the records of the pipe form one by one, as the kernel's buffers do. */
    static void stream(byte[] pipeForm, PerfStream.Listener listener) {
        PerfStream stream = new PerfStream(listener);
        for (int at = 16, sizeBytes; at + 8 <= pipeForm.length; at += sizeBytes) {
            sizeBytes = Math.max(8, (pipeForm[at + 6] & 0xFF) | (pipeForm[at + 7] & 0xFF) << 8);
            stream.read(Arrays.copyOfRange(pipeForm, at, at + sizeBytes));
        }
    }

    List<Event> events() {
        return samples.stream().map(StackSample::event).distinct().toList();
    }

    List<Long> weightsOf(String event) {
        return samples.stream()
                .filter(sample -> sample.event().name().equals(event))
                .map(StackSample::weight)
                .toList();
    }

    @Override
    public void change(ProcessChange change) {}

    @Override
    public void sample(StackSample sample) {
        samples.add(sample);
    }

    @Override
    public void lost(long recordCount) {
        complaints.add("lost " + recordCount);
    }
}
