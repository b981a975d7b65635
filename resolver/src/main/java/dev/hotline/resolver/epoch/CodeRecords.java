package dev.hotline.resolver.epoch;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnsafeByteOperations;
import dev.hotline.model.Limits;
import dev.hotline.protocol.BadRecordException;
import dev.hotline.protocol.Labels;
import dev.hotline.protocol.wire.CodeEvent;
import dev.hotline.protocol.wire.CodeRecord;
import dev.hotline.protocol.wire.EpochEntry;
import java.io.IOException;

/** Parses and checks a record of {@code hotline.code}. Its tables are checked as they enter the store. */
public final class CodeRecords {
    private CodeRecords() {}

    public static CodeRecord parse(byte[] record) throws BadRecordException {
        BadRecordException.checkSize(record);
        CodeRecord code;
        try {
            CodedInputStream in = UnsafeByteOperations.unsafeWrap(record).newCodedInput();
            // Most tables are only hashed, so they are not copied out of the record.
            in.enableAliasing(true);
            code = CodeRecord.parseFrom(in);
        } catch (IOException e) {
            throw new BadRecordException("it is not a code record", e);
        }
        BadRecordException.checkInputFormat(code.getFormat());
        Labels.check(code.getEpoch());
        if (code.getSequence() < 1 && !code.hasClosingBatchOffset())
            throw new BadRecordException("its sequence number must be 1 or more");
        for (int i = 0; i < code.getEventsCount(); i++) check(i, code.getEvents(i));
        for (int i = 0; i < code.getEntriesCount(); i++) check(i, code.getEntries(i));
        if (code.getFormat() == Limits.FORMAT ? code.getEntriesCount() > 0 : code.getEventsCount() > 0)
            throw new BadRecordException("its format is " + code.getFormat() + ", and it has the other's kind of code");
        return code;
    }

    private static void check(int index, CodeEvent event) throws BadRecordException {
        long lastAddress = event.getAddress() + event.getSizeBytes() - 1;
        if (event.getSizeBytes() == 0 || Long.compareUnsigned(lastAddress, event.getAddress()) < 0) {
            throw new BadRecordException("event " + index + " has a range that is empty or wraps around");
        }
        if (event.getChangeCase() == CodeEvent.ChangeCase.CHANGE_NOT_SET) {
            throw new BadRecordException("event " + index + " is not a load, a move, an unload or a mapping");
        }
        checkNames(event.getLoad(), event.getMapping());
    }

    private static void check(int index, EpochEntry entry) throws BadRecordException {
        if (!entry.hasLoad() && !entry.hasMapping())
            throw new BadRecordException("entry " + index + " is not a load or a mapping");
        checkNames(entry.getLoad(), entry.getMapping());
    }

    private static void checkNames(CodeEvent.Load load, CodeEvent.Mapping mapping) throws BadRecordException {
        BadRecordException.checkLength("a tier", load.getTier(), Limits.MAX_TEXT_CHARS);
        BadRecordException.checkLength("a module", mapping.getModule(), Limits.MAX_TEXT_CHARS);
        BadRecordException.checkLength("a build id", mapping.getBuildId(), Limits.MAX_TEXT_CHARS);
    }
}
