package dev.hotline.binaries.demangle;

import java.util.List;

/** The printed parts of C++ templates. */
final class TemplateNodes {
    private TemplateNodes() {}

    record Template(Node name, List<Node> arguments) implements Node {
        @Override
        public void printLeft(Printer out) {
            // In `operator T<int>`, the name refers to the arguments that follow it.
            boolean conversion = NameNodes.lastPart(name) instanceof NameNodes.Conversion;
            if (conversion) out.enterTemplate(arguments);
            out.print(name);
            if (conversion) out.leaveTemplate();
            if (out.endsWith('<')) out.append(' ');
            out.append('<');
            out.printList(arguments);
            // c++filt leaves the space out after an empty pack, and names should compare equal to its own.
            if (out.endsWith('>') && !out.endsWithEmptyPack()) out.append(' ');
            out.append('>');
        }
    }

    record Parameter(int index) implements Node {
        @Override
        public void printLeft(Printer out) {
            out.print(this); // The printer puts the argument in its place.
        }
    }

    /** An argument pack, or any other list with commas. */
    record Pack(List<Node> elements) implements Node {
        @Override
        public void printLeft(Printer out) {
            out.printList(elements);
        }
    }

    record Expansion(Node pattern) implements Node {
        @Override
        public void printLeft(Printer out) {
            if (out.expand(pattern)) return;
            out.printUnexpanded(ExpressionNodes.operand(pattern));
            out.append("...");
        }
    }

    record Unexpanded(Node node) implements Node {
        @Override
        public void printLeft(Printer out) {
            out.printUnexpanded(node);
        }
    }

    record PackSize(Node operand) implements Node {
        @Override
        public void printLeft(Printer out) {
            Pack pack = out.pack(operand);
            if (pack != null) {
                out.text().append(pack.elements().size());
                return;
            }
            out.append("sizeof...(");
            out.printUnexpanded(operand);
            out.append(')');
        }
    }
}
