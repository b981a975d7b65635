package dev.hotline.store.history.db;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.MethodProfile;

/** What tells one JVM's method from another. Of each, only the last snapshot counts. */
public record VmProfileKey(String service, String version, String labels, String file, String method) {
    public static MethodProfile parse(byte[] stored) {
        try {
            return MethodProfile.parseFrom(stored);
        } catch (InvalidProtocolBufferException e) {
            throw new HistoryException(e);
        }
    }

    public static VmProfileKey of(MethodProfile snapshot) {
        return new VmProfileKey(
                snapshot.getService(),
                snapshot.getVersion(),
                LabelText.of(Labels.fromWire(snapshot.getLabelsList())),
                snapshot.getFile(),
                snapshot.getFunction() + snapshot.getSignature() + ":" + snapshot.getFunctionLine());
    }
}
