// Answers of the API with only what a test cares about spelled out, and seeded randomness.

const TRIALS = 200;

/** Checks a property for many seeds. A failure names its seed, and `SEED=N npm test` runs that one alone. */
export function forSeeds(check) {
  const seeds = process.env.SEED ? [Number(process.env.SEED)] : Array.from({ length: TRIALS }, (_, index) => index + 1);
  for (const seed of seeds) {
    try {
      check(randomIntegers(seed));
    } catch (cause) {
      throw new Error(`Failed with SEED=${seed}`, { cause });
    }
  }
}

/** Returns a function that draws an integer from 0 up to its bound, which it excludes. */
function randomIntegers(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

export function site(fields = {}) {
  const unknown =
    "file line column function function_file function_line function_column tier module build_id offset reason";
  const nulls = Object.fromEntries(unknown.split(" ").map((name) => [name, null]));
  return { ...nulls, kind: "optimized", inferred: false, uncertain: false, runtime: false, ...fields };
}

export function counts(charged, total = charged) {
  return {
    self: charged,
    charged,
    total,
    self_weight: charged * 10,
    charged_weight: charged * 10,
    total_weight: total * 10,
  };
}

export function column(number, textIndex, charged = 1) {
  return { column: number, text_index: textIndex, text_end: null, ...counts(charged) };
}

export function sourceLine(line, fields = {}) {
  const lists = { columns: [], tiers: [], functions: [], deoptimizations: [], methods: [], instructions: [] };
  return { line, inferred: false, ...counts(1), ...lists, ...fields };
}

/** The doubts are weights. Their counts are left out, since no share may use them. */
export function summary({ samples = 100, weight = 1000, ...fields } = {}) {
  const doubts = { without_line: 0, inferred: 0, uncertain: 0, unconfirmed: 0, broken: 0, shed: 0, down_sampled: 0 };
  const weights = { unresolved: {}, without_symbols_by_module: {}, ...doubts, ...fields };
  return { samples, weight, weights, advice: { without_line: "", broken: "" } };
}
