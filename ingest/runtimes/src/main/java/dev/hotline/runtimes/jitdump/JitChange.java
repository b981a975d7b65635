package dev.hotline.runtimes.jitdump;

import dev.hotline.protocol.code.Code;

/** A change to a process's code, at a time on the dump's own clock. */
public sealed interface JitChange {
    /** The writer of a change that the process which opened the dump made itself. */
    int OPENER = 0;

    long time();

    /** Where the code is that it makes, moves or ends. */
    long address();

    /** {@link #OPENER}, or the pid of a forked process that appended it, as that process knows itself. */
    default int writerPid() {
        return OPENER;
    }

    /** The same change, on another clock. */
    JitChange at(long otherTime);

    record Load(long time, long address, long sizeBytes, Code code, int writerPid) implements JitChange {
        public Load(long time, long address, long sizeBytes, Code code) {
            this(time, address, sizeBytes, code, OPENER);
        }

        @Override
        public JitChange at(long otherTime) {
            return new Load(otherTime, address, sizeBytes, code, writerPid);
        }
    }

    /** A load of code that no sample needs. It has no table, and only ends the code that it overlaps. */
    record Unsampled(long time, long address, long sizeBytes, int writerPid) implements JitChange {
        @Override
        public JitChange at(long otherTime) {
            return new Unsampled(otherTime, address, sizeBytes, writerPid);
        }
    }

    record Unload(long time, long address, long sizeBytes) implements JitChange {
        @Override
        public JitChange at(long otherTime) {
            return new Unload(otherTime, address, sizeBytes);
        }
    }

    record Move(long time, long fromAddress, long toAddress, long sizeBytes, int writerPid) implements JitChange {
        @Override
        public long address() {
            return toAddress;
        }

        @Override
        public JitChange at(long otherTime) {
            return new Move(otherTime, fromAddress, toAddress, sizeBytes, writerPid);
        }
    }
}
