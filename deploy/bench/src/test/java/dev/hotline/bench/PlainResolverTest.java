package dev.hotline.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.hotline.model.Reason;
import dev.hotline.protocol.topics.Topic;
import dev.hotline.resolver.InProcessResolver;
import dev.hotline.resolver.settings.ResolverSettings;
import dev.hotline.store.profile.EventProfile;
import dev.hotline.store.profile.Profile;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class PlainResolverTest {
    /** Else the benchmark would compare two different jobs. */
    @Test
    void baselineAndCoreGiveTheSameRowsAndStacksForAFleet() throws Exception {
        Build build = new Build(new Program(Snapshot.of(Machine.HOME.resolve("deploy/examples/routes"))), 1);
        PlainResolver plain = new PlainResolver(build.symbols, Set.of(), ResolverSettings.ALL_STACKS);
        Profile ofCore = new Profile();
        Profile ofPlain = new Profile();

        try (InProcessResolver core = new InProcessResolver(
                new ResolverSettings(Set.of(), ResolverSettings.ALL_STACKS),
                build.symbols,
                ofCore,
                warning -> Assertions.fail(warning.toString()))) {
            SimulatedService.run(
                    build,
                    1,
                    3,
                    (_, topic, record) ->
                            assertThatCode(() -> core.receive(topic, 0, record)).doesNotThrowAnyException(),
                    (_, topic, record) -> {
                        if (topic == Topic.CODE) plain.addCode(record);
                        else plain.countBatch(record);
                    });
        }
        plain.flush(ofPlain);

        EventProfile counted = ofCore.events().getFirst();
        assertThat(counted.bytecodes()).isEqualTo(ofPlain.events().getFirst().bytecodes());
        assertThat(counted.stacks().toList())
                .isEqualTo(ofPlain.events().getFirst().stacks().toList());
        assertThat(counted.summary().all().samples())
                .isEqualTo(Stream.of(Phase.values())
                        .mapToLong(phase -> phase.samplesOf(3))
                        .sum());
        assertThat(counted.summary().unresolved()).doesNotContainKey(Reason.NO_CODE_AT_ADDRESS);
    }
}
