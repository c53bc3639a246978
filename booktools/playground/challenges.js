// Judges the three challenges. A verdict is {text, fields, isSolved}, with the name of a text.

/* global LARGEST_N, PIECES, heightAt */
/* exported LARGE, judge */

// The texts in texts.py state these numbers.
const LARGE = 0.5; // a distance
const [FIRST_N, GOAL_N, HUMPS_N] = [10, 1000, 25];
const HUMP_MASS = 0.2;
const MARGIN = PIECES / 10; // near an end of the axis even a flat prior keeps the distance large

// Whether the density somewhere dips to half its height on both sides, with real mass on each.
function hasTwoHumps({ density, cdf }) {
  let [left, right] = [0, 0];
  const highestAfter = density.toReversed().map((height) => (right = Math.max(right, height))).reverse();
  return density.some((height, k) => {
    left = Math.max(left, height);
    return cdf[k] >= HUMP_MASS && cdf[k] <= 1 - HUMP_MASS && height <= Math.min(left, highestAfter[k]) / 2;
  });
}

const CHALLENGES = {
  slow({ setting, history, n }) {
    if (heightAt(setting, setting.truth) === 0) return { text: "slowZero" };
    const counted = history.filter((each) => each.n >= FIRST_N && each.n <= n);
    const fallen = counted.find((each) => each.distance <= LARGE);
    const lasted = counted.findLast((each) => !fallen || each.n < fallen.n)?.n;
    if (lasted >= GOAL_N) return { text: "slowSolved", fields: { n: lasted }, isSolved: true };
    return fallen ? { text: "slowFallen", fields: { n: fallen.n } } : { text: "grow" };
  },
  // These priors are continuous, so by the theorem only a zero at theta0 can do it.
  never({ setting, n, distance }) {
    if (heightAt(setting, setting.truth) > 0) return { text: n === LARGEST_N && distance > 0.1 ? "neverSlow" : "neverPositive" };
    return n === LARGEST_N ? { text: "neverSolved", isSolved: true } : { text: "grow" };
  },
  humps({ posterior, n }) {
    if (!hasTwoHumps(posterior)) return { text: "humpsOne" };
    return n >= HUMPS_N ? { text: "humpsSolved", fields: { n }, isSolved: true } : { text: "humpsEarly" };
  },
};

function judge(name, view) {
  if (view.theta0 === undefined) return { text: "needsTruth" };
  if (!view.posterior) return { text: "needsPrior" };
  if (Math.min(view.setting.truth, PIECES - view.setting.truth) < MARGIN) return { text: "needsMargin" };
  return CHALLENGES[name](view);
}
