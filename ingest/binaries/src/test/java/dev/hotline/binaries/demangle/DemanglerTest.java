package dev.hotline.binaries.demangle;

import static dev.hotline.binaries.demangle.Demangler.demangle;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DemanglerTest {
    private static final long SEED = 20_261_225;
    private static final int MUTANTS = 100_000;
    private static final String ALPHABET = "_.$0123456789ABCDEFGIJKLMNOPQRSTUVXYZabcdefghilmnoprstuvxyzé\0";

    @ParameterizedTest
    @MethodSource("dev.hotline.binaries.demangle.KnownNames#all")
    void symbolReadsAsTheToolsReadIt(KnownNames.Case known) {
        assertThat(demangle(known.symbol())).isEqualTo(known.name());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "_", "_Z", "_R", "main", "_start", "memcpy.cold", "f.llvm.1", "_Zero", "_Reserved", "i"})
    void nameThatIsNotMangledComesBack(String name) {
        assertThat(demangle(name)).isSameAs(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            _ZN1A1f                           | cut short
            _ZNK1A1fE                         | no parameters
            _Z9f                              | a length past the end
            _Z99999999999f                    | a length past any int
            _Z1fv!                            | text left over
            _Z1fv.                            | an empty suffix
            _Z1fS_                            | no such substitution
            _Z1fIiEvT0_                       | no such template parameter
            _Z1fIT_EvT_                       | a parameter that is its own argument
            _Z1fIJiEJiiEEvDp1AIT_T0_E         | packs of two sizes
            _ZN1a4$XX$17h0123456789abcdefE    | no such escape
            _ZN1a7$ud800$17h0123456789abcdefE | half a character
            _RNvB9_1f                         | a reference forwards
            _RNvB_1f                          | a reference to itself
            _RINvC1a1fRL0_hE                  | a lifetime that is not bound
            _RINvC1a1fKb2_E                   | neither true nor false
            _RNvC1au3a_9                      | punycode cut short
            _R1NvC1a1f                        | a later version
            """)
    void brokenSymbolStaysMangled(String symbol, String fault) {
        assertThat(demangle(symbol)).as(fault).isSameAs(symbol);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            _Z1fv.llvm.123                        | f()
            _Z1fv.llvm.123.cold.1                 | f() [clone .cold.1]
            _ZN1a1f17h0123456789abcdefE.llvm.123  | a::f
            _RNvC1a1f.llvm.9D1C9369               | a::f
            _RNvC1a1f.cold                        | a::f [clone .cold]
            """)
    void llvmSuffixIsDroppedAndCloneSuffixIsKept(String symbol, String name) {
        assertThat(demangle(symbol)).isEqualTo(name);
    }

    @Test
    void lengthsCountBytesOfUtf8() {
        assertThat(demangle("_Z6gödeli")).isEqualTo("gödel(int)");
    }

    @Test
    void functionNamedLikeARustHashIsCxx() {
        assertThat(demangle("_ZN1a17h0123456789abcdefEv")).isEqualTo("a::h0123456789abcdef()");
    }

    /** The source is {@code template <class T> void g(T&)}, called from {@code template <class T> void f(T&)}. */
    @Test
    void substitutedTemplateParameterBelongsToTheFunctionThatUsesIt() {
        assertThat(demangle("_Z1gIZ1fIiEvRT_E1LEvS2_")).isEqualTo("void g<f<int>(int&)::L>(f<int>(int&)::L&)");
    }

    @Test
    void lambdasDestructorIsNamedForTheLambda() {
        assertThat(demangle("_ZZ4mainENUlvE_D2Ev")).isEqualTo("main::{lambda()#1}::~{lambda()#1}()");
    }

    @Test
    void declarationBeforeATemplateArgumentIsNotPrinted() {
        assertThat(demangle("_Z1fITnDaLi1EEvv")).isEqualTo("void f<1>()");
    }

    @Test
    void threadsDoNotDisturbEachOther() throws Exception {
        List<KnownNames.Case> cases = KnownNames.all();
        List<String> expected = cases.stream().map(KnownNames.Case::name).toList();
        Callable<List<String>> readAll =
                () -> cases.stream().map(known -> demangle(known.symbol())).toList();
        try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            for (Future<List<String>> names : threads.invokeAll(Collections.nCopies(400, readAll))) {
                assertThat(names.get()).isEqualTo(expected);
            }
        }
    }

    @Test
    void symbolCutAtAnyLengthNeverThrows() {
        for (KnownNames.Case known : KnownNames.all()) {
            for (int end = 0; end < known.symbol().length(); end++) {
                assertThat(demangle(known.symbol().substring(0, end))).isNotNull();
            }
        }
    }

    @Test
    void mutatedSymbolNeverThrows() {
        List<KnownNames.Case> cases = KnownNames.all();
        Random random = new Random(SEED);
        for (int i = 0; i < MUTANTS; i++) {
            String mutant = mutant(cases, random);
            try {
                demangle(mutant);
            } catch (RuntimeException | StackOverflowError e) {
                throw new AssertionError("seed " + SEED + ", symbol " + mutant, e);
            }
        }
    }

    private static String mutant(List<KnownNames.Case> cases, Random random) {
        StringBuilder symbol =
                new StringBuilder(cases.get(random.nextInt(cases.size())).symbol());
        for (int edits = 1 + random.nextInt(3); edits > 0 && symbol.length() > 2; edits--) {
            int at = random.nextInt(2, symbol.length());
            char c = ALPHABET.charAt(random.nextInt(ALPHABET.length()));
            switch (random.nextInt(4)) {
                case 0 -> symbol.setCharAt(at, c);
                case 1 -> symbol.insert(at, c);
                case 2 -> symbol.deleteCharAt(at);
                default -> {
                    String other = cases.get(random.nextInt(cases.size())).symbol();
                    int start = random.nextInt(other.length());
                    symbol.insert(at, other, start, random.nextInt(start, other.length()) + 1);
                }
            }
        }
        return symbol.toString();
    }
}
