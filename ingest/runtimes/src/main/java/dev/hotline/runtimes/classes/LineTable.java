package dev.hotline.runtimes.classes;

import java.lang.classfile.Attributes;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.attribute.LineNumberInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A method's lines, as its class file has them. */
final class LineTable {
    private LineTable() {}

    private static List<LineNumberInfo> rowsOf(CodeAttribute code) {
        return code.findAttributes(Attributes.lineNumberTable()).stream()
                .flatMap(table -> table.lineNumbers().stream())
                .sorted(Comparator.comparingInt(LineNumberInfo::startPc))
                .toList();
    }

    static Optional<Integer> lineAt(CodeAttribute code, int bytecodeIndex) {
        return rowsOf(code).reversed().stream()
                .filter(row -> row.startPc() <= bytecodeIndex)
                .findFirst()
                .map(LineNumberInfo::lineNumber);
    }

    /**
     * Whether a sampler may have got that line from this code, which shows that the class is the one that ran. Samplers
     * differ where two rows start at one bytecode, and before the first row.
     */
    static boolean couldGive(CodeAttribute code, int bytecodeIndex, int line) {
        List<LineNumberInfo> rows = rowsOf(code);
        if (rows.isEmpty() || bytecodeIndex >= code.codeLength()) return false;
        int start = rows.reversed().stream()
                .filter(row -> row.startPc() <= bytecodeIndex)
                .findFirst()
                .orElse(rows.getFirst())
                .startPc();
        return rows.stream().anyMatch(row -> row.startPc() == start && row.lineNumber() == line);
    }
}
