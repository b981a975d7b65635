package dev.hotline.model;

import java.util.Arrays;

/**
 * Merges stacks of numbered frames into a prefix tree. What a frame's number means is up to the caller. Nodes count from
 * 0, and a parent comes before its children.
 */
public final class SiteTree {
    private static final int FIRST_SLOTS = 64;

    /** Each node's parent in the upper 32 bits, and its frame in the lower. */
    private long[] keys = new long[64];

    private long[] samples = new long[64];
    private long[] weights = new long[64];
    private int nodeCount;

    /**
     * Open addressing by key: a node plus one, so 0 is free. A new stack's frames become a run of nodes, each right after
     * its parent. Those are found there, so only the first of each run is here, and the table stays within a cache.
     */
    private int[] slots = new int[FIRST_SLOTS];

    private int usedSlots;

    /** Finds or adds the node. {@code parent} is {@link MergedStacks#NO_PARENT} for an outermost frame. */
    public int child(int parent, int frame) {
        long key = (long) parent << Integer.SIZE | Integer.toUnsignedLong(frame);
        if (parent + 1 == nodeCount) return append(key);
        if (keys[parent + 1] == key) return parent + 1;
        int slot = slotOf(key);
        if (slots[slot] != 0) return slots[slot] - 1;
        int node = append(key);
        slots[slot] = node + 1;
        if (2 * ++usedSlots > slots.length) rehash();
        return node;
    }

    private int append(long key) {
        if (nodeCount == keys.length) {
            keys = Arrays.copyOf(keys, 2 * nodeCount);
            samples = Arrays.copyOf(samples, keys.length);
            weights = Arrays.copyOf(weights, keys.length);
        }
        keys[nodeCount] = key;
        return nodeCount++;
    }

    private int slotOf(long key) {
        int mask = slots.length - 1;
        int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> 33) & mask;
        while (slots[slot] != 0 && keys[slots[slot] - 1] != key) slot = (slot + 1) & mask;
        return slot;
    }

    private void rehash() {
        slots = new int[2 * slots.length];
        for (int node = 0; node < nodeCount; node++) {
            if (parent(node) + 1 != node) slots[slotOf(keys[node])] = node + 1;
        }
    }

    public void add(int node, long sampleCount, long weight) {
        samples[node] += sampleCount;
        weights[node] += weight;
    }

    public int nodeCount() {
        return nodeCount;
    }

    public int parent(int node) {
        return (int) (keys[node] >> Integer.SIZE);
    }

    public int frame(int node) {
        return (int) keys[node];
    }

    /** The samples whose innermost frame this is. */
    public long samples(int node) {
        return samples[node];
    }

    public long weight(int node) {
        return weights[node];
    }

    /** The samples and the weight of all its stacks. */
    public Amount sum() {
        return new Amount(
                Arrays.stream(samples, 0, nodeCount).sum(),
                Arrays.stream(weights, 0, nodeCount).sum());
    }

    /** The nodes, with each subtree as one run. */
    public int[] preOrder() {
        // Shifted by one, so that NO_PARENT has a place. It first holds subtrees' sizes, and then their next free
        // places.
        int[] places = new int[nodeCount + 1];
        for (int node = nodeCount - 1; node >= 0; node--) places[parent(node) + 1] += ++places[node + 1];
        places[0] = 0;
        int[] order = new int[nodeCount];
        for (int node = 0; node < nodeCount; node++) {
            int place = places[parent(node) + 1];
            places[parent(node) + 1] += places[node + 1];
            places[node + 1] = place + 1;
            order[place] = node;
        }
        return order;
    }

    public void clear() {
        Arrays.fill(samples, 0, nodeCount, 0);
        Arrays.fill(weights, 0, nodeCount, 0);
        // One large tree must not make every later small one slow to clear.
        if (8 * usedSlots < slots.length) slots = new int[FIRST_SLOTS];
        else Arrays.fill(slots, 0);
        nodeCount = 0;
        usedSlots = 0;
    }
}
