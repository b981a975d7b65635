package dev.hotline.binaries.unwind;

import dev.hotline.binaries.unwind.FrameRule.Place;
import dev.hotline.binaries.unwind.FrameRule.Saved;
import dev.hotline.files.bytes.Cursor;
import dev.hotline.files.bytes.DamagedException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs a function's call frame instructions up to one address. DWARF 5 describes them in section 6.4.2. */
final class FrameProgram {
    private static final int MAX_REMEMBERED = 64;

    /** These three are the upper two bits of a byte, whose others are an operand. */
    private static final int ADVANCE = 1;

    private static final int OFFSET = 2;
    private static final int RESTORE = 3;

    private static final int NOP = 0x00;
    private static final int ADVANCE_1 = 0x02;
    private static final int ADVANCE_2 = 0x03;
    private static final int ADVANCE_4 = 0x04;
    private static final int OFFSET_EXTENDED = 0x05;
    private static final int RESTORE_EXTENDED = 0x06;
    private static final int UNDEFINED = 0x07;
    private static final int SAME_VALUE = 0x08;
    private static final int REGISTER = 0x09;
    private static final int REMEMBER_STATE = 0x0a;
    private static final int RESTORE_STATE = 0x0b;
    private static final int DEF_CFA = 0x0c;
    private static final int DEF_CFA_REGISTER = 0x0d;
    private static final int DEF_CFA_OFFSET = 0x0e;
    private static final int DEF_CFA_EXPRESSION = 0x0f;
    private static final int EXPRESSION = 0x10;
    private static final int OFFSET_EXTENDED_SF = 0x11;
    private static final int DEF_CFA_SF = 0x12;
    private static final int DEF_CFA_OFFSET_SF = 0x13;
    private static final int VAL_OFFSET = 0x14;
    private static final int VAL_OFFSET_SF = 0x15;
    private static final int VAL_EXPRESSION = 0x16;
    /** It says whether AArch64's return address is signed. The signature is taken off in any case. */
    private static final int NEGATE_RA_STATE = 0x2d;

    private static final int GNU_ARGS_SIZE = 0x2e;

    private static final class Row {
        long baseRegister = FrameRule.NO_REGISTER;
        long baseOffset;

        @Nullable
        DwarfExpression baseExpression;

        final Map<Long, Saved> saved = new HashMap<>();

        Row copy() {
            Row copy = new Row();
            copy.baseRegister = baseRegister;
            copy.baseOffset = baseOffset;
            copy.baseExpression = baseExpression;
            copy.saved.putAll(saved);
            return copy;
        }
    }

    private final Machine machine;
    private final FrameSection.Common common;
    private final Deque<Row> remembered = new ArrayDeque<>();
    private Row initial = new Row();
    private Row row = new Row();
    /** How far the address lies past the instructions that have been run. */
    private long distanceBytes;

    private FrameProgram(Machine machine, FrameSection.Common common, long distanceBytes) {
        this.machine = machine;
        this.common = common;
        this.distanceBytes = distanceBytes;
    }

    /** Throws {@link DamagedException} or {@link IndexOutOfBoundsException} if the instructions cannot be read. */
    static FrameRule ruleAt(long address, FrameSection.Function function, Machine machine) {
        FrameProgram program = new FrameProgram(machine, function.common(), address - function.address());
        program.run(function.common().instructions());
        program.initial = program.row.copy();
        program.run(function.instructions());
        return program.rule();
    }

    private FrameRule rule() {
        Saved returnAddress = row.saved.get(common.returnRegister());
        if (returnAddress != null && returnAddress.place() == Place.UNDEFINED) return FrameRule.ROOT;
        return new FrameRule(
                FrameRule.Kind.STATED,
                row.baseExpression == null ? checked(row.baseRegister) : FrameRule.NO_REGISTER,
                row.baseOffset,
                row.baseExpression,
                List.copyOf(row.saved.values()),
                checked(common.returnRegister()),
                common.isSignalFrame());
    }

    private int checked(long register) {
        return (int) Objects.checkIndex(register, machine.registerCount);
    }

    private void run(byte[] instructions) {
        for (Cursor in = new Cursor(instructions, 0); in.at() < instructions.length && distanceBytes >= 0; ) {
            int instruction = in.u8();
            int operand = instruction & 0x3F;
            switch (instruction >> 6) {
                case ADVANCE -> advance(operand);
                case OFFSET -> save(operand, Place.AT_OFFSET, in.uleb() * common.dataFactor(), null);
                case RESTORE -> restore(operand);
                default -> runExtended(instruction, in, instructions);
            }
        }
    }

    private void runExtended(int instruction, Cursor in, byte[] instructions) {
        switch (instruction) {
            case NOP, NEGATE_RA_STATE -> {}
            case GNU_ARGS_SIZE -> in.uleb();
            case ADVANCE_1 -> advance(in.u8());
            case ADVANCE_2 -> advance(in.u16());
            case ADVANCE_4 -> advance(in.u32());
            case OFFSET_EXTENDED -> save(in.uleb(), Place.AT_OFFSET, in.uleb() * common.dataFactor(), null);
            case OFFSET_EXTENDED_SF -> save(in.uleb(), Place.AT_OFFSET, in.sleb() * common.dataFactor(), null);
            case VAL_OFFSET -> save(in.uleb(), Place.IS_OFFSET, in.uleb() * common.dataFactor(), null);
            case VAL_OFFSET_SF -> save(in.uleb(), Place.IS_OFFSET, in.sleb() * common.dataFactor(), null);
            case REGISTER -> save(in.uleb(), Place.IN_REGISTER, in.uleb(), null);
            case EXPRESSION -> save(in.uleb(), Place.AT_EXPRESSION, 0, expression(in, instructions));
            case VAL_EXPRESSION -> save(in.uleb(), Place.IS_EXPRESSION, 0, expression(in, instructions));
            case UNDEFINED -> save(in.uleb(), Place.UNDEFINED, 0, null);
            case SAME_VALUE -> row.saved.remove(in.uleb());
            case RESTORE_EXTENDED -> restore(in.uleb());
            case DEF_CFA -> setBase(in.uleb(), in.uleb());
            case DEF_CFA_SF -> setBase(in.uleb(), in.sleb() * common.dataFactor());
            case DEF_CFA_REGISTER -> setBase(in.uleb(), row.baseOffset);
            case DEF_CFA_OFFSET -> row.baseOffset = in.uleb();
            case DEF_CFA_OFFSET_SF -> row.baseOffset = in.sleb() * common.dataFactor();
            case DEF_CFA_EXPRESSION -> row.baseExpression = expression(in, instructions);
            case REMEMBER_STATE -> {
                if (remembered.size() == MAX_REMEMBERED) throw new DamagedException("it remembers too many rows");
                remembered.push(row.copy());
            }
            case RESTORE_STATE -> {
                if (remembered.isEmpty()) throw new DamagedException("it restores a row that it has not remembered");
                row = remembered.pop();
            }
            default -> throw new DamagedException("instruction " + instruction + " is unknown");
        }
    }

    private void advance(long steps) {
        distanceBytes -= steps * common.codeFactor();
    }

    private void setBase(long register, long offset) {
        row.baseRegister = register;
        row.baseOffset = offset;
        row.baseExpression = null;
    }

    /** Vector registers are left out, since no frame is found by them. */
    private void save(long register, Place place, long operand, @Nullable DwarfExpression expression) {
        if (register >= 0 && register < machine.registerCount)
            row.saved.put(register, new Saved((int) register, place, operand, expression));
    }

    private void restore(long register) {
        Saved first = initial.saved.get(register);
        if (first == null) row.saved.remove(register);
        else row.saved.put(register, first);
    }

    private static DwarfExpression expression(Cursor in, byte[] instructions) {
        long sizeBytes = in.uleb();
        int start = in.at();
        return new DwarfExpression(
                Arrays.copyOfRange(instructions, start, in.skip(sizeBytes).at()));
    }
}
