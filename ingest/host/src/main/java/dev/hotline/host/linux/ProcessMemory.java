package dev.hotline.host.linux;

import dev.hotline.runtimes.Memory;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Another process's memory, which is only ever read. It stays that of this very program, through an exec or a reused pid. */
public final class ProcessMemory implements Memory, AutoCloseable {
    private final RandomAccessFile file;

    public ProcessMemory(Proc process) throws IOException {
        file = new RandomAccessFile(process.file("mem").toFile(), "r");
    }

    @Override
    public ByteBuffer read(long address, int sizeBytes) {
        ByteBuffer bytes = ByteBuffer.allocate(sizeBytes).order(ByteOrder.LITTLE_ENDIAN);
        try {
            if (address > 0) file.getChannel().read(bytes, address);
        } catch (IOException _) {
            // Nothing is mapped there.
        }
        return bytes.flip();
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException _) {
            // Nothing was written.
        }
    }
}
