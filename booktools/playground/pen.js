// Drawing a prior with a mouse, a finger or the keyboard.

/* global LEVELS, PIECES, clamp */
/* exported Pen, HEADROOM */

const HEADROOM = 1.12; // the top of the drawing area, in units of the greatest height
const FLOOR = 0.02; // a stroke below this height is at zero
const BRUSH = [0.15, 0.5, 0.85, 1, 0.85, 0.5, 0.15]; // how the knots around the pen follow a key
const KEY_STEP = { sideways: 2, up: LEVELS / 10 };

// `owner` gives heights() and takes draw(heights), moved() and rest().
class Pen {
  constructor(area, owner, knot) {
    Object.assign(this, { area, owner, knot, stroke: null });
    area.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      area.setPointerCapture(event.pointerId);
      this.stroke = { pointer: event.pointerId, ...this.placeOf(event) };
      this.follow([event]);
    });
    area.addEventListener("pointermove", (event) => {
      if (event.pointerId === this.stroke?.pointer) this.follow([...(event.getCoalescedEvents?.() ?? []), event]);
    });
    area.addEventListener("lostpointercapture", (event) => {
      if (event.pointerId !== this.stroke?.pointer) return;
      this.stroke = null;
      owner.rest();
    });
    area.addEventListener("keydown", (event) => this.press(event));
  }

  placeOf({ clientX, clientY }) {
    const box = this.area.getBoundingClientRect();
    const height = (HEADROOM * (box.bottom - clientY)) / box.height;
    return {
      knot: clamp(Math.round((PIECES * (clientX - box.left)) / box.width), 0, PIECES),
      level: height < FLOOR ? 0 : Math.round(LEVELS * Math.min(height, 1)),
    };
  }

  follow(events) {
    const heights = this.owner.heights();
    for (const place of events.map((event) => this.placeOf(event))) {
      Pen.line(heights, this.stroke, place);
      Object.assign(this.stroke, place);
    }
    this.knot = this.stroke.knot;
    this.owner.draw(heights);
  }

  static line(heights, from, to) {
    const steps = Math.abs(to.knot - from.knot);
    for (let k = 1; k < steps; k++)
      heights[from.knot + k * Math.sign(to.knot - from.knot)] = Math.round(from.level + ((to.level - from.level) * k) / steps);
    heights[to.knot] = to.level;
  }

  press(event) {
    const sideways = { ArrowLeft: -KEY_STEP.sideways, ArrowRight: KEY_STEP.sideways, Home: -PIECES, End: PIECES }[event.key];
    const up = { ArrowUp: KEY_STEP.up, ArrowDown: -KEY_STEP.up, PageUp: LEVELS, PageDown: -LEVELS }[event.key];
    if (!(sideways || up) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation(); // the theme turns the page on the arrow keys
    const [heights, from] = [this.owner.heights(), this.knot];
    if (up) {
      BRUSH.forEach((weight, k) => {
        const knot = from + k - (BRUSH.length - 1) / 2;
        if (knot in heights) heights[knot] = clamp(heights[knot] + Math.round(weight * up), 0, LEVELS);
      });
    } else {
      this.knot = clamp(from + sideways, 0, PIECES);
      if (!event.shiftKey) return this.owner.moved();
      Pen.line(heights, { knot: from, level: heights[from] }, { knot: this.knot, level: heights[from] });
    }
    this.owner.draw(heights);
    this.owner.rest();
  }
}
