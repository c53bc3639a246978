// The three pictures. Each function gives the inside of an SVG of `size`, in pixels.

/* global HEADROOM, LARGE, PIECES, clamp, credibleInterval, heightAt, thetaAt */
/* exported fixed, priorPanel, magnifiedPanel, historyPanel */

const RUNS = 300;
const EM = 13; // the size of the text; the margins of playground.css agree with these panels

const fixed = (value, decimals) => value.toFixed(clamp(decimals, 0, 100)).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const evenly = (lower, upper, steps) => Array.from({ length: steps + 1 }, (_, k) => lower + ((upper - lower) * k) / steps);
const scale = ([a, b], [start, end]) => (value) => start + ((value - a) / (b - a)) * (end - start);
const highestOf = (values) => values.reduce((a, b) => Math.max(a, b));

const mark = (role, path) => `<path class="bvm-${role}" d="${path}"/>`;
const shade = (role, path) => `<path class="bvm-${role} bvm-shade" d="${path}Z"/>`;
const label = (x, y, text, anchor = "middle") => `<text x="${x}" y="${y}" text-anchor="${anchor}">${text}</text>`;

// A line through [x, y], without the points that the eye would not miss.
function polyline(points) {
  const tenth = (value) => Math.round(10 * value) / 10;
  const isNear = (a, b) => a && b && Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]) < 1;
  let [path, last] = ["", null];
  points.forEach((point, k) => {
    if (isNear(point, last) && isNear(point, points[k + 1])) return;
    path += `${last ? "L" : "M"}${tenth(point[0])} ${tenth(point[1])}`;
    last = point;
  });
  return path;
}

// The posterior across a window, down to zero where the prior ends. Of each run of points on the
// grid it takes the lowest and the highest, so that no peak or zero is lost.
function outline({ theta, density }, [lower, upper]) {
  const run = Math.ceil(theta.length / RUNS);
  const points = [[theta[0], 0]];
  for (let start = 0; start < theta.length; start += run) {
    let [low, high] = [start, start];
    for (let k = start; k < Math.min(start + run, theta.length); k++) {
      if (density[k] < density[low]) low = k;
      if (density[k] > density[high]) high = k;
    }
    for (const k of new Set([start, Math.min(low, high), Math.max(low, high)])) points.push([theta[k], density[k]]);
  }
  points.push([theta.at(-1), 0]);
  return points.filter(([at]) => at >= lower && at <= upper);
}

// Round values, as many as have room for their labels.
function ticksOf([lower, upper], width) {
  const unit = 10 ** Math.floor(Math.log10((upper - lower) / 10));
  for (const step of [1, 2, 5, 10, 20, 50, 100].map((k) => k * unit)) {
    const first = Math.ceil(lower / step - 1e-6);
    const values = Array.from({ length: Math.floor(upper / step + 1e-6) - first + 1 }, (_, k) => (first + k) * step);
    const ticks = values.map((value) => [value, fixed(value, -Math.floor(Math.log10(step) + 1e-6))]);
    const room = (width * step) / (upper - lower);
    if (ticks.every(([, text]) => room > EM * (0.65 * text.length + 2))) return ticks;
  }
  return [];
}

function horizontalAxis(ticks, x, [left, right], y, width) {
  const fits = ([value, text]) => Math.min(x(value), width - x(value)) >= 0.3 * EM * text.length;
  const strokes = ticks.map(([value]) => `M${x(value)} ${y}v4`).join("");
  const labels = ticks.filter(fits).map(([value, text]) => label(x(value), y + 18, text));
  return mark("axis", `M${left} ${y}H${right}${strokes}`) + labels.join("");
}

function priorPanel({ setting, axis, posterior, theta0 }, pen, [width, height]) {
  const [across, bottom] = [[20, width - 20], height - 54];
  const [x, y] = [scale(axis, across), scale([0, HEADROOM], [bottom, 0])];
  const at = (knot) => [x(thetaAt(axis, knot)), y(heightAt(setting, knot))];
  const prior = polyline(evenly(0, PIECES, 2 * PIECES).map(at));
  let svg = shade("prior", `${prior}V${bottom}H${across[0]}`);
  if (posterior) {
    const peak = highestOf(posterior.density);
    const curve = polyline(outline(posterior, axis).map(([theta, density]) => [x(theta), y(density / peak)]));
    svg += shade("posterior", curve) + mark("posterior", curve);
  }
  svg += horizontalAxis(ticksOf(axis, width - 40), x, across, bottom, width) + mark("prior", prior);

  const zeros = evenly(0, PIECES, PIECES).filter((knot) => heightAt(setting, knot) === 0);
  svg += mark("zero", zeros.map((knot) => `M${at(knot)}H${at(zeros.includes(knot + 1) ? knot + 1 : knot)[0]}`).join(""));
  svg += `<circle class="bvm-pen" r="6" cx="${at(pen)[0]}" cy="${at(pen)[1]}"/>`;
  if (theta0 === undefined) return svg + label(width / 2, bottom + 40, "θ");
  const middle = clamp(x(theta0), 50, width - 50);
  return `${svg}${mark("truth", `M${x(theta0)} 0V${bottom + 4}M${x(theta0)} ${bottom + 21}v5`)}
    <g class="bvm-handle"><rect x="${middle - 48}" y="${bottom + 26}" width="96" height="24" rx="12"/>
    ${label(middle, bottom + 42.5, `‹ θ₀ = ${fixed(theta0, 2)} ›`)}</g>`;
}

function magnifiedPanel({ posterior, limit, credible, wald, theta0 }, [width, height]) {
  if (!posterior) return "";
  const ends = [...credibleInterval(posterior, 0.998), ...(limit ? [-4, 4].map((z) => limit.mean + z * limit.sd) : [])];
  const margin = 0.03 * (Math.max(...ends) - Math.min(...ends));
  const window = [Math.min(...ends) - margin, Math.max(...ends) + margin];
  const [across, floor, bottom] = [[20, width - 20], height - 48, height - 22];
  const [x, y] = [scale(window, across), scale([0, Math.max(highestOf(posterior.density), limit?.pdf(limit.mean) ?? 0)], [floor, 6])];
  const curve = (points) => polyline([[window[0], 0], ...points, [window[1], 0]].map(([theta, density]) => [x(theta), y(density)]));

  const exact = curve(outline(posterior, window));
  const normal = limit && curve(evenly(limit.mean - 4 * limit.sd, limit.mean + 4 * limit.sd, 120).map((at) => [at, limit.pdf(at)]));
  // The even-odd rule fills what lies under one curve and not under the other.
  let svg = normal ? shade("remainder", `${exact}Z${normal}`) + mark("posterior", exact) + mark("limit", normal) : mark("posterior", exact);
  function bar(role, interval, level) {
    const [start, end] = interval.map((theta) => clamp(x(theta), ...across));
    const caps = interval.filter((theta) => theta >= window[0] && theta <= window[1]).map((theta) => `M${x(theta)} ${level - 3}v6`);
    return mark(role, `M${start} ${level}H${end}${caps.join("")}`);
  }
  svg += bar("posterior", credible, floor + 9) + (wald ? bar("limit", wald, floor + 18) : "");
  if (theta0 > window[0] && theta0 < window[1]) svg += mark("truth", `M${x(theta0)} 6V${bottom}`);
  return svg + horizontalAxis(ticksOf(window, width - 40), x, across, bottom, width);
}

function historyPanel({ history, n, distance }, [width, height]) {
  const [across, bottom] = [[34, width - 24], height - 22];
  const decades = Math.max(1, Math.log10(history.at(-1)?.n ?? 1));
  const [byDecade, y] = [scale([0, decades], across), scale([0, 1], [bottom, 6])];
  const x = (size) => byDecade(Math.log10(size));
  const ticks = evenly(0, 5, 5).filter((power) => power <= decades).map((power) => [10 ** power, String(10 ** power)]);
  const trace = (points) => polyline(points.filter((each) => each.distance !== undefined).map((each) => [x(each.n), y(each.distance)]));
  return (
    horizontalAxis(ticks, x, across, bottom, width) +
    mark("axis", `M${across[0]} ${bottom}V6`) +
    [0, LARGE, 1].map((level) => label(across[0] - 6, y(level) + 4.5, level, "end")).join("") +
    mark("reference", `M${across[0]} ${y(LARGE)}H${across[1]}`) +
    mark("trace bvm-remainder bvm-ahead", trace(history)) +
    mark("trace bvm-remainder", trace(history.filter((each) => each.n <= n))) +
    (distance === undefined ? "" : `<circle class="bvm-remainder bvm-now" r="4" cx="${x(n)}" cy="${y(distance)}"/>`)
  );
}
