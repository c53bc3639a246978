// Plays frames that Python has computed. It swaps paths and texts; it knows no statistics.

/* exported Controls, startPlayers */

// In a notebook the controls above the player come along. Where a browser grants no full screen,
// as on an iPhone, the explorer fills the window.
function offerFullScreen(root, button) {
  const whole = () => root.closest(".bvm-live") ?? root;
  let listening;

  // Bisect for the widest panels that need no scrolling.
  function fill() {
    const fits = (width) => {
      root.style.setProperty("--bvm-panels-width", `${width}px`);
      return whole().scrollHeight <= whole().clientHeight;
    };
    let [narrow, wide] = [Math.min(570, innerWidth), innerWidth];
    while (wide - narrow > 4) {
      const middle = (narrow + wide) / 2;
      [narrow, wide] = fits(middle) ? [middle, wide] : [narrow, middle];
    }
    fits(narrow);
  }

  function setFull(isFull) {
    // The page keeps its length, and so the reader's place.
    whole().parentElement.style.minHeight = isFull ? `${whole().parentElement.offsetHeight}px` : "";
    whole().classList.toggle("bvm-full", isFull);
    button.setAttribute("aria-pressed", isFull);
    listening?.abort();
    if (!isFull) return document.fullscreenElement === whole() && document.exitFullscreen();
    listening = new AbortController();
    const on = (type, act) => window.addEventListener(type, act, { capture: true, signal: listening.signal });
    on("resize", fill);
    on("change", () => requestAnimationFrame(fill));
    on("keydown", ({ key }) => key === "Escape" && setFull(false));
    on("fullscreenchange", () => (document.fullscreenElement ? fill() : setFull(false)));
    if (document.fullscreenEnabled) whole().requestFullscreen().catch(fill);
    fill();
  }

  button.addEventListener("click", () => setFull(!whole().classList.contains("bvm-full")));
}

// The play button, the slider, the speed and the full screen. A subclass gives show(frame).
class Controls {
  constructor(root, onRest = () => {}) {
    const find = (selector) => root.querySelector(selector);
    this.onRest = onRest;
    this.step = find(".bvm-step > span");
    this.outputs = root.querySelectorAll("output");
    this.button = find("[data-play]");
    this.slider = find(".bvm-controls input");
    this.speed = find(".bvm-controls select");
    this.playing = false;
    this.isUsed = false; // until then the player rests on a frame of its own choice
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.speed.selectedIndex = 0;
    this.button.addEventListener("click", () => (this.playing ? this.pause() : this.play()));
    this.slider.addEventListener("input", () => {
      this.isUsed = true;
      if (this.playing) this.pause();
      this.show(this.frame);
    });
    this.slider.addEventListener("change", () => this.onRest());
    offerFullScreen(root, find(".bvm-enlarge"));
    for (const control of root.querySelectorAll(":disabled")) control.disabled = false;
  }

  get frame() {
    return this.slider.valueAsNumber;
  }

  get last() {
    return Number(this.slider.max);
  }

  showStep(step) {
    this.step.textContent = step;
    this.slider.setAttribute("aria-valuetext", step);
  }

  play() {
    if (!this.isUsed || this.frame === this.last) this.show(0);
    this.isUsed = true;
    this.setPlaying(true);
    let shown = performance.now();
    const tick = (now) => {
      // The allowance keeps a screen that refreshes a little early from waiting a whole turn.
      if (now - shown > 1000 / this.speed.value - 5) {
        shown = now;
        this.show(Math.min(this.frame + 1, this.last));
      }
      if (this.frame === this.last) this.pause();
      else this.request = requestAnimationFrame(tick);
    };
    this.request = requestAnimationFrame(tick);
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.setPlaying(false);
    this.onRest();
  }

  setPlaying(playing) {
    this.playing = playing;
    this.button.classList.toggle("bvm-playing", playing);
    this.button.setAttribute("aria-label", this.button.dataset[playing ? "pause" : "play"]);
    for (const output of this.outputs) output.setAttribute("aria-live", playing ? "off" : "polite");
  }
}

class Player extends Controls {
  constructor(root, onRest) {
    super(root, onRest);
    this.panels = root.querySelector(".bvm-panels");
    this.note = root.querySelector(".bvm-note > span");
    this.caption = root.querySelector(".bvm-caption > span");
    this.output = this.outputs[0];
    this.axes = [];
  }

  // Change to another variant, staying at the same step if it has one.
  load(variant, axes, step = this.step.textContent) {
    this.variant = variant;
    if (axes.length !== this.axes.length) {
      this.panels.innerHTML = '<div class="bvm-panel"></div>'.repeat(axes.length);
      this.axes = [];
    }
    this.tracks = [...this.panels.children].map((panel, k) => {
      if (axes[k] !== this.axes[k]) panel.innerHTML = axes[k];
      return panel.querySelectorAll("[data-track]");
    });
    this.axes = axes;
    this.panels.setAttribute("aria-label", variant.description);
    this.output.innerHTML = "<span><span></span> <b></b></span> ".repeat(variant.readouts.length);
    variant.readouts.forEach(([label], k) => (this.output.children[k].firstChild.textContent = label));
    this.slider.max = variant.steps.length - 1;
    const otherwise = this.isUsed ? this.frame : variant.rest;
    this.show(variant.steps.includes(step) ? variant.steps.indexOf(step) : otherwise);
  }

  show(frame) {
    this.slider.value = frame;
    this.draw(this.variant, frame);
  }

  // A panel for which the variant has no paths keeps what it shows.
  draw(variant, frame) {
    variant.paths.forEach((tracks, panel) =>
      tracks?.forEach((paths, k) => {
        const element = this.tracks[panel][k];
        const path = paths[paths.length > 1 ? frame : 0];
        if (element.getAttribute("d") !== path) element.setAttribute("d", path);
      }),
    );
    variant.readouts.forEach(([, texts], k) => {
      this.output.children[k].lastChild.textContent = texts[frame];
    });
    this.note.textContent = variant.note;
    this.caption.textContent = variant.captions[frame];
    this.showStep(variant.steps[frame]);
  }
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function startPlayers() {
  document.querySelectorAll(".bvm-explorer[data-variants]").forEach(async (root) => {
    const packed = root.dataset.variants;
    if (!packed) return;
    delete root.dataset.variants;
    const { axes, tracks, variants } = await unpack(packed);
    for (const variant of variants) variant.paths = variant.paths.map((panel) => panel.map((k) => tracks[k]));
    const player = new Player(root);
    const menus = [...root.querySelectorAll(".bvm-choices select")];
    const choose = () => {
      const variant = variants[menus.reduce((k, menu) => k * menu.length + menu.selectedIndex, 0)];
      player.load(variant, variant.panels.map((k) => axes[k]));
    };
    for (const menu of menus) menu.addEventListener("change", choose);
    choose();
  });
}
