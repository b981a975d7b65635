package dev.hotline.perf.track;

import dev.hotline.perf.records.StackSample;

/**
 * Marks the stack of a JVM's virtual thread as cut if its outer frames are still on the heap. HotSpot leaves a return
 * barrier in their place, so the chain skips them and goes on with the frames of the carrier thread.
 */
public final class VirtualThreadCut implements StackStage {
    @Override
    public StackSample rewrite(StackSample sample, Program program) {
        long barrierAddress = program.code().returnBarrierAddress();
        if (barrierAddress == LiveCode.NO_BARRIER) return sample;
        for (int frame = 0; frame < sample.depth(); frame++) {
            // The decoder has stepped each return address back by a byte.
            if (sample.address(frame) + 1 == barrierAddress) sample.markCut();
        }
        return sample;
    }
}
