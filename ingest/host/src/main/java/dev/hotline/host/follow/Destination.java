package dev.hotline.host.follow;

import dev.hotline.producer.HotlineProducer;
import dev.hotline.runtimes.JitOptions;

/** Where followed processes' samples go, and how they are made ready for it. */
public record Destination(
        HotlineProducer producer,
        LiveSymbols symbols,
        VmProfileQueue vmProfiles,
        ProcessNames names,
        JitOptions options) {}
