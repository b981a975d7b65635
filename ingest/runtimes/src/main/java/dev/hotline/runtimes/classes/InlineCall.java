package dev.hotline.runtimes.classes;

import java.lang.classfile.Attributes;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.attribute.LocalVariableInfo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A call of a Kotlin inline function. The SMAP names no functions and only the outermost call, but the compiler also spans
 * each body with a variable for debuggers: {@code $i$f$NAME} for a function, and {@code $i$a$-NAME-...} for a lambda given to it.
 *
 * @param statedLine of the call, as the class's line table has it, or 0
 */
record InlineCall(String name, int statedLine) {
    private static final String FUNCTION = "$i$f$";
    private static final String LAMBDA = "$i$a$-";

    /** The outermost first. A lambda's body counts as part of the function in which it is written. */
    static List<InlineCall> around(CodeAttribute code, int bytecodeIndex) {
        List<LocalVariableInfo> variables = code.findAttributes(Attributes.localVariableTable()).stream()
                .flatMap(table -> table.localVariables().stream())
                .filter(each -> each.startPc() <= bytecodeIndex && bytecodeIndex < each.startPc() + each.length())
                .sorted(Comparator.comparingInt(LocalVariableInfo::slot))
                .toList();
        List<InlineCall> calls = new ArrayList<>();
        for (LocalVariableInfo variable : variables) {
            // Newer compilers may add a scope's number after a backslash.
            String name = variable.name().stringValue().split("\\\\", 2)[0];
            if (name.startsWith(FUNCTION)) {
                calls.add(new InlineCall(
                        name.substring(FUNCTION.length()),
                        LineTable.lineAt(code, variable.startPc() - 1).orElse(0)));
            } else if (name.startsWith(LAMBDA)) {
                for (int i = calls.size() - 1; i >= 0; i--) {
                    if (!name.startsWith(calls.get(i).name + "-", LAMBDA.length())) continue;
                    calls.subList(i, calls.size()).clear();
                    break;
                }
            }
        }
        return calls;
    }

    /** Joins the calls with a slash and a semicolon, which no method's name can hold. */
    static String format(List<InlineCall> calls) {
        return calls.stream().map(call -> call.name + "/" + call.statedLine).collect(Collectors.joining(";"));
    }

    /** Null for a text that {@link #format} did not write. */
    static @Nullable List<InlineCall> parse(String text) {
        List<InlineCall> calls = new ArrayList<>();
        if (text.isEmpty()) return calls;
        for (String call : text.split(";", -1)) {
            String[] parts = call.split("/", -1);
            if (parts.length != 2 || !parts[1].matches("\\d{1,5}")) return null;
            calls.add(new InlineCall(parts[0], Integer.parseInt(parts[1])));
        }
        return calls;
    }
}
