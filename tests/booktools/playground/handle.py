"""Handling the playground as a reader does, and asking bvmlib for the same figures."""

import re
from urllib.parse import parse_qs

import numpy as np

import bvmlib as bvm
from booktools.browser import open_page

MODELS = {
    "bernoulli": (bvm.Bernoulli(), (0, 1)),
    "poisson": (bvm.Poisson(), (0, 10)),
    "exponential": (bvm.Exponential(), (0, 5)),
    "normal": (bvm.NormalMean(), (-5, 5)),
}
HEADROOM = 1.12  # as in pen.js


def drawn_prior(heights, axis):
    knots = np.linspace(*axis, len(heights))
    return bvm.Prior(lambda theta: np.log(np.interp(theta, knots, heights)) - 10, axis, kinks=knots)


def library_figures(model, prior, x, theta0=None):
    """The total variation, and the ends of the credible interval and of the Wald interval."""
    posterior, estimate = bvm.posterior(model, prior, x), model.mle(x)
    is_interior = model.bounds[0] < estimate < model.bounds[1]
    has_limit = is_interior or theta0 is not None
    limit = bvm.normal_limit(model, x, theta0) if has_limit else None
    return {
        "estimate": [estimate],
        "distance": [bvm.total_variation(posterior, limit)] if has_limit else [],
        "credible": list(posterior.interval(0.95)),
        "wald": list(bvm.normal_limit(model, x).interval(0.95)) if is_interior else [],
    }


def drawing(heights):
    """The part of a link that holds these heights."""
    return "prior=drawn&drawing=" + "".join(np.base_repr(h, 36).zfill(2) for h in heights).lower()


class Playground:
    def __init__(self, page, address):
        self.page, self.address = page, address
        self.root = page.locator(".bvm-playground")
        self.area = self.root.locator(".bvm-drawing-area")
        self.slider = self.root.locator(".bvm-controls input")
        self.play = self.root.locator("[data-play]")
        self.step = self.root.locator(".bvm-step > span").first
        self.remarks = self.root.locator(".bvm-remarks")
        self.notice = self.root.locator(".bvm-notice")
        self.message = self.root.locator(".bvm-own-data [role=status]")

    def __getitem__(self, name):
        return self.root.locator(f"[name={name}]")

    def open(self, query=None):
        self.page.goto("about:blank")
        open_page(self.page, self.address + (f"#play-1?{query}" if query else ""))
        self.root.wait_for()
        return self

    def figures(self):
        """The numbers in each `output`."""
        read = "all => all.map(each => [each.name, each.querySelector('b').textContent])"
        texts = self.root.locator("output").evaluate_all(read)
        return {
            name: [float(each) for each in re.findall(r"-?[\d.]+", text.replace("−", "-"))]
            for name, text in texts
        }

    def link(self):
        self["share"].click()
        return self["link"].input_value()

    def setting(self):
        return {key: value for key, (value,) in parse_qs(self.link().partition("?")[2]).items()}

    def heights(self):
        return np.array([int(pair, 36) for pair in re.findall("..", self.setting()["drawing"])])

    def place(self, knot, height):
        """Where a knot and a height between 0 and 1 are on the screen."""
        box = self.area.bounding_box()
        x = box["x"] + box["width"] * np.clip(knot / 100, 0.002, 0.998)
        return float(x), box["y"] + box["height"] * (1 - max(height, 0.01) / HEADROOM)

    def stroke(self, *corners):
        self.area.evaluate("area => area.scrollIntoView({block: 'center', behavior: 'instant'})")
        self.page.mouse.move(*self.place(*corners[0]))
        self.page.mouse.down()
        for corner in corners[1:]:
            self.page.mouse.move(*self.place(*corner), steps=2)
        self.page.mouse.up()

    def paste(self, text):
        if not self["data"].is_visible():
            self["own"].click()
        self["data"].fill(text)

    def solved(self):
        names = "all => all.map(each => each.dataset.challenge)"
        return self.root.locator(".bvm-solved").evaluate_all(names)
