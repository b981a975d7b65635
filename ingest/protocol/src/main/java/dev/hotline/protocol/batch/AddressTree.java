package dev.hotline.protocol.batch;

import java.util.Arrays;

/**
 * A batch's stacks as one prefix tree, which grows as they come. Nodes count from 1 in the order of their making, and
 * {@link Batch#ROOT} stands above the outermost frames.
 *
 * <p>A stack adds at most one run of nodes, each the child of the one before. So most children are found at their
 * parent's number plus one, and only the first node of each run is kept in a hash table.
 */
final class AddressTree {
    private static final int FREE = 0;

    private long[] addresses;
    private int[] parents;
    private int lastNode;

    /** Open addressing, by parent and address. */
    private int[] branches;

    private int branchCount;

    /** The last stack's nodes from the root down. The next stack mostly starts with the same ones. */
    private int[] path = {Batch.ROOT};

    private int pathDepth;

    AddressTree(int expectedStacks, int expectedNodes) {
        branches = new int[4 * Integer.highestOneBit(Math.min(expectedStacks, expectedNodes) + 4)];
        addresses = new long[expectedNodes + 2];
        parents = new int[addresses.length];
    }

    /** Returns the node of the stack's innermost frame, which is its first. */
    int add(long[] stack, int depth) {
        if (path.length <= depth) path = Arrays.copyOf(path, 2 * depth);
        int[] nodes = path;
        long[] known = addresses;
        int level = 0;
        for (int shared = Math.min(depth, pathDepth);
                level < shared && known[nodes[level + 1]] == stack[depth - 1 - level]; ) level++;
        pathDepth = depth;
        for (int node = nodes[level]; level < depth; nodes[++level] = node) {
            long address = stack[depth - 1 - level];
            if (node < lastNode && known[node + 1] == address && parents[node + 1] == node) {
                node++;
                continue;
            }
            int slot = slotOf(node, address);
            if (branches[slot] == FREE) return addRun(slot, level, stack);
            node = branches[slot];
        }
        return nodes[depth];
    }

    /** The slot of that child, or the free one where it would go. */
    private int slotOf(int parent, long address) {
        int[] table = branches;
        int slot = (int) (((address + ((long) parent << 20)) * 0x9E3779B97F4A7C15L) >>> 40) & (table.length - 1);
        for (int node; (node = table[slot]) != FREE; slot = (slot + 1) & (table.length - 1)) {
            if (addresses[node] == address && parents[node] == parent) break;
        }
        return slot;
    }

    /** Adds the rest of the stack beneath that level of the path. */
    private int addRun(int freeSlot, int level, long[] stack) {
        int node = lastNode;
        int depth = pathDepth;
        if (node + depth >= addresses.length) {
            addresses = Arrays.copyOf(addresses, node + node / 2 + depth + 1);
            parents = Arrays.copyOf(parents, addresses.length);
        }
        branches[freeSlot] = node + 1;
        for (int above = level; above < depth; above++) {
            addresses[++node] = stack[depth - 1 - above];
            parents[node] = path[above];
            path[above + 1] = node;
        }
        lastNode = node;
        if (2 * ++branchCount > branches.length) growBranches();
        return node;
    }

    private void growBranches() {
        int[] old = branches;
        branches = new int[4 * old.length];
        for (int node : old) {
            if (node != FREE) branches[slotOf(parents[node], addresses[node])] = node;
        }
    }

    /** Fills in the stack that ends at the node, innermost first, and returns its depth. */
    int stackOf(int innermostNode, long[] stack) {
        int depth = 0;
        for (int node = innermostNode; node != Batch.ROOT; node = parents[node]) stack[depth++] = addresses[node];
        return depth;
    }

    int nodeCount() {
        return lastNode;
    }

    long heapBytes() {
        return (long) (Long.BYTES + Integer.BYTES) * addresses.length
                + (long) Integer.BYTES * (branches.length + path.length);
    }

    /** By node. It is replaced as the tree grows. */
    int[] parents() {
        return parents;
    }

    long addressOf(int node) {
        return addresses[node];
    }

    /**
     * Each node's place in pre-order, from 0. A parent is made before its children, so one pass up counts the descendants,
     * and one down makes room for them.
     */
    int[] placesInPreOrder() {
        int[] above = parents;
        int[] places = new int[lastNode + 1];
        int[] nextChildPlaces = new int[lastNode + 1];
        for (int node = lastNode; node > Batch.ROOT; node--) places[above[node]] += places[node] + 1;
        for (int node = 1; node < places.length; node++) {
            int descendantCount = places[node];
            int place = nextChildPlaces[above[node]];
            places[node] = place;
            nextChildPlaces[node] = place + 1;
            nextChildPlaces[above[node]] = place + 1 + descendantCount;
        }
        return places;
    }
}
