package dev.hotline.binaries.unwind;

import dev.hotline.files.bytes.Cursor;
import java.util.OptionalLong;

/** A program for DWARF's stack machine, of the kind that unwind tables use: arithmetic and loads, with no jumps. */
final class DwarfExpression {
    private static final int MAX_VALUES = 16;

    private static final int DEREF = 0x06;
    private static final int FIRST_CONSTANT = 0x08;
    private static final int LAST_CONSTANT = 0x0f;
    private static final int CONSTU = 0x10;
    private static final int CONSTS = 0x11;
    private static final int DUP = 0x12;
    private static final int DROP = 0x13;
    private static final int OVER = 0x14;
    private static final int AND = 0x1a;
    private static final int MINUS = 0x1c;
    private static final int MUL = 0x1e;
    private static final int OR = 0x21;
    private static final int PLUS = 0x22;
    private static final int PLUS_UCONST = 0x23;
    private static final int SHL = 0x24;
    private static final int SHR = 0x25;
    private static final int EQ = 0x29;
    private static final int GE = 0x2a;
    private static final int GT = 0x2b;
    private static final int LE = 0x2c;
    private static final int LT = 0x2d;
    private static final int NE = 0x2e;
    private static final int LIT0 = 0x30;
    private static final int BREG0 = 0x70;
    private static final int NUMBERED_OPERATIONS = 32;

    private final byte[] code;

    DwarfExpression(byte[] code) {
        this.code = code;
    }

    /** Empty if it needs what is not known, or is damaged. {@code first} is on the stack at the start. */
    OptionalLong evaluate(long first, Registers registers, long instructionAddress, StackCopy stack) {
        long[] values = new long[MAX_VALUES];
        values[0] = first;
        int top = 0;
        try {
            for (Cursor in = new Cursor(code, 0); in.at() < code.length; ) {
                int operation = in.u8();
                if (operation >= LIT0 && operation < LIT0 + NUMBERED_OPERATIONS) {
                    values[++top] = (long) operation - LIT0;
                } else if (operation >= BREG0 && operation < BREG0 + NUMBERED_OPERATIONS) {
                    int register = operation - BREG0;
                    // On x86-64 the return address's number also stands for the instruction pointer, as PLTs use it.
                    boolean isInstruction = stack.machine == Machine.X86_64 && register == stack.machine.returnAddress;
                    if (!isInstruction && !registers.has(register)) return OptionalLong.empty();
                    values[++top] = (isInstruction ? instructionAddress : registers.get(register)) + in.sleb();
                } else if (operation >= FIRST_CONSTANT && operation <= LAST_CONSTANT) {
                    values[++top] = constant(operation, in);
                } else if (operation == DEREF) {
                    if (!stack.has(values[top])) return OptionalLong.empty();
                    values[top] = stack.wordAt(values[top]);
                } else if (operation == CONSTU || operation == CONSTS) {
                    values[++top] = operation == CONSTU ? in.uleb() : in.sleb();
                } else if (operation == DUP || operation == OVER) {
                    values[top + 1] = values[operation == DUP ? top : top - 1];
                    top++;
                } else if (operation == DROP) {
                    top--;
                } else if (operation == PLUS_UCONST) {
                    values[top] += in.uleb();
                } else {
                    OptionalLong result = combine(operation, values[top - 1], values[top]);
                    if (result.isEmpty()) return result;
                    values[--top] = result.getAsLong();
                }
            }
            return OptionalLong.of(values[top]);
        } catch (IndexOutOfBoundsException damaged) {
            return OptionalLong.empty();
        }
    }

    /** They come in pairs, unsigned and signed, of 1, 2, 4 and 8 bytes. */
    private static long constant(int operation, Cursor in) {
        int sizeBytes = 1 << ((operation - FIRST_CONSTANT) / 2);
        int unusedBits = operation % 2 == 0 ? 0 : Long.SIZE - Byte.SIZE * sizeBytes;
        return (in.unsigned(sizeBytes) << unusedBits) >> unusedBits;
    }

    private static OptionalLong combine(int operation, long left, long right) {
        return switch (operation) {
            case AND -> OptionalLong.of(left & right);
            case OR -> OptionalLong.of(left | right);
            case PLUS -> OptionalLong.of(left + right);
            case MINUS -> OptionalLong.of(left - right);
            case MUL -> OptionalLong.of(left * right);
            case SHL -> OptionalLong.of(left << right);
            case SHR -> OptionalLong.of(left >>> right);
            case EQ -> truth(left == right);
            case NE -> truth(left != right);
            case GE -> truth(left >= right);
            case GT -> truth(left > right);
            case LE -> truth(left <= right);
            case LT -> truth(left < right);
            default -> OptionalLong.empty();
        };
    }

    private static OptionalLong truth(boolean holds) {
        return OptionalLong.of(holds ? 1 : 0);
    }
}
