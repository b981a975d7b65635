package dev.hotline.store.profile;

import dev.hotline.model.Charging;
import dev.hotline.model.Site;
import java.util.List;
import java.util.stream.IntStream;

/** The samples that had one and the same stack, whose frames go from the innermost outwards. */
public record Stack(List<Frame> frames, long samples, long weight) {
    /** {@code inlined} says whether it was inlined into the next frame. */
    public record Frame(Site site, boolean inlined) {
        /** The frames of an inline chain that takes this one's place, the innermost first. */
        List<Frame> inPlaceOf(List<Site> chain) {
            return IntStream.range(0, chain.size())
                    .mapToObj(depth -> new Frame(chain.get(depth), inlined || depth < chain.size() - 1))
                    .toList();
        }
    }

    /** The depth of the frame that the samples are charged to. */
    public int chargedDepth() {
        return Charging.depthIn(
                frames.stream().map(frame -> Charging.of(frame.site)).toList());
    }
}
