// The observations, simulated or the reader's own, and the axis that goes with them.

/* exported MODELS, LARGEST_N, sizesUpTo, simulate, samplesOf, axisFor */

// The usual axis, and the knot of the book's true value on it.
const MODELS = {
  bernoulli: { axis: [0, 1], truth: 30 },
  poisson: { axis: [0, 10], truth: 30 },
  exponential: { axis: [0, 5], truth: 40 },
  normal: { axis: [-5, 5], truth: 60 },
};
const LARGEST_N = 10000;

// The stops of the slider: round numbers, about evenly spaced on a log scale.
function sizesUpTo(last) {
  const decade = [10, 12, 14, 17, 20, 25, 30, 35, 40, 50, 60, 70, 85];
  const round = [1, 10, 100, 1000].flatMap((scale) => decade.map((n) => n * scale));
  return [...[1, 2, 3, 4, 5, 6, 7, 8, 9, ...round].filter((n) => n < last), last];
}

// Uniform numbers in (0, 1): a Weyl sequence through the finaliser of MurmurHash3.
function uniforms(seed) {
  function mix(bits) {
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  }
  let state = mix(seed);
  return () => (mix((state = (state + 0x9e3779b9) | 0)) + 0.5) / 2 ** 32;
}

// A seed fixes the uniform numbers, so the sample moves along when theta0 is dragged.
function simulate(family, theta0, seed) {
  const uniform = uniforms(seed);
  return Array.from({ length: LARGEST_N }, () => family.draw(theta0, uniform(), uniform()));
}

// The first n values for each stop of the slider.
function samplesOf(values) {
  let [used, sum] = [0, 0];
  return sizesUpTo(values.length).map((n) => {
    while (used < n) sum += values[used++];
    return { n, sum };
  });
}

// The usual axis if the reader's data suit it, and else one with round ends around the estimate.
function axisFor(model, estimate, sigma) {
  const usual = MODELS[model].axis;
  const roundUp = (length) => [1, 2, 5, 10].map((k) => k * 10 ** Math.floor(Math.log10(length))).find((k) => k >= length);
  if (model === "normal") {
    if (Math.abs(estimate) <= 4 && sigma >= 0.2 && sigma <= 2) return usual;
    const unit = roundUp(sigma);
    const middle = Math.round(estimate / unit);
    return [(middle - 5) * unit, (middle + 5) * unit];
  }
  const fits = estimate >= 0.02 * usual[1] && estimate <= 0.8 * usual[1];
  return fits || model === "bernoulli" || estimate === 0 || estimate === Infinity ? usual : [0, roundUp(2 * estimate)];
}
