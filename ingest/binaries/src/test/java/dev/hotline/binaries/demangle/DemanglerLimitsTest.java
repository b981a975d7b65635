package dev.hotline.binaries.demangle;

import static dev.hotline.binaries.demangle.Demangler.demangle;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class DemanglerLimitsTest {
    private static final int SMALL_STACK_BYTES = 256 * 1024;
    private static final String BASE_62 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

    @Test
    void symbolIsReadUpToTheLengthLimitAndNoFurther() {
        String longest = "a".repeat(Budget.MAX_SYMBOL_CHARS - "_Z65529".length());
        assertThat(demangle("_Z" + longest.length() + longest)).isEqualTo(longest);
        assertStaysMangled("_Z" + longest.length() + longest + "v");
    }

    @Test
    void nestingWithinTheLimitIsRead() {
        int depth = Budget.MAX_DEPTH - 10;
        assertThat(demangle("_Z1f" + "P".repeat(depth) + "i")).isEqualTo("f(int" + "*".repeat(depth) + ")");
        assertThat(demangle("_RINvC1a1f" + "R".repeat(depth) + "hE")).isEqualTo("a::f::<" + "&".repeat(depth) + "u8>");
    }

    @Test
    void nestingPastTheLimitStaysMangledEvenOnASmallStack() throws Exception {
        int depth = 5_000;
        List<String> symbols = List.of(
                "_Z1f" + "P".repeat(depth) + "i",
                "_Z1f" + "1AI".repeat(depth) + "i" + "E".repeat(depth),
                "_Z1f" + "Fv".repeat(depth) + "i" + "E".repeat(depth),
                "_Z1fI" + "J".repeat(depth) + "E".repeat(depth) + "Evv",
                "_Z1fI" + "Tp".repeat(depth) + "TyiEvv",
                "_Z1fIX" + "ng".repeat(depth) + "Li1EEEvv",
                "_Z1fIX" + "cl".repeat(depth) + "1g" + "E".repeat(depth) + "EEvv",
                "_Z" + "Z".repeat(depth) + "1f" + "E1g".repeat(depth),
                "_Z" + "Thn8_".repeat(depth) + "1fv",
                "_ZN" + "1a".repeat(depth) + "E",
                "_Z1f" + "B1a".repeat(depth),
                "_R" + "Nv".repeat(depth) + "C1a" + "1f".repeat(depth),
                "_RINvC1a1f" + "R".repeat(depth) + "hE");
        FutureTask<List<String>> names =
                new FutureTask<>(() -> symbols.stream().map(Demangler::demangle).toList());
        Thread.ofPlatform().stackSize(SMALL_STACK_BYTES).start(names);
        assertThat(names.get()).isEqualTo(symbols);
    }

    @Test
    void cxxNameThatDoublesTooOftenStaysMangled() {
        assertThat(demangle(doublingCxx(2))).isEqualTo("f(A, A<A, A>, A<A<A, A>, A<A, A> >)");
        assertStaysMangled(doublingCxx(60));
    }

    @Test
    void rustNameThatDoublesTooOftenStaysMangled() {
        assertThat(demangle(doublingRust(2))).isEqualTo("a::f::<u8, (u8, u8), ((u8, u8), (u8, u8))>");
        assertStaysMangled(doublingRust(60));
    }

    @Test
    void nameIsReadUpToTheOutputLimitAndNoFurther() {
        String type = "a".repeat(1_022);
        int fitting = Budget.MAX_NAME_CHARS / (type.length() + ", ".length()) - 1;
        String symbol = "_Z1f" + type.length() + type + "S_".repeat(fitting - 1);
        assertThat(demangle(symbol)).isEqualTo("f(" + (type + ", ").repeat(fitting - 1) + type + ")");
        assertStaysMangled(symbol + "S_");
    }

    @Test
    void workThatPrintsNothingIsStillBounded() {
        String emptyPacks = "_Z1fIJ" + "JE".repeat(1_000) + "EEv";
        assertThat(demangle(emptyPacks + "T_")).isEqualTo("void f<>()");
        assertStaysMangled(emptyPacks + "T_".repeat(1_000));
    }

    @Test
    void punycodePastItsLimitStaysMangled() {
        int length = Punycode.MAX_ENCODED_CHARS + 1;
        assertStaysMangled("_RNvC1au" + length + "a".repeat(length - 4) + "_9ca");
    }

    private static void assertStaysMangled(String symbol) {
        assertThat(demangle(symbol)).isSameAs(symbol);
    }

    /** Each parameter holds the one before it twice. */
    private static String doublingCxx(int times) {
        StringBuilder symbol = new StringBuilder("_Z1f1A");
        for (int i = 0; i < times; i++) {
            String previous = i == 0 ? "S_" : "S" + Integer.toString(i - 1, 36).toUpperCase(Locale.ROOT) + "_";
            symbol.append("S_I").append(previous).append(previous).append('E');
        }
        return symbol.toString();
    }

    private static String doublingRust(int times) {
        StringBuilder body = new StringBuilder("INvC1a1fh");
        int previous = body.length() - 1;
        for (int i = 0; i < times; i++) {
            String reference = "B" + BASE_62.charAt((previous - 1) / 62) + BASE_62.charAt((previous - 1) % 62) + "_";
            previous = body.length();
            body.append('T').append(reference).append(reference).append('E');
        }
        return "_R" + body + "E";
    }
}
