package dev.hotline.app;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.hotline");

    /** Each module's package, and the modules that it may use. The model also holds public classes under {@code protocol}. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            model          | protocol.code protocol.event
            files          | model
            protocol       | model
            jvmagent       |
            broker         | files
            producer       | model protocol
            binaries       | model protocol files
            runtimes       | model protocol files
            formats        | model protocol files producer binaries runtimes
            perf           | model protocol files producer binaries runtimes formats
            host           | model protocol files producer binaries runtimes formats perf
            gateway        | model protocol producer formats perf.capture
            store.code     | model protocol
            store.profile  | model protocol files
            store.symbols  | model protocol store.code
            store.history  | model protocol files store.code store.symbols store.profile
            web            | model protocol files store.profile store.history
            resolver       | model protocol store.code store.symbols
            """)
    void moduleUsesOnlyThoseBeneathIt(String module, String used) {
        String[] allowed = Stream.of((module + " " + Objects.toString(used, "")).split(" "))
                .map(name -> "dev.hotline." + name + "..")
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage(allowed[0])
                .should()
                .dependOnClassesThat(resideInAPackage("dev.hotline..").and(resideOutsideOfPackages(allowed)))
                .check(CLASSES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"resolver", "app"})
    void packagesOfAModuleFormNoCycle(String module) {
        slices().matching("dev.hotline." + module + ".(*)..")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void storeAndCoreKnowNoKafkaAndTouchNoMeter() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.hotline.store.code..",
                        "dev.hotline.store.symbols",
                        "dev.hotline.store.history",
                        "dev.hotline.resolver",
                        "dev.hotline.protocol.batch",
                        "dev.hotline.resolver.count",
                        "dev.hotline.resolver.epoch",
                        "dev.hotline.resolver.frame",
                        "dev.hotline.resolver.settings",
                        "dev.hotline.protocol.space")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.kafka..", "io.micrometer..")
                .check(CLASSES);
    }

    @Test
    void chroniclesUsageReportingIsNotOnTheClassPath() {
        assertThat(System.getProperty("java.class.path"))
                .contains("chronicle-map")
                .doesNotContain("chronicle-analytics");
    }
}
