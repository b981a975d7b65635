package dev.hotline.host.python;

import dev.hotline.host.linux.Proc;
import dev.hotline.host.linux.ProcessMemory;
import dev.hotline.runtimes.cpython.CodeEntries;
import dev.hotline.runtimes.cpython.CodeObjects;
import dev.hotline.runtimes.cpython.Layout;
import java.io.IOException;

/** One running CPython. */
final class PythonProcess implements AutoCloseable {
    final Proc proc;
    final Interpreters.Found interpreter;
    final Layout layout;
    final ProcessMemory memory;
    final CodeObjects code;

    PythonProcess(Proc proc, Interpreters.Found interpreter, Layout layout, CodeEntries entries) throws IOException {
        this.proc = proc;
        this.interpreter = interpreter;
        this.layout = layout;
        memory = new ProcessMemory(proc);
        code = new CodeObjects(layout, memory, entries);
    }

    /** Whether the program has neither ended nor been replaced. */
    boolean isRunning() {
        return memory.read(interpreter.code().address(), 1).hasRemaining();
    }

    @Override
    public void close() {
        memory.close();
    }
}
