package dev.hotline.store.history.db;

/** A partition of a topic, by Kafka's id for that, since a topic that is made anew starts at offset 0. */
public record Source(String topicId, int partition) {}
