package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.NameNodes.Text;
import dev.hotline.binaries.demangle.TemplateNodes.Pack;
import dev.hotline.binaries.demangle.TemplateNodes.Parameter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prints a tree of C++ nodes. Template parameters are resolved here and not while parsing, because compilers reuse the
 * substitution for one template's {@code T_} as the {@code T_} of another.
 */
final class Printer {
    private static final int NOT_EXPANDING = -1;
    private static final int NO_PACK = -1;
    private static final Node NOTHING = new Text("");

    /** In a lambda's signature, parameters beyond the arguments stand for {@code auto}. */
    private record Scope(
            List<Node> arguments, boolean lambda, @Nullable Scope outer) {}

    private final StringBuilder text = new StringBuilder(256);
    private final Budget budget = new Budget();
    private @Nullable Scope scope;
    private int packIndex = NOT_EXPANDING;
    private int packSize = NO_PACK;
    private int emptyPackOffset;

    StringBuilder text() {
        return text;
    }

    void append(String part) {
        text.append(part);
        Budget.checkLength(text);
    }

    void append(char c) {
        text.append(c);
    }

    boolean endsWith(char c) {
        return !text.isEmpty() && text.charAt(text.length() - 1) == c;
    }

    void print(Node node) {
        if (node instanceof Text plain) {
            budget.step();
            append(plain.text());
            return;
        }
        Scope saved = scope;
        budget.enter();
        Node resolved = resolve(node);
        Scope resolvedScope = scope;
        resolved.printLeft(this);
        scope = resolvedScope;
        resolved.printRight(this);
        budget.leave();
        scope = saved;
    }

    void printLeft(Node node) {
        Scope saved = scope;
        budget.enter();
        resolve(node).printLeft(this);
        budget.leave();
        scope = saved;
    }

    void printRight(Node node) {
        Scope saved = scope;
        budget.enter();
        resolve(node).printRight(this);
        budget.leave();
        scope = saved;
    }

    Node.Shape shape(Node node) {
        Scope saved = scope;
        budget.enter();
        Node.Shape shape = resolve(node).shape(this);
        budget.leave();
        scope = saved;
        return shape;
    }

    /** The qualifiers that the type already has. Those of an array are those of its elements. */
    int qualifiers(Node type) {
        Scope saved = scope;
        int qualifiers = 0;
        Node inner = resolve(type);
        while (true) {
            if (inner instanceof TypeNodes.Qualified qualified) {
                qualifiers |= qualified.qualifiers();
                inner = resolve(qualified.type());
            } else if (inner instanceof TypeNodes.ArrayOf array) {
                inner = resolve(array.element());
            } else {
                scope = saved;
                return qualifiers;
            }
        }
    }

    /** Empty packs get no comma. */
    void printList(List<Node> nodes) {
        int start = text.length();
        for (int i = 0; i < nodes.size(); i++) {
            int beforeComma = text.length();
            if (beforeComma > start) text.append(", ");
            int afterComma = text.length();
            print(nodes.get(i));
            if (text.length() == afterComma) {
                text.setLength(beforeComma);
                if (i > 0) emptyPackOffset = beforeComma;
            }
        }
    }

    boolean endsWithEmptyPack() {
        return emptyPackOffset == text.length();
    }

    /** Prints the pattern for each element of the pack in it. If there is no pack, prints nothing and returns false. */
    boolean expand(Node pattern) {
        int outerIndex = packIndex;
        int outerSize = packSize;
        int start = text.length();
        // Only printing the pattern shows which pack it holds.
        packIndex = 0;
        packSize = NO_PACK;
        print(pattern);
        int size = packSize;
        if (size <= 0) {
            budget.steps(text.length() - start);
            text.setLength(start);
            if (emptyPackOffset > start) emptyPackOffset = 0;
        }
        for (packIndex = 1; packIndex < size; packIndex++) {
            text.append(", ");
            print(pattern);
        }
        packIndex = outerIndex;
        packSize = outerSize;
        return size != NO_PACK;
    }

    /** For an operand that takes a pack whole, even within the expansion of another. */
    void printUnexpanded(Node node) {
        int outerIndex = packIndex;
        packIndex = NOT_EXPANDING;
        print(node);
        packIndex = outerIndex;
    }

    /** The pack that the node names, if it names one. */
    @Nullable
    Pack pack(Node node) {
        return node instanceof Parameter parameter
                        && scope != null
                        && parameter.index() < scope.arguments.size()
                        && scope.arguments.get(parameter.index()) instanceof Pack pack
                ? pack
                : null;
    }

    /** Lasts until {@link #leaveTemplate}, or until the calling node's half is printed. */
    void enterTemplate(List<Node> arguments) {
        scope = new Scope(arguments, false, scope);
    }

    void enterLambda(List<Node> declaredParameters) {
        scope = new Scope(declaredParameters, true, scope);
    }

    void leaveTemplate() {
        if (scope != null) scope = scope.outer;
    }

    /** Follows template parameters. The rest of the calling node's half prints in the scope where they lead. */
    Node resolve(Node node) {
        budget.step();
        Node resolved = node;
        while (resolved instanceof Parameter parameter) {
            budget.step();
            if (scope == null) throw new UnreadableException();
            if (parameter.index() >= scope.arguments.size()) {
                if (!scope.lambda) throw new UnreadableException();
                return new Text("auto:".concat(Integer.toString(parameter.index() + 1)));
            }
            resolved = scope.arguments.get(parameter.index());
            scope = scope.outer;
            if (packIndex != NOT_EXPANDING && resolved instanceof Pack pack) resolved = element(pack.elements());
        }
        return resolved;
    }

    private Node element(List<Node> elements) {
        if (packSize == NO_PACK) packSize = elements.size();
        if (packSize != elements.size()) throw new UnreadableException();
        return elements.isEmpty() ? NOTHING : elements.get(packIndex);
    }
}
