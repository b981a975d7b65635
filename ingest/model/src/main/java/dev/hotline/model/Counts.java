package dev.hotline.model;

/**
 * The numbers of one site. They add up across rows.
 *
 * @param unconfirmed the part of {@code self} that was sent before its code was known to be complete
 * @param broken the part of {@code self} whose stack was cut or has a caller in no code
 * @param shed what a producer gave up, which is in no other count
 */
public record Counts(
        long self,
        long charged,
        long total,
        long selfWeight,
        long chargedWeight,
        long totalWeight,
        Amount unconfirmed,
        Amount broken,
        Amount shed) {
    public static final Counts ZERO = ofShed(Amount.ZERO);

    /** Counts of which none are unconfirmed, broken or shed. */
    public Counts(long self, long charged, long total, long selfWeight, long chargedWeight, long totalWeight) {
        this(self, charged, total, selfWeight, chargedWeight, totalWeight, Amount.ZERO, Amount.ZERO, Amount.ZERO);
    }

    public static Counts ofShed(Amount shed) {
        return new Counts(0, 0, 0, 0, 0, 0, Amount.ZERO, Amount.ZERO, shed);
    }

    public Counts plus(Counts other) {
        return new Counts(
                self + other.self,
                charged + other.charged,
                total + other.total,
                selfWeight + other.selfWeight,
                chargedWeight + other.chargedWeight,
                totalWeight + other.totalWeight,
                unconfirmed.plus(other.unconfirmed),
                broken.plus(other.broken),
                shed.plus(other.shed));
    }

    public Counts withTotal(long samples, long weight) {
        return new Counts(self, charged, samples, selfWeight, chargedWeight, weight, unconfirmed, broken, shed);
    }

    public Counts withCharged(Amount amount) {
        return new Counts(
                self, amount.samples(), total, selfWeight, amount.weight(), totalWeight, unconfirmed, broken, shed);
    }

    /** Stored rows may have only counts of what is in doubt. Those samples are then taken to weigh the row's mean. */
    public Counts withDoubts(Amount storedUnconfirmed, Amount storedBroken, Amount storedShed) {
        return new Counts(
                self,
                charged,
                total,
                selfWeight,
                chargedWeight,
                totalWeight,
                weighed(storedUnconfirmed),
                weighed(storedBroken),
                storedShed);
    }

    private Amount weighed(Amount part) {
        if (part.samples() == 0) return Amount.ZERO;
        return part.weight() != 0 ? part : new Amount(self, selfWeight).partOf(part.samples());
    }
}
