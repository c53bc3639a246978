// A setting as the query in a link. A setting never holds the reader's own data.

/* global LARGEST_N, LEVELS, MODELS, PIECES, PRESETS, sizesUpTo, thetaAt */
/* exported USUAL_SETTING, queryIn, queryOf, settingOf */

// `truth`, `centre` and `width` are in knots, so they keep their place when the axis changes.
const USUAL_SETTING = { model: "poisson", truth: 30, seed: 1, n: 10, prior: "bell", centre: 55, width: 15, heights: null };
const RANGES = { truth: [1, PIECES - 1], seed: [1, 2 ** 31], centre: [0, PIECES], width: [3, 50] };
const DIGITS = 2; // of a height, in base 36

function queryOf({ model, truth, seed, n, prior, centre, width, heights }) {
  const theta0 = Number(thetaAt(MODELS[model].axis, truth).toFixed(6));
  const drawing = heights?.map((height) => height.toString(36).padStart(DIGITS, "0")).join("");
  const shape = prior === "drawn" ? { drawing } : { centre, width };
  return String(new URLSearchParams({ model, theta0, seed, prior, ...shape, n }));
}

// The query for the playground `id` in a link's fragment, or null. Mail programs escape its signs,
// and take the end of the sentence along.
function queryIn(fragment, id) {
  const plain = fragment.replace(/%(26|3D|3F)/gi, (sign) => decodeURIComponent(sign)).replaceAll("&amp;", "&");
  return plain.startsWith(`#${id}?`) ? plain.slice(id.length + 2).replace(/[.,;)]+$/, "") : null;
}

// {setting, isDamaged}. What is absent or cannot be read stays as usual.
function settingOf(query) {
  const given = new URLSearchParams(query);
  const setting = { ...USUAL_SETTING };
  let isDamaged = false;
  function take(name, key, read, isValid) {
    if (!given.has(name)) return;
    const value = read(given.get(name));
    if (given.get(name) && isValid(value)) setting[key] = value;
    else isDamaged = true;
    given.delete(name);
  }
  const isIn = ([least, most]) => (value) => Number.isInteger(value) && value >= least && value <= most;
  const heightsIn = (text) => (/^[0-9a-z]*$/.test(text) ? (text.match(/../g) ?? []) : []).map((pair) => parseInt(pair, 36));

  take("model", "model", String, (name) => Object.hasOwn(MODELS, name));
  const { axis, truth } = MODELS[setting.model];
  setting.truth = truth;
  const knotOf = (text) => Number((((text - axis[0]) / (axis[1] - axis[0])) * PIECES).toFixed(6));
  take("theta0", "truth", knotOf, isIn(RANGES.truth));
  for (const name of ["seed", "centre", "width"]) take(name, name, Number, isIn(RANGES[name]));
  take("n", "n", Number, (n) => sizesUpTo(LARGEST_N).includes(n));
  take("drawing", "heights", heightsIn, (all) => all.length === PIECES + 1 && all.every(isIn([0, LEVELS])));
  take("prior", "prior", String, (name) => (name === "drawn" ? setting.heights : Object.hasOwn(PRESETS, name)));
  return { setting, isDamaged: isDamaged || given.size > 0 };
}
