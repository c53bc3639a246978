// Bayes' rule for four families: the only statistics in JavaScript. The tests hold it to bvmlib.
// A sample is {n, sum}, which is sufficient. A prior is {knots, logDensity}: it need not be
// normalised, is zero outside its knots, and has no narrow peak between two of them.

/* exported FAMILIES, posterior, normalLimit, totalVariation, credibleInterval, waldInterval */

const XI = 1.959963984540054; // the 0.975-quantile of N(0, 1)
const NEGLIGIBLE = 30; // a density this far below its top, on the log scale

// count · log(a / b), where 0 log 0 is 0.
const logRatio = (count, a, b) => (count === 0 ? 0 : count * Math.log1p((a - b) / b));

// logLikelihood is L(theta) − L(base). draw makes an observation from two uniform numbers.
const FAMILIES = {
  bernoulli: () => ({
    bounds: [0, 1],
    supports: (x) => x === 0 || x === 1,
    logLikelihood: (theta, base, { n, sum }) => logRatio(sum, theta, base) + logRatio(n - sum, 1 - theta, 1 - base),
    mle: ({ n, sum }) => sum / n,
    information: (theta) => 1 / (theta * (1 - theta)),
    draw: (theta, u) => Number(u < theta),
  }),
  poisson: () => ({
    bounds: [0, Infinity],
    supports: (x) => Number.isInteger(x) && x >= 0,
    logLikelihood: (theta, base, { n, sum }) => logRatio(sum, theta, base) - n * (theta - base),
    mle: ({ n, sum }) => sum / n,
    information: (theta) => 1 / theta,
    draw(theta, u) {
      let x = 0;
      for (let p = Math.exp(-theta), cdf = p; cdf < u; cdf += p) p *= theta / ++x;
      return x;
    },
  }),
  exponential: () => ({
    bounds: [0, Infinity],
    supports: (x) => x >= 0,
    logLikelihood: (theta, base, { n, sum }) => logRatio(n, theta, base) - sum * (theta - base),
    mle: ({ n, sum }) => n / sum,
    information: (theta) => 1 / theta ** 2,
    draw: (theta, u) => -Math.log(u) / theta,
  }),
  normal: (sigma = 1) => ({
    bounds: [-Infinity, Infinity],
    supports: () => true,
    logLikelihood: (theta, base, { n, sum }) => (n * ((base - sum / n) ** 2 - (theta - sum / n) ** 2)) / (2 * sigma ** 2),
    mle: ({ n, sum }) => sum / n,
    information: () => 1 / sigma ** 2,
    draw: (theta, u, v) => theta + sigma * Math.sqrt(-2 * Math.log(u)) * Math.cos(2 * Math.PI * v), // Box–Muller
  }),
};

// The posterior's density and cdf on a grid of at least `size` cells; null if the prior is zero.
// Cells without mass are dropped and the others halved, so the grid finds a peak of any width.
function posterior(family, prior, sample, size = 4000) {
  const { knots } = prior;
  const top = Math.min(Math.max(family.mle(sample), knots[0]), knots.at(-1));
  let highest = -Infinity;
  function point(theta) {
    const [logLikelihood, logPrior] = [family.logLikelihood(theta, top, sample), prior.logDensity(theta)];
    highest = Math.max(highest, logLikelihood + logPrior);
    return { theta, logLikelihood, logPrior };
  }
  // On either side of `top` the likelihood is monotone, so it is largest at an end of each cell.
  const hasMass = (a, b) =>
    Math.max(a.logLikelihood, b.logLikelihood) + Math.max(a.logPrior, b.logPrior) > highest - NEGLIGIBLE;

  let points = [...knots.filter((knot) => knot < top), top, ...knots.filter((knot) => knot > top)].map(point);
  for (let cells = 0; cells < size; ) {
    const finer = [];
    cells = 0;
    for (let k = 1; k < points.length; k++) {
      const [a, b] = [points[k - 1], points[k]];
      if (!hasMass(a, b)) continue;
      if (finer.at(-1) !== a) finer.push(a);
      finer.push(point((a.theta + b.theta) / 2), b);
      cells += 2;
    }
    if (!cells) return null;
    points = finer;
  }

  const theta = points.map((each) => each.theta);
  const product = points.map((each) => Math.exp(each.logLikelihood + each.logPrior - highest));
  let total = 0;
  const area = theta.map((at, k) => (total += k && ((at - theta[k - 1]) * (product[k] + product[k - 1])) / 2));
  return { theta, density: product.map((each) => each / total), cdf: area.map((each) => each / total) };
}

// N(MLE, 1 / (n i)), with the information at theta0 if that is known, and else at the MLE.
// Null if that point is on the boundary.
function normalLimit(family, sample, theta0 = family.mle(sample)) {
  if (!(family.bounds[0] < theta0 && theta0 < family.bounds[1])) return null;
  const [mean, sd] = [family.mle(sample), 1 / Math.sqrt(sample.n * family.information(theta0))];
  return { mean, sd, pdf: (theta) => Math.exp(-0.5 * ((theta - mean) / sd) ** 2) / (sd * Math.sqrt(2 * Math.PI)) };
}

// The area by which the posterior exceeds the limit. Both have mass 1, so this also accounts for
// the limit's mass outside the grid and outside the parameter space.
function totalVariation({ theta, density }, limit) {
  const excess = theta.map((at, k) => density[k] - limit.pdf(at));
  let area = 0;
  for (let k = 1; k < theta.length; k++) {
    const [low, high] = [Math.min(excess[k - 1], excess[k]), Math.max(excess[k - 1], excess[k])];
    // A trapezium, or a triangle where the densities cross.
    if (high > 0) area += ((theta[k] - theta[k - 1]) * (low >= 0 ? low + high : high ** 2 / (high - low))) / 2;
  }
  return Math.min(area, 1);
}

// The equal-tailed interval.
function credibleInterval({ theta, cdf }, level = 0.95) {
  return [(1 - level) / 2, (1 + level) / 2].map((p) => {
    const k = cdf.findIndex((each) => each >= p);
    return theta[k - 1] + ((theta[k] - theta[k - 1]) * (p - cdf[k - 1])) / (cdf[k] - cdf[k - 1]);
  });
}

// The 95% interval with the information at the MLE; null if the MLE is on the boundary.
function waldInterval(family, sample) {
  const limit = normalLimit(family, sample);
  return limit && [limit.mean - XI * limit.sd, limit.mean + XI * limit.sd];
}
