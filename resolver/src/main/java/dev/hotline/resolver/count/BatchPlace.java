package dev.hotline.resolver.count;

/** Where a batch lies in Kafka. */
public record BatchPlace(int partition, long offset) {}
