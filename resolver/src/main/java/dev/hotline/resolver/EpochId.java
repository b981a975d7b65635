package dev.hotline.resolver;

import dev.hotline.protocol.wire.Epoch;

record EpochId(long high, long low) {
    EpochId(Epoch epoch) {
        this(epoch.getIdHigh(), epoch.getIdLow());
    }
}
