// The playground's interface: it keeps the setting, the controls and the pictures in step.

/* global Controls, Experiment, MODELS, OwnData, PIECES, Pen, fixed, heightAt, heightsOf, historyPanel */
/* global judge, magnifiedPanel, priorPanel, queryIn, queryOf, settingOf, thetaAt */
/* exported startPlaygrounds */

const ADDRESS_DELAY = 300; // ms; browsers limit how often a page may change its address
const LONGEST_QUOTE = 40;
const SHOWN_VALUES = 8;

// Writing the same words again would make a screen reader repeat them.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const brief = (value, digits = 10) => String(Number(value.toPrecision(digits))).replace(/^-/, "−");

class Playground extends Controls {
  constructor(root, texts) {
    super(root, () => this.rest());
    Object.assign(this, { root, texts, own: null, notice: "" });
    this.ownData = new OwnData(this.find(".bvm-own-data"), (name, fields) => this.say(name, fields));
    this.pen = new Pen(this.find(".bvm-drawing-area"), this, 0);
    this.listen();
    root.hidden = false;
    const isArriving = performance.getEntriesByType("navigation")[0]?.type === "navigate"; // and not reloading
    if (!this.followLink(isArriving)) this.open(root.dataset.setting);
    new ResizeObserver(() => this.paint()).observe(this.find(".bvm-panels"));
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  field(name) {
    return this.find(`[name=${name}]`);
  }

  say(name, fields = {}) {
    const quote = (text) => (text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
    return this.texts[name].replace(/\{(\w+)\}/g, (_, key) => quote(String(fields[key])));
  }

  listen() {
    const on = (name, type, act) => this.field(name).addEventListener(type, ({ target }) => act(target));
    on("model", "change", ({ value }) => {
      if (this.own) this.readOwnData(value);
      this.change({ model: value, truth: MODELS[value].truth });
    });
    on("prior", "change", ({ value }) => this.change({ prior: value }));
    for (const name of ["centre", "width"]) on(name, "input", (slider) => this.change({ [name]: slider.valueAsNumber }));
    on("truth", "input", (slider) => this.change({ truth: slider.valueAsNumber }));
    on("sample", "click", () => {
      this.own = null;
      this.change({ seed: this.setting.seed + 1 });
    });
    on("own", "click", () => {
      if (this.own) this.own = null;
      else this.readOwnData();
      this.change({});
      if (this.own) this.field("data").focus();
    });
    this.ownData.box.addEventListener("input", () => {
      this.readOwnData();
      this.change({});
    });
    on("share", "click", () => this.share());
    for (const type of ["change", "click"]) this.root.addEventListener(type, ({ target }) => target.name && this.rest());
    window.addEventListener("hashchange", () => {
      clearTimeout(this.timer);
      this.followLink(true);
    });
  }

  // New data open at their full size.
  readOwnData(model = this.setting.model) {
    this.own = this.ownData.read(model);
    this.ownFrame = Infinity;
  }

  open(query) {
    const { setting, isDamaged } = settingOf(query);
    this.own = null;
    this.pen.knot = setting.truth;
    this.change(setting, isDamaged ? this.say("damaged") : "");
    this.isUsed = false;
  }

  followLink(scroll) {
    const query = queryIn(location.hash, this.root.id);
    if (query === null) return false;
    if (this.playing) this.pause();
    this.open(query);
    this.showAddress();
    // Typesetting moves the text, and after it places.js may change the address.
    Promise.resolve(window.pageReady).then(() => {
      if (scroll) this.root.scrollIntoView({ behavior: "instant" });
      this.showAddress();
    });
    return true;
  }

  get link() {
    return `${location.href.split(/[?#]/)[0]}#${this.root.id}?${queryOf(this.setting)}`;
  }

  async share() {
    const [box, message] = [this.field("link"), this.find(".bvm-share [role=status]")];
    Object.assign(box, { value: this.link, hidden: false });
    const remarks = [this.own && this.say("linkWithoutData"), location.protocol === "file:" && this.say("linkToFile")];
    const report = (name) => write(message, [this.say(name), ...remarks].filter(Boolean).join(" "));
    try {
      await navigator.clipboard.writeText(box.value);
      report("copied");
    } catch {
      box.select();
      report("copyYourself");
    }
  }

  // For the pen.
  heights() {
    return heightsOf(this.setting);
  }

  draw(heights) {
    this.change({ prior: "drawn", heights });
  }

  moved() {
    this.paint();
  }

  change(changes, notice = "") {
    this.setting = { ...this.setting, ...changes };
    this.notice = notice;
    this.experiment = new Experiment(this.setting, this.own);
    const { samples } = this.experiment;
    this.slider.max = Math.max(samples.length - 1, 0);
    this.showSetting();
    this.show(this.own ? Math.min(this.ownFrame, this.last) : samples.findIndex(({ n }) => n === this.setting.n));
  }

  show(frame) {
    this.slider.value = frame;
    this.view = this.experiment.view(frame);
    if (this.own) this.ownFrame = frame;
    else this.setting.n = this.view.n;
    this.showStep(`n = ${this.view.n}`);
    this.showFigures();
    this.showRemarks();
    this.showChallenges(false);
    this.paint();
    // A link on show is for the setting as it was.
    this.field("link").hidden = true;
    write(this.find(".bvm-share [role=status]"), "");
  }

  // When the reader lets go.
  rest() {
    this.showChallenges(true);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.showAddress(), ADDRESS_DELAY);
  }

  // So that neither a reload nor a change of language loses the drawing.
  showAddress() {
    history.replaceState(history.state, "", new URL(this.link).hash);
    for (const edition of document.querySelectorAll("a.bvm-edition")) edition.hash = location.hash;
  }

  showSetting() {
    const { setting, own } = this;
    const { axis } = this.experiment;
    for (const name of ["model", "prior", "centre", "width", "truth"]) this.field(name).value = setting[name];
    this.find("option[value=drawn]").disabled = !setting.heights;
    this.root.classList.toggle("bvm-drawn", Boolean(setting.heights));
    this.root.classList.toggle("bvm-vanishing", heightsOf(setting).includes(0));
    const values = { centre: thetaAt(axis, setting.centre), width: ((axis[1] - axis[0]) * setting.width) / PIECES, truth: thetaAt(axis, setting.truth) };
    for (const [name, value] of Object.entries(values)) this.field(name).setAttribute("aria-valuetext", brief(value));
    for (const name of ["centre", "width"]) {
      this.field(name).disabled = ["drawn", "flat"].includes(setting.prior);
      write(this.field(name).nextElementSibling, this.field(name).disabled ? "" : brief(values[name]));
    }
    this.field("truth").hidden = Boolean(own);
    this.field("own").setAttribute("aria-expanded", Boolean(own));
    this.field("data").setAttribute("aria-invalid", Boolean(own?.isRefused));
    this.ownData.box.hidden = !own;
    const stretched = axis !== MODELS[setting.model].axis && this.say("stretched", { lower: brief(axis[0]), upper: brief(axis[1]) });
    write(this.find(".bvm-own-data [role=status]"), [own?.message, stretched].filter(Boolean).join(" "));
  }

  showFigures() {
    const { estimate, distance, credible, wald, axis } = this.view;
    // Enough decimals to tell the ends of an interval apart.
    const decimals = ([lower, upper]) => Math.max(3, 2 - Math.floor(Math.log10(upper - lower)));
    const interval = (ends) => ends && `[${ends.map((end) => fixed(end, decimals(ends))).join(", ")}]`;
    const figures = {
      estimate: estimate === Infinity ? "∞" : estimate !== undefined && fixed(estimate, decimals(wald ?? axis)),
      distance: distance !== undefined && fixed(distance, 4),
      credible: interval(credible),
      wald: interval(wald),
    };
    for (const [name, text] of Object.entries(figures)) write(this.find(`output[name=${name}] b`), text || "–");
  }

  showRemarks() {
    const { n, posterior, limit, wald, isCutOff } = this.view;
    const first = this.experiment.values.slice(0, Math.min(n, SHOWN_VALUES)).map((value) => brief(value, this.own ? 15 : 3));
    write(this.find(".bvm-observations"), n ? `${this.say("data")} ${first.join(", ")}${n > SHOWN_VALUES ? ", …" : ""}` : "");
    const applies = { noPrior: n && !posterior, noLimit: n && !limit, noWald: limit && !wald, cutOff: isCutOff };
    const remarks = Object.keys(applies).filter((name) => applies[name]).map((name) => this.say(name));
    write(this.find(".bvm-remarks"), remarks.join(" "));
    write(this.find(".bvm-notice"), this.notice);
  }

  // A tick stays once it is earned. The words under it are about the present setting.
  showChallenges(isAtRest) {
    for (const item of this.root.querySelectorAll("[data-challenge]")) {
      const { text, fields, isSolved = false } = judge(item.dataset.challenge, this.view);
      const verdict = item.querySelector(".bvm-verdict");
      write(verdict, (isSolved ? "✓ " : "") + this.say(text, fields));
      verdict.dataset.solved = isSolved;
      if (!isSolved || !isAtRest || item.matches(".bvm-solved")) continue;
      item.classList.add("bvm-solved");
      write(this.find(".bvm-notice"), `✓ ${this.say("solved", { title: item.querySelector("b").textContent })}`);
    }
  }

  paint() {
    const pictures = [...this.root.querySelectorAll(".bvm-picture > svg")];
    const sizes = pictures.map(({ parentElement }) => [parentElement.clientWidth, parentElement.clientHeight]);
    if (!sizes[0][0]) return; // in a folded section
    const { view, pen } = this;
    pictures[0].innerHTML = priorPanel(view, pen.knot, sizes[0]);
    pictures[1].innerHTML = magnifiedPanel(view, sizes[1]);
    pictures[2].innerHTML = historyPanel(view, sizes[2]);
    const height = Math.round(100 * heightAt(this.setting, pen.knot));
    pen.area.setAttribute("aria-valuenow", height);
    pen.area.setAttribute("aria-valuetext", this.say("pen", { theta: brief(thetaAt(view.axis, pen.knot)), height }));
  }
}

function startPlaygrounds() {
  for (const root of document.querySelectorAll(".bvm-playground[hidden]")) new Playground(root, JSON.parse(root.dataset.texts));
}
