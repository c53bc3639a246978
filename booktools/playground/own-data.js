// The box for the reader's own numbers. They are in no form, no link and no storage.

/* global FAMILIES, Refusal, readNumbers */
/* exported OwnData */

const LEAST_SIGMA = 1e-8; // as a share of the largest value: below it the posterior has no digits left

class OwnData {
  constructor(box, say) {
    Object.assign(this, { box, say });
    [this.text, this.sigma, this.mark] = ["data", "sigma", "mark"].map((name) => box.querySelector(`[name=${name}]`));
    // The answer for one column need not hold for the next.
    this.text.addEventListener("paste", () => (this.mark.value = ""));
  }

  // {values, sigma, message, isRefused}; without values if any of them is refused.
  read(model) {
    this.sigma.parentElement.hidden = model !== "normal";
    try {
      const { values, heading, isChosen } = readNumbers(this.text.value, FAMILIES[model]().supports, this.mark.value);
      this.mark.parentElement.hidden = !isChosen;
      if (!values.length) return { values, message: this.say("paste") };
      const sigma = model === "normal" ? this.readSigma(values) : undefined;
      const remarks = [
        this.say("read", { count: values.length }),
        heading && this.say("heading", { value: heading }),
        sigma && this.remarkOnSpread(values, sigma),
      ];
      return { values, sigma, message: remarks.filter(Boolean).join(" ") };
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      if (refusal.message !== "sigma") this.mark.parentElement.hidden = !(refusal.message === "ambiguous" || refusal.fields.isChosen);
      const name = refusal.message === "unsupported" ? model : refusal.message;
      return { values: [], message: this.say(name, refusal.fields), isRefused: true };
    }
  }

  readSigma(values) {
    const sigma = Number(this.sigma.value.replace(",", ".")); // either mark is decimal here
    const least = LEAST_SIGMA * values.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-50);
    if (!(sigma >= least && sigma <= 1e12)) throw new Refusal("sigma", { value: this.sigma.value });
    return sigma;
  }

  // The model takes σ as known, so the reader should see how the data compare.
  remarkOnSpread(values, sigma) {
    if (values.length < 2) return "";
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    const spread = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1));
    return this.say("spread", { spread: Number(spread.toPrecision(3)), sigma });
  }
}
