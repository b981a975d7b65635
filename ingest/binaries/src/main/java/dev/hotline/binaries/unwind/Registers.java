package dev.hotline.binaries.unwind;

/** The registers of one frame, as far as they are known. */
final class Registers {
    private final long[] values = new long[Machine.REGISTER_SLOTS];
    private long known;

    void load(long[] newValues, long newKnown) {
        System.arraycopy(newValues, 0, values, 0, values.length);
        known = newKnown;
    }

    void load(Registers other) {
        load(other.values, other.known);
    }

    boolean has(long register) {
        return register >= 0 && register < values.length && (known >>> register & 1) != 0;
    }

    /** For a register that it does not {@linkplain #has have}, this is the last value that it had. */
    long get(long register) {
        return values[(int) register];
    }

    void set(int register, long value) {
        values[register] = value;
        known |= 1L << register;
    }

    void forget(int register) {
        known &= ~(1L << register);
    }

    void forgetAll() {
        known = 0;
    }
}
