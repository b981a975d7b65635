package dev.hotline.resolver.frame;

import dev.hotline.model.Reason;
import dev.hotline.model.Site;
import dev.hotline.protocol.code.Position;
import dev.hotline.protocol.code.SourceFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntConsumer;

/** Numbers a service's sites densely, in the order in which they are first sampled, and keeps its inline chains. */
public final class Sites {
    public static final int NO_CODE_ID = 0;
    public static final int CODE_LOST_ID = 1;

    private static final int CHAIN_FRAMES_PER_SITE = 32;

    private final List<Site> sites = new ArrayList<>();
    private final Map<Site, Integer> ids = new HashMap<>();
    /** Each site comes with its own copies of these, which would be most of its memory. */
    private final Map<SourceFunction, SourceFunction> functions = new HashMap<>();

    /** Each chain's {@link Frame}s, innermost first. It ends with the first that is not inlined. */
    private int[] chains = {};

    private int chainsLength;

    public Sites() {
        clear();
    }

    int idOf(Site site) {
        Integer known = ids.get(site);
        if (known != null) return known;
        Site lean = withSharedNames(site);
        ids.put(lean, sites.size());
        sites.add(lean);
        return sites.size() - 1;
    }

    private Site withSharedNames(Site site) {
        Position at = site.position();
        SourceFunction function = functions.computeIfAbsent(at.function(), first -> first);
        String file = Objects.equals(at.file(), function.file()) ? function.file() : at.file();
        return site.withPosition(new Position(
                function,
                file,
                at.line(),
                at.column(),
                at.bytecodeIndex(),
                at.hidden(),
                at.inferred(),
                null,
                at.end()));
    }

    public Site get(int id) {
        return sites.get(id);
    }

    public int count() {
        return sites.size();
    }

    /** Returns its index. */
    int addToChain(int frame) {
        if (chainsLength == chains.length) chains = Arrays.copyOf(chains, 2 * chainsLength + 16);
        chains[chainsLength] = frame;
        return chainsLength++;
    }

    public int chainFrame(int index) {
        return chains[index];
    }

    /** The index of the outermost frame of the chain that starts at {@code innermostIndex}. */
    public int outermostIndex(int innermostIndex) {
        int index = innermostIndex + 1;
        while ((chains[index] & Frame.INLINED) != 0) index++;
        return index;
    }

    /** 0 for a frame that is no chain. */
    public int inlinedCountOf(int frame) {
        return Frame.isChain(frame) ? outermostIndex(Frame.chainIndex(frame)) - Frame.chainIndex(frame) : 0;
    }

    /** Visits a chain's frames, innermost first, or else the frame itself. */
    public void forEachFrame(int frame, IntConsumer visitor) {
        if (!Frame.isChain(frame)) {
            visitor.accept(frame);
            return;
        }
        int index = Frame.chainIndex(frame);
        do visitor.accept(chains[index]);
        while ((chains[index++] & Frame.INLINED) != 0);
    }

    /** The innermost frame of an inline chain. Any other frame is its own. */
    public int innermostOf(int frame) {
        return Frame.isChain(frame) ? chains[Frame.chainIndex(frame)] : frame;
    }

    /** What it all takes in memory, in sites. */
    public int footprint() {
        return sites.size() + chainsLength / CHAIN_FRAMES_PER_SITE;
    }

    public void clear() {
        sites.clear();
        ids.clear();
        functions.clear();
        chainsLength = 0;
        idOf(Site.unresolved(Reason.NO_CODE_AT_ADDRESS));
        idOf(Site.unresolved(Reason.CODE_LOST));
    }
}
