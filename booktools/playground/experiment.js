// From a setting, and perhaps the reader's own data, to all that the playground shows.

/* global FAMILIES, MODELS, axisFor, credibleInterval, normalLimit, posterior, priorOf, samplesOf */
/* global simulate, thetaAt, totalVariation, waldInterval */
/* exported Experiment */

const HISTORY_CELLS = 200; // enough for a curve; the figures use the full grid

// `own` is {values, sigma}, or null to simulate.
class Experiment {
  constructor(setting, own) {
    this.setting = setting;
    this.family = FAMILIES[setting.model](own?.sigma);
    this.axis = MODELS[setting.model].axis;
    this.theta0 = own ? undefined : thetaAt(this.axis, setting.truth);
    this.values = own ? own.values : simulate(this.family, this.theta0, setting.seed);
    this.samples = this.values.length ? samplesOf(this.values) : [];
    if (own?.values.length) this.axis = axisFor(setting.model, this.family.mle(this.samples.at(-1)), own.sigma);
    this.prior = priorOf(setting, this.axis);
    this.history = this.samples.map((sample) => ({ n: sample.n, distance: this.compare(sample, HISTORY_CELLS).distance }));
  }

  compare(sample, cells) {
    const exact = posterior(this.family, this.prior, sample, cells);
    const limit = normalLimit(this.family, sample, this.theta0);
    return { posterior: exact, limit, distance: exact && limit ? totalVariation(exact, limit) : undefined };
  }

  // What there is to see at a stop of the slider.
  view(frame) {
    const { setting, family, axis, theta0, history } = this;
    const sample = this.samples[frame];
    if (!sample) return { setting, axis, history, n: 0 };
    const compared = this.compare(sample);
    return {
      ...{ setting, axis, theta0, history, n: sample.n, ...compared },
      estimate: family.mle(sample),
      credible: compared.posterior && credibleInterval(compared.posterior),
      wald: waldInterval(family, sample),
      isCutOff: Boolean(compared.posterior) && this.isCutOff(compared.posterior),
    };
  }

  // Whether the posterior is still high at an end of the axis where the parameter space goes on.
  isCutOff({ theta, density }) {
    const peak = density.reduce((a, b) => Math.max(a, b));
    const isHigh = (k) => theta.at(k) === this.prior.knots.at(k) && density.at(k) > 0.02 * peak;
    return [0, -1].some((k) => this.axis.at(k) !== this.family.bounds.at(k) && isHigh(k));
  }
}
