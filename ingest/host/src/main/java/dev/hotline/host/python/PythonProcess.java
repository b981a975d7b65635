package dev.hotline.host.python;

import dev.hotline.host.linux.Proc;
import dev.hotline.runtimes.cpython.CodeEntries;
import dev.hotline.runtimes.cpython.CodeObjects;
import dev.hotline.runtimes.cpython.Layout;
import dev.hotline.runtimes.cpython.Memory;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** One running CPython, which is only ever read. Its memory stays that of this very program, through an exec or a reused pid. */
final class PythonProcess implements Memory, AutoCloseable {
    final Proc proc;
    final Interpreters.Found interpreter;
    final Layout layout;
    final CodeObjects code;
    private final RandomAccessFile memory;

    PythonProcess(Proc proc, Interpreters.Found interpreter, Layout layout, CodeEntries entries) throws IOException {
        this.proc = proc;
        this.interpreter = interpreter;
        this.layout = layout;
        memory = new RandomAccessFile(proc.file("mem").toFile(), "r");
        code = new CodeObjects(layout, this, entries);
    }

    @Override
    public ByteBuffer read(long address, int sizeBytes) {
        ByteBuffer bytes = ByteBuffer.allocate(sizeBytes).order(ByteOrder.LITTLE_ENDIAN);
        try {
            if (address > 0) memory.getChannel().read(bytes, address);
        } catch (IOException _) {
            // Nothing is mapped there.
        }
        return bytes.flip();
    }

    /** Whether the program has neither ended nor been replaced. */
    boolean isRunning() {
        return read(interpreter.code().address(), 1).hasRemaining();
    }

    @Override
    public void close() {
        try {
            memory.close();
        } catch (IOException _) {
            // Nothing was written.
        }
    }
}
