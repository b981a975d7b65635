package dev.hotline.binaries.demangle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotline.testkit.Live;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Live
class DemanglerRustTest {
    private static final String PROGRAM = """
            pub struct Grid<T>(T);
            pub trait Area { fn area(&self) -> usize; }
            impl<T> Area for Grid<T> { fn area(&self) -> usize { 1 } }
            impl<T> Grid<T> { fn new(cell: T) -> Self { Grid(cell) } }
            fn gödel<const N: usize, const B: bool>() -> usize { N }
            fn of<T: ?Sized>() {}
            fn main() {
                let add = |n: usize| n + gödel::<3, true>();
                of::<dyn for<'a> Fn(&'a str) -> u8 + Send>();
                let areas: Vec<_> = (0..3).map(|n| add(Grid::new((n, [0u8; 2])).area())).collect();
                println!("{:?}", areas);
            }
            """;

    @TempDir
    Path directory;

    @Test
    void legacySymbolsReadAsTheSourceDoes() throws Exception {
        // Legacy is the default, which a stable rustc does not let us ask for by name.
        List<String> symbols = compile("_ZN");
        assertThat(symbols.stream().map(Demangler::demangle))
                .contains(
                        "demo::main",
                        "demo::main::{{closure}}",
                        "demo::gödel",
                        "demo::Grid<T>::new",
                        "<demo::Grid<T> as demo::Area>::area")
                .noneMatch(name -> name.startsWith("_ZN") || name.contains("$"));
    }

    @Test
    void v0SymbolsReadAsTheSourceDoes() throws Exception {
        List<String> symbols = compile("_R", "-Csymbol-mangling-version=v0");
        assertThat(symbols.stream().map(Demangler::demangle))
                .contains(
                        "demo::main",
                        "demo::main::{closure#0}",
                        "demo::gödel::<3, true>",
                        "<demo::Grid<(i32, [u8; 2])>>::new",
                        "<demo::Grid<(i32, [u8; 2])> as demo::Area>::area")
                .anyMatch(name -> name.matches("demo::of::<dyn for<'a> .*Fn<\\(&'a str,\\), Output = u8> \\+ .*Send>"))
                .noneMatch(name -> name.startsWith("_R"));
    }

    private List<String> compile(String prefix, String... options) throws Exception {
        Toolchain tools = new Toolchain(directory);
        String source = Files.writeString(directory.resolve("demo.rs"), PROGRAM).toString();
        String object = directory.resolve("demo.o").toString();
        List<String> arguments = new ArrayList<>(List.of("--edition=2021", "--emit=obj", "-o", object, source));
        arguments.addAll(List.of(options));
        tools.run("rustc", arguments.toArray(String[]::new));
        return tools.symbols(prefix, object);
    }
}
