// The bar above JupyterLab. This is a plain script, as a page opened from a file gets no modules.
(() => {
  const about = JSON.parse(document.getElementById("bvm-about").textContent);
  const path = new URLSearchParams(location.search).get("path") ?? "";
  const language = about.languages.find((each) => path.startsWith(`${each}/`)) ?? about.languages[0];
  const bar = document.querySelector(`template[lang="${language}"]`).content.firstElementChild;
  bar.lang = language;
  document.body.prepend(bar);
  new ResizeObserver(() => {
    document.body.style.setProperty("--bvm-bar-height", `${bar.offsetHeight}px`);
    window.dispatchEvent(new Event("resize")); // JupyterLab then fits itself below.
  }).observe(bar);

  const notice = (name) => bar.querySelector(`[data-notice="${name}"]`);
  const shown = (selector) => bar.querySelector(`:is(${selector}):not([hidden])`) !== null;
  const FAILURES = ["slow", "unreachable", "failed", "file", "broken"];

  function restyle() {
    const stuck = FAILURES.includes(bar.dataset.python) || !notice("no-storage").hidden;
    notice("other-ways").hidden = !stuck;
    const warned = shown('[data-notice="unsaved"], [data-notice="no-files"], [data-notice="newer"]');
    bar.classList.toggle("bvm-trouble", stuck || warned);
    bar.classList.toggle("bvm-brief", !stuck && !warned && bar.dataset.python !== "starting");
    bar.classList.toggle("bvm-alone", stuck && !window.jupyterapp);
  }

  const notices = {
    newEdition: bar.dataset.newEdition,
    control: (action) => bar.querySelector(`[data-action="${action}"]`),
    // Say how Python is doing; nothing if `state` is empty.
    state(state) {
      bar.dataset.python = state;
      for (const text of bar.querySelectorAll("[data-state]")) text.hidden = text.dataset.state !== state;
      restyle();
    },
    toggle(name, visible) {
      notice(name).hidden = !visible;
      restyle();
    },
  };

  const chapter = path.match(/^\w+\/chapters\/([^/]+)\.ipynb$/)?.[1];
  if (about.pages.includes(chapter)) notices.control("back").href = new URL(`${chapter}.html`, notices.control("back").href);

  if (location.protocol === "file:") return notices.state("file");
  notices.state("starting");
  import("./start.js")
    .then(({ start }) => start(about, notices, path || `${language}/${about.front}`))
    .catch((error) => {
      console.error(error);
      notices.state("broken");
    });
})();
