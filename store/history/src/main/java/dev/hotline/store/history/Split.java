package dev.hotline.store.history;

import dev.hotline.model.Series;

/** What a timeline is stacked by. */
public enum Split {
    NONE("''"),
    SERVICE("service"),
    VERSION("version");

    /** On the table {@code series}. */
    final String expression;

    Split(String expression) {
        this.expression = expression;
    }

    String nameOf(Series series) {
        return switch (this) {
            case NONE -> "";
            case SERVICE -> series.service();
            case VERSION -> series.version();
        };
    }
}
