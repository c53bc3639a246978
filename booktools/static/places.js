// Takes a reader to a place in a page: from a link, from a search hit, or from the other edition.
/* global bookWords, fitToColumn */
/* exported pageReady */
var pageReady = (() => {
  // The editions have these in the same order, as `booktools parity` sees to.
  const HEADINGS = "article section > :is(h1, h2, h3, h4, h5, h6)";
  const LANDMARKS = `${HEADINGS}, article :is(div.math, div.admonition, div.cell, details.sd-dropdown, table.table)`;
  const FOLDS = "article :is(details.sd-dropdown, .admonition.toggle)";
  const FOLDED = "details:not([open]), .toggle-hidden";
  const READING_LINE = 90; // pixels from the top of the window, just under its bar

  const top = (element) => element.getBoundingClientRect().top;

  function targetOf(fragment) {
    try {
      return document.getElementById(decodeURIComponent(fragment.slice(1)));
    } catch {
      return null; // a stray %, as in a link that was cut short
    }
  }

  function* folds(element) {
    for (let part = element; part.parentElement; part = part.parentElement) {
      const isTitle = part.matches("summary, .admonition-title");
      if (!isTitle && part.parentElement.matches(FOLDED)) yield part.parentElement;
    }
  }

  function unfold(element) {
    const own = element.matches(FOLDS) && element.matches(FOLDED) ? [element] : [];
    for (const fold of [...own, ...folds(element)])
      if (fold.matches("details")) fold.open = true;
      else fold.querySelector(".toggle-button").click();
  }

  // The landmarks, in a list for each heading. A translation that strays does so in one list only.
  function landmarks() {
    const lists = [];
    for (const element of document.querySelectorAll(LANDMARKS)) {
      if (element.matches(HEADINGS) || !lists.length) lists.push([]);
      lists.at(-1).push(element);
    }
    return lists;
  }

  const inView = () => landmarks().flat().filter((element) => folds(element).next().done);

  function distanceToNext(element) {
    const all = inView();
    const next = all[all.indexOf(element) + 1];
    return (next ? top(next) : document.querySelector("article").getBoundingClientRect().bottom) - top(element);
  }

  // "heading-landmark-percent": the last landmark above the reading line, and how far on it is.
  function currentPlace() {
    const element = inView().findLast((each) => top(each) <= READING_LINE + 1);
    if (!element || window.scrollY === 0) return "";
    const lists = landmarks();
    const heading = lists.findIndex((list) => list.includes(element));
    const part = Math.max(0, READING_LINE - top(element)) / distanceToNext(element);
    return [heading, lists[heading].indexOf(element), Math.round(100 * Math.min(part, 1))].join("-");
  }

  // A digit for each fold: 1 if it is open.
  const openFolds = () => [...document.querySelectorAll(FOLDS)].map((fold) => Number(!fold.matches(FOLDED))).join("");

  function goToPlace(place, open) {
    const all = document.querySelectorAll(FOLDS);
    if (open?.length === all.length) all.forEach((fold, k) => open[k] === "1" && unfold(fold));
    const [heading, landmark, percent] = place.split("-").map(Number);
    const list = landmarks()[heading];
    if (!list) return;
    const element = list[landmark] ?? list[0];
    if (!folds(element).next().done) unfold(element);
    const further = (distanceToNext(element) * percent) / 100 || 0;
    window.scrollBy({ top: top(element) + further - READING_LINE, behavior: "instant" });
    history.replaceState(null, "", `${location.pathname}#${list[0].parentElement.id}`);
  }

  function goToFragment(fragment) {
    const target = targetOf(fragment);
    if (!target?.closest("article")) return;
    unfold(target);
    target.scrollIntoView({ behavior: "instant" });
  }

  function aimEditionLink({ target }) {
    const link = target.closest?.("a.bvm-edition");
    if (!link) return;
    const [query, place] = [new URLSearchParams(location.search).get("q"), currentPlace()];
    link.search = new URLSearchParams(query ? { q: query } : place ? { place, open: openFolds() } : {});
  }

  for (const type of ["pointerdown", "focusin", "click"]) document.addEventListener(type, aimEditionLink);
  window.addEventListener("hashchange", () => goToFragment(location.hash));
  document.addEventListener("click", ({ target }) => {
    const link = target.closest("a[href]");
    if (!link) return;
    link.closest("dialog")?.close(); // the drawer on a phone
    if (link.href === location.href) goToFragment(link.hash);
  });

  // Typesetting moves the text, so a place is sought only afterwards, unless the reader has moved on.
  let isWanted = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  for (const type of ["wheel", "touchmove", "keydown"])
    window.addEventListener(type, () => (isWanted = false), { once: true, passive: true });

  return (async () => {
    await new Promise((resolve) => window.addEventListener("load", resolve));
    await window.MathJax?.startup?.promise;
    fitToColumn();
    const query = new URLSearchParams(location.search);
    const target = targetOf(location.hash);
    if (target) unfold(target);
    if (target && query.has("mark")) bookWords.mark(target, new Set(bookWords.split(query.get("mark"))));
    if (isWanted && query.has("place")) goToPlace(query.get("place"), query.get("open"));
    else if (isWanted) goToFragment(location.hash);
  })();
})();
