// Seeded chance, for the suites that generate their cases. For a longer run, or another:
//
//     SEED=7 CASES=2000 node --test tests/properties/*.test.js

export const seed = Number(process.env.SEED ?? 1);

/** How many cases to try. A slow property takes a share of them. */
export const cases = (share = 1) => Math.ceil(Number(process.env.CASES ?? 1000) * share);

/** The same seed always gives the same choices. */
export function randomFrom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return ((state ^ (state >>> 15)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(random() * limit);
  return { chance: (share) => random() < share, below, pick: (options) => options[below(options.length)] };
}
