package dev.hotline.store.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.model.Site;
import dev.hotline.protocol.code.Kind;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The names are spelled as recordings and symbol tables have them. Each row has a kind, a function, a file and a module. */
class RuntimeFramesTest {
    private static boolean includes(Kind kind, String function, String file, String module) {
        Position at = Position.at(new SourceFunction(function, file, null, null), file, null, null);
        return RuntimeFrames.includes(new Site(at, kind, null, false, module, null, null, null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OPTIMIZED   | java.util.concurrent.FutureTask.run | java/util/concurrent/FutureTask.java |
            UNKNOWN     | java/lang/Thread.run ||
            BASELINE    | int java.lang.String.hashCode() ||
            STUB        | StubRoutines (1) ||
            NATIVE      | JavaMain || /usr/lib/jvm/java-17-openjdk-amd64/lib/libjli.so
            NATIVE      | Thread::call_run() || /usr/lib/jvm/java-17-openjdk-amd64/lib/server/libjvm.so
            NATIVE      ||| /usr/lib/jvm/java-17-openjdk-amd64/lib/libnio.so
            NATIVE      | ThreadJavaMain ||
            NATIVE      | JavaMain ||
            NATIVE      | invokeStaticMainWithArgs ||
            NATIVE      | jni_invoke_static ||
            NATIVE      | thread_native_entry ||
            NATIVE      | Thread::call_run ||
            NATIVE      | JavaThread::thread_main_inner ||
            NATIVE      | thread_entry ||
            NATIVE      | JavaCalls::call_helper ||
            UNKNOWN     | runtime.main | /usr/local/go/src/runtime/proc.go | /srv/shop
            UNKNOWN     | runtime.(*mheap).alloc || /srv/shop
            UNKNOWN     | internal/runtime/maps.(*Map).Delete || /srv/shop
            INTERPRETED | _find_and_load | <frozen importlib._bootstrap> |
            INTERPRETED | search_function | /srv/runtime/lib/python3.15/encodings/__init__.py |
            NATIVE      ||| /srv/runtime/bin/python3.15
            NATIVE      ||| /usr/lib/python3.11/lib-dynload/_json.cpython-311-x86_64-linux-gnu.so
            NATIVE      | std::rt::lang_start::{{closure}} || /srv/words
            NATIVE      | core::slice::sort::stable::quicksort::quicksort || /srv/words
            NATIVE      | <std::sys::thread::unix::Thread>::new::thread_start || /srv/words
            NATIVE      | <core::result::Result<T,E> as core::fmt::Debug>::fmt || /srv/words
            NATIVE      | void std::__invoke_impl<void, main::{lambda()#1}>(std::__invoke_other, main::{lambda()#1}&&) || /srv/w
            NATIVE      | __gnu_cxx::__normal_iterator<int*, std::vector<int, std::allocator<int> > >::operator++() || /srv/w
            NATIVE      | operator[] | /usr/include/c++/12/bits/stl_vector.h | /srv/w
            NATIVE      ||| /usr/lib/x86_64-linux-gnu/libstdc++.so.6.0.30
            NATIVE      | __libc_start_call_main | sysdeps/nptl/libc_start_call_main.h | /usr/lib/x86_64-linux-gnu/libc.so.6
            INTERPRETED | Module._compile | node:internal/modules/cjs/loader |
            UNKNOWN     | (garbage collector) ||
            KERNEL      | do_syscall_64 ||
            """)
    void framesOfARuntimeAndItsLibraryAreIncluded(Kind kind, String function, String file, String module) {
        assertThat(includes(kind, function, file, module)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NATIVE      | Java_shop_Cart_total ||
            NATIVE      | thread_entry || /srv/server
            OPTIMIZED   | App.lambda$main$1 | App.java |
            OPTIMIZED   | io.pyroscope.labels.Labels.run | io/pyroscope/labels/Labels.java |
            OPTIMIZED   | int Work.heavy(int, int) ||
            OPTIMIZED   | java.lang.String Work.name(java.util.List) ||
            INTERPRETED | Interpreter ||
            UNKNOWN     | main.main | /srv/shop/main.go | /srv/shop
            UNKNOWN     | k8s.io/apimachinery/pkg/runtime.Decode || /srv/shop
            INTERPRETED | main.<locals>.<genexpr> | /srv/app.py |
            INTERPRETED | Flask.wsgi_app | /usr/lib/python3.11/site-packages/flask/app.py |
            NATIVE      | words::rank || /srv/words
            NATIVE      | <alloc::string::String as words::Score>::score || /srv/words
            NATIVE      | <words::Word as core::fmt::Debug>::fmt || /srv/words
            NATIVE      | core::rank() || /srv/w
            NATIVE      | main::{lambda()#1}::operator()() const || /srv/w
            NATIVE      | std::vector<int, std::allocator<int> > geo::sorted<int>(int) || /srv/w
            NATIVE      ||| /srv/libcart.so
            OPTIMIZED   | runtime.start | /srv/app.js |
            UNKNOWN     |||
            """)
    void framesOfAProgramAndItsPackagesAreNot(Kind kind, String function, String file, String module) {
        assertThat(includes(kind, function, file, module)).isFalse();
    }
}
