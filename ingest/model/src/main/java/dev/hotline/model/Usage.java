package dev.hotline.model;

import java.util.List;

/**
 * The samples of one host, pod, container or thread name, with no lines. A series has them for the busiest values of each label.
 */
public record Usage(String label, String value, Amount amount) {
    public static final String THREAD_NAME = "thread_name";
    public static final List<String> LABELS = List.of(Coverage.HOST, Coverage.POD, Coverage.CONTAINER, THREAD_NAME);

    /** Of each label, in a series and a flush. */
    public static final int MAX_VALUES = 500;
}
