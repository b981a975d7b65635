package dev.hotline.binaries.demangle;

import dev.hotline.binaries.demangle.NameNodes.Numbered;
import dev.hotline.binaries.demangle.NameNodes.Scoped;
import dev.hotline.binaries.demangle.NameNodes.Sequence;
import dev.hotline.binaries.demangle.NameNodes.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The printed parts of C++ expressions. Parentheses stand in for precedence, as they do in c++filt. */
final class ExpressionNodes {
    private ExpressionNodes() {}

    record Braced(@Nullable Node type, List<Node> elements) implements Node {
        @Override
        public void printLeft(Printer out) {
            if (type != null) out.print(type);
            out.append('{');
            out.printList(elements);
            out.append('}');
        }
    }

    static Node operand(Node node) {
        boolean bare =
                node instanceof Text || node instanceof Scoped || node instanceof Numbered || node instanceof Braced;
        return bare ? node : parenthesized(node);
    }

    static Node parenthesized(Node node) {
        return Sequence.of("(", node, ")");
    }
}
