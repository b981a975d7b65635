package dev.hotline.host.bpf;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes BPF instructions. All arithmetic is of 64 bits, and comparisons are unsigned.
 *
 * <pre>
 *  0        8             12       16       32          Bits of a little-endian word.
 *  +--------+-------------+--------+--------+----------+
 *  | opcode | destination | source | offset | constant |
 *  +--------+-------------+--------+--------+----------+
 * </pre>
 */
public final class Assembler {
    /** A call takes its arguments in R1 to R5, destroys them, and leaves its result in R0. */
    public enum Register {
        R0,
        R1,
        R2,
        R3,
        R4,
        R5,
        R6,
        R7,
        R8,
        R9,
        /** It points just past the program's own 512 bytes of stack. */
        STACK
    }

    /** What to do to a register. */
    public enum Operation {
        ADD(0x00),
        SUBTRACT(0x10),
        MULTIPLY(0x20),
        AND(0x50),

        SHIFT_RIGHT(0x70),
        SET(0xB0);

        private final int code;

        Operation(int code) {
            this.code = code;
        }
    }

    /** When to jump. */
    public enum Test {
        EQUAL(0x10),
        AT_LEAST(0x30),
        UNEQUAL(0x50),
        AT_MOST(0xB0);

        private final int code;

        Test(int code) {
            this.code = code;
        }
    }

    /** How much a load or a store moves. */
    public enum Size {
        BYTE(0x10),
        INT(0x00),
        WORD(0x18);

        private final int code;

        Size(int code) {
            this.code = code;
        }
    }

    /** The kernel's functions, by their numbers. */
    public enum Helper {
        LOOK_UP(1),
        MONOTONIC_NANOS(5),
        TAIL_CALL(12),
        CURRENT_IDS(14),
        READ_USER(112),
        IDS_IN_NAMESPACE(120),
        WRITE_TO_RING(130);

        private final int number;

        Helper(int number) {
            this.number = number;
        }
    }

    private static final int ARITHMETIC = 0x07;
    private static final int JUMP = 0x05;
    private static final int BY_REGISTER = 0x08;
    private static final int LOAD = 0x61;
    private static final int STORE_CONSTANT = 0x62;
    private static final int STORE = 0x63;
    private static final int LOAD_WIDE = 0x18;
    private static final int CALL = 0x85;
    private static final int EXIT = 0x95;

    private final List<Long> instructions = new ArrayList<>();
    private final Map<String, Integer> labels = new HashMap<>();
    private final Map<Integer, String> jumps = new HashMap<>();

    @SuppressWarnings("EnumOrdinal") // The registers are declared in the order of their numbers.
    private Assembler add(int opcode, Register destination, Register source, int offset, int constant) {
        instructions.add(opcode
                | (long) destination.ordinal() << 8
                | (long) source.ordinal() << 12
                | (offset & 0xFFFFL) << 16
                | (long) constant << 32);
        return this;
    }

    public Assembler apply(Operation operation, Register target, int constant) {
        return add(ARITHMETIC | operation.code, target, Register.R0, 0, constant);
    }

    public Assembler apply(Operation operation, Register target, Register other) {
        return add(ARITHMETIC | operation.code | BY_REGISTER, target, other, 0, 0);
    }

    public Assembler set(Register target, int constant) {
        return apply(Operation.SET, target, constant);
    }

    public Assembler set(Register target, Register base, int offset) {
        apply(Operation.SET, target, base);
        return offset == 0 ? this : apply(Operation.ADD, target, offset);
    }

    public Assembler setWide(Register target, long constant) {
        return add(LOAD_WIDE, target, Register.R0, 0, (int) constant)
                .add(0, Register.R0, Register.R0, 0, (int) (constant >>> 32));
    }

    /** The source register's number says that the constant is a map's descriptor. */
    public Assembler setMap(Register target, int map) {
        return add(LOAD_WIDE, target, Register.R1, 0, map).add(0, Register.R0, Register.R0, 0, 0);
    }

    public Assembler load(Size size, Register target, Register base, int offset) {
        return add(LOAD | size.code, target, base, offset, 0);
    }

    public Assembler store(Size size, Register base, int offset, Register value) {
        return add(STORE | size.code, base, value, offset, 0);
    }

    public Assembler store(Size size, Register base, int offset, int constant) {
        return add(STORE_CONSTANT | size.code, base, Register.R0, offset, constant);
    }

    public Assembler call(Helper helper) {
        return add(CALL, Register.R0, Register.R0, 0, helper.number);
    }

    public Assembler exitWith(int result) {
        return set(Register.R0, result).add(EXIT, Register.R0, Register.R0, 0, 0);
    }

    public Assembler label(String name) {
        labels.put(name, instructions.size());
        return this;
    }

    public Assembler jump(String label) {
        jumps.put(instructions.size(), label);
        return add(JUMP, Register.R0, Register.R0, 0, 0);
    }

    public Assembler jumpIf(Register left, Test test, int constant, String label) {
        jumps.put(instructions.size(), label);
        return add(JUMP | test.code, left, Register.R0, 0, constant);
    }

    public Assembler jumpIf(Register left, Test test, Register right, String label) {
        jumps.put(instructions.size(), label);
        return add(JUMP | test.code | BY_REGISTER, left, right, 0, 0);
    }

    public long[] finish() {
        long[] all = instructions.stream().mapToLong(Long::longValue).toArray();
        jumps.forEach((at, label) -> all[at] |= (requireNonNull(labels.get(label), label) - at - 1 & 0xFFFFL) << 16);
        return all;
    }
}
