// The shape of a prior: a preset or a drawing. Places are counted in knots along the axis.

/* exported PIECES, LEVELS, PRESETS, clamp, thetaAt, heightAt, heightsOf, priorOf */

const PIECES = 100; // a drawing is straight between PIECES + 1 knots
const LEVELS = 1000; // its heights are multiples of 1 / LEVELS, so a link holds them exactly

// Heights in (0, 1], at z widths from the centre.
const PRESETS = {
  bell: (z) => Math.exp(-(z ** 2) / 2),
  heavy: (z) => 1 / (1 + z ** 2),
  valley: (z) => 1 - 0.95 * Math.exp(-(z ** 2) / 2),
  flat: () => 0.5,
};

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const thetaAt = ([lower, upper], knot) => lower + ((upper - lower) * knot) / PIECES;

// The height of a setting's prior at a knot, or between two.
function heightAt({ prior, centre, width, heights }, knot) {
  if (prior !== "drawn") return PRESETS[prior]((knot - centre) / width);
  const left = clamp(Math.floor(knot), 0, PIECES - 1);
  const share = clamp(knot - left, 0, 1);
  return ((1 - share) * heights[left] + share * heights[left + 1]) / LEVELS;
}

// A drawing to start from. Rounding up keeps a preset's thin tails positive.
function heightsOf(setting) {
  if (setting.prior === "drawn") return [...setting.heights];
  return Array.from({ length: PIECES + 1 }, (_, knot) => Math.ceil(LEVELS * heightAt(setting, knot)));
}

// The prior on an axis, for statistics.js.
function priorOf(setting, axis) {
  const [lower, step] = [axis[0], (axis[1] - axis[0]) / PIECES];
  const knots = Array.from({ length: PIECES + 1 }, (_, knot) => thetaAt(axis, knot));
  function logDensity(theta) {
    // Round-off must not lift a zero at a knot: the likelihood there may be vastly larger.
    const nearest = Math.round((theta - lower) / step);
    return Math.log(heightAt(setting, nearest + (theta - knots[nearest]) / step));
  }
  return { knots, logDensity };
}
