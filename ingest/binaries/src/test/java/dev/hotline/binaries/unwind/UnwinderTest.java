package dev.hotline.binaries.unwind;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.binaries.unwind.Unwinder.End;
import dev.hotline.testkit.Bytes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Stacks that are laid out word by word, in functions of 0x100 bytes with call frame instructions as compilers write them. */
class UnwinderTest {
    private static final long SP = 0x7000;
    private static final long FAR = 0x90_0000;
    private static final int RAX = 0;
    private static final int RBX = 3;
    private static final int RBP = 6;

    private static final long LEAF = 0x1000;
    private static final long FRAMED = 0x1100;
    private static final long PUSHES_RBP = 0x1200;
    private static final long START = 0x1300;
    private static final long JIT = 0x1400;
    private static final long OTHER = 0x1500;

    private final NavigableMap<Long, FrameRule> rules = new TreeMap<>(Map.of(
            0L,
            FrameRule.NO_CODE,
            LEAF,
            x86(""),
            // The frame's address is rbp + 16, and rbp is saved two words below it.
            FRAMED,
            x86("0c0610" + "8602"),
            // It is rsp + 16, and rbp is saved as any other register.
            PUSHES_RBP,
            x86("0e10" + "8602"),
            START,
            x86("0710"),
            JIT,
            FrameRule.FRAME_POINTER,
            OTHER,
            FrameRule.NO_CODE,
            OTHER + 0x100,
            FrameRule.NO_CODE));
    private final Map<Integer, Long> registers = new HashMap<>(Map.of(7, SP, RBP, 0xBADL));
    private final Unwinder unwinder = new Unwinder();
    private Machine machine = Machine.X86_64;
    private long[] chain = {};

    private static FrameRule x86(String instructions) {
        return rule(Machine.X86_64, "0c0708" + "9001", instructions);
    }

    private static FrameRule rule(Machine machine, String initial, String instructions) {
        HexFormat hex = HexFormat.of();
        FrameSection.Common common =
                new FrameSection.Common(1, -8, machine.returnAddress, 0, false, false, hex.parseHex(initial));
        return FrameProgram.ruleAt(0, new FrameSection.Function(common, 0, 1, hex.parseHex(instructions)), machine);
    }

    private End walk(long instructionAddress, long... words) {
        long[] values = new long[Machine.REGISTER_SLOTS];
        registers.forEach((register, value) -> values[register] = value);
        long known = registers.keySet().stream()
                .mapToLong(register -> 1L << register)
                .sum();
        // What follows the filled part would lead to the root, if it were read.
        byte[] bytes =
                new Bytes().u64(words).u64(START + 9, START + 9, START + 9).toArray();
        StackCopy copy = new StackCopy(machine, instructionAddress, values, known, bytes, 0, Long.BYTES * words.length);
        return unwinder.walk(
                copy,
                chain,
                chain.length,
                false,
                (address, _) -> rules.floorEntry(Math.max(0, address)).getValue());
    }

    private long[] frames() {
        return Arrays.copyOf(unwinder.addresses(), unwinder.depth());
    }

    @Test
    void leafWithNoFramePointerHasItsCallerThoughTheKernelsChainSkipsIt() {
        registers.put(RBP, SP + 8);
        chain = new long[] {-5, -6, LEAF + 1, START + 8};

        assertThat(walk(LEAF + 1, FRAMED + 9, 0, START + 9)).isEqualTo(End.ROOT);
        assertThat(frames()).containsExactly(-5, -6, LEAF + 1, FRAMED + 8, START + 8);
    }

    @Test
    void returnAddressIsLookedUpOneByteBackAndTheLeafIsNot() {
        // The leaf is at its first byte, and its caller ends in the call.
        assertThat(walk(LEAF, START, 0xBAD, START + 9)).isEqualTo(End.ROOT);
        assertThat(frames()).containsExactly(LEAF, PUSHES_RBP + 0xFF, START + 8);
    }

    @Test
    void frameThatASignalInterruptedIsLookedUpWhereItStopped() {
        rules.put(OTHER, FrameRule.ofSignalReturn(machine));
        long[] words = new long[24];
        words[0] = OTHER + 1;
        // The kernel's context starts five words up, and ends in rsp and rip.
        words[1 + 5 + 15] = SP + 8 * 23;
        words[1 + 5 + 16] = LEAF;
        words[23] = START + 9;

        assertThat(walk(LEAF + 1, words)).isEqualTo(End.ROOT);
        assertThat(frames()).containsExactly(LEAF + 1, OTHER + 1, LEAF, START + 8);
    }

    @Test
    void framePointerThatAnEpilogueHasPoppedKeepsItsValue() {
        rules.put(OTHER, x86("8602"));
        registers.put(RBP, SP + 8);

        assertThat(walk(OTHER, FRAMED + 9, 0, START + 9)).isEqualTo(End.ROOT);
        assertThat(frames()).containsExactly(OTHER, FRAMED + 8, START + 8);
    }

    @Test
    void copyThatEndsEarlyOrIsEmptyIsCutAndNothingPastItIsRead() {
        assertThat(walk(LEAF + 1, PUSHES_RBP + 9, 0xBAD)).isEqualTo(End.SHORT);
        assertThat(frames()).containsExactly(LEAF + 1, PUSHES_RBP + 8);

        assertThat(walk(LEAF + 1)).isEqualTo(End.SHORT);
        assertThat(frames()).containsExactly(LEAF + 1);
    }

    @Test
    void kernelsChainGoesOnFromAFrameThatBothHold() {
        registers.put(RBP, SP + 8);
        chain = new long[] {LEAF + 1, JIT + 8, FRAMED + 0x18, START + 8};

        assertThat(walk(LEAF + 1, FRAMED + 9, FAR, JIT + 9)).isEqualTo(End.ROOT);
        assertThat(frames()).containsExactly(LEAF + 1, FRAMED + 8, JIT + 8, FRAMED + 0x18, START + 8);
    }

    @Test
    void kernelsChainIsNotUsedIfItStartedFromWhatWasNoFramePointer() {
        chain = new long[] {PUSHES_RBP + 1, START + 8};

        assertThat(walk(PUSHES_RBP + 1, FAR, FRAMED + 9)).isEqualTo(End.SHORT);
        assertThat(frames()).containsExactly(PUSHES_RBP + 1, FRAMED + 8);
    }

    @Test
    void kernelsChainIsFollowedOnlyWhileItsFramesKeepAFramePointer() {
        registers.put(RBP, FAR);
        chain = new long[] {JIT + 1, PUSHES_RBP + 8, START + 8};

        assertThat(walk(JIT + 1)).isEqualTo(End.SHORT);
        assertThat(frames()).containsExactly(JIT + 1, PUSHES_RBP + 8);
    }

    @Test
    void codeOfWhichNothingIsKnownMakesAGuessOfAStackThatReachesItsRoot() {
        rules.put(OTHER, FrameRule.UNKNOWN);
        registers.put(RBP, SP);

        assertThat(walk(OTHER, 0, START + 9)).isEqualTo(End.GUESSED);
        assertThat(walk(JIT, 0, START + 9)).isEqualTo(End.ROOT);
    }

    @Test
    void framePointerOfZeroIsARootOnlyOnARuntimesOwnStack() {
        rules.put(OTHER, FrameRule.OWN_STACK);
        registers.put(RBP, 0L);

        assertThat(walk(JIT, 0, 0)).isEqualTo(End.SHORT);
        assertThat(walk(OTHER, 0, 0)).isEqualTo(End.ROOT);
    }

    @Test
    void hotSpotsEntryBarrierIsPassed() {
        registers.put(RBP, SP);

        assertThat(walk(JIT, SP + 24, -1, JIT + 9, 0, START + 9)).isEqualTo(End.ROOT);
        assertThat(frames()).containsExactly(JIT, JIT + 8, START + 8);
    }

    @Test
    void loopInAStackAndAnAddressInNoCodeEndIt() {
        registers.put(RBP, SP);

        assertThat(walk(JIT, SP, JIT + 9)).isEqualTo(End.SHORT);
        assertThat(frames()).containsExactly(JIT, JIT + 8);
        assertThat(walk(LEAF, 0x42)).isEqualTo(End.SHORT);
        assertThat(frames()).containsExactly(LEAF);
    }

    @Test
    void frameIsFoundByAnotherRegisterThatACalleeHasSavedOrByAnExpression() {
        // As in the loader's resolver, the frame's address is rbx + 16. The leaf has pushed rbx.
        rules.put(OTHER, x86("0c0310"));
        rules.put(LEAF, x86("0e10" + "8302"));
        registers.put(RBX, 0xBADL);
        assertThat(walk(LEAF, SP + 24, OTHER + 9, 0, 0, START + 9)).isEqualTo(End.ROOT);

        // As in a PLT: rsp + 8, and 8 more from the eleventh byte of each entry.
        rules.put(OTHER, x86("0f0b" + "770880003f1a3b2a332422"));
        assertThat(walk(OTHER + 6, START + 9, 0x42)).isEqualTo(End.ROOT);
        assertThat(walk(OTHER + 11, 0x42, START + 9)).isEqualTo(End.ROOT);
    }

    @Test
    void afterCloneTheNewThreadIsAtItsRootAndItsParentReturns() {
        rules.put(OTHER, FrameRule.AFTER_CLONE);

        registers.put(RAX, 0L);
        assertThat(walk(OTHER, START + 9)).isEqualTo(End.ROOT);
        assertThat(frames()).containsExactly(OTHER);
        registers.put(RAX, 4242L);
        assertThat(walk(OTHER, START + 9)).isEqualTo(End.ROOT);
        assertThat(frames()).containsExactly(OTHER, START + 8);
    }

    @Test
    void trampolinesAndStubsArePassedWithAFramePointerAndWithout() {
        long[] stack = {0xBAD, LEAF + 9, START + 9};

        for (FrameRule rule : List.of(FrameRule.CPYTHON, FrameRule.STUB)) {
            rules.put(OTHER, rule);
            for (long framePointer : List.of(SP, 0xBADL)) {
                registers.put(RBP, framePointer);
                assertThat(walk(OTHER + 6, stack)).isEqualTo(End.ROOT);
                assertThat(frames()).containsExactly(OTHER + 6, LEAF + 8, START + 8);
            }
        }
        assertThat(walk(OTHER + 6, 0xBAD, 0x42, START + 9)).isEqualTo(End.GUESSED);
    }

    @Test
    void onAArch64TheLinkRegisterServesOnceSignaturesComeOffAndAFrameIsFoundAfterGeneratedCode() {
        machine = Machine.AARCH64;
        rules.put(LEAF, rule(machine, "0c1f00", ""));
        // Its frame has 32 bytes, and starts with x29 and x30.
        rules.put(FRAMED, rule(machine, "0c1f00", "0e20" + "9d04" + "9e03"));
        registers.clear();
        registers.putAll(Map.of(31, SP, 29, SP, 30, JIT + 8));
        long signature = 0x002A_0000_0000_0000L;

        assertThat(walk(LEAF, SP + 32, FRAMED + 8, 0, 0, 0, signature | (START + 8), 0, 0))
                .isEqualTo(End.ROOT);
        assertThat(frames()).containsExactly(LEAF, JIT + 7, FRAMED + 7, START + 7);

        registers.put(30, LEAF + 8);
        assertThat(walk(LEAF, 0, 0)).isEqualTo(End.SHORT);
        assertThat(frames()).containsExactly(LEAF, LEAF + 7);
    }

    @Test
    void randomStackCostsOnlyItself() {
        rules.put(OTHER, FrameRule.ofSignalReturn(machine));
        for (int seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed);
            long[] words = random.longs(random.nextInt(200))
                    .map(word -> word % 3 == 0
                            ? word
                            : word % 3 == 1 ? SP + (word >>> 56) * 8 : LEAF + (word >>> 32) % 0x600)
                    .toArray();
            registers.put(RBP, words.length == 0 ? 0 : words[0]);
            chain = Arrays.copyOf(words, Math.min(words.length, 5));

            walk(LEAF + random.nextInt(0x600), words);

            assertThat(unwinder.depth()).as("seed %d", seed).isPositive();
        }
    }
}
