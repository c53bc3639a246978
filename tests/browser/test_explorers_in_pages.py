"""Every explorer on every page of the built site, opened from a file with no network."""

import re
from functools import cache

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

import bvmlib as bvm
from booktools.browser import PHONE, WIDE, open_page, watch
from booktools.editions import ENGLISH, editions
from bvmcourse.settings import load_course
from bvmlib.messages import speaking, translate
from tests.browser.explorers import CALL, PLACEMENTS, Handle
from tests.explore.drawn import TOLERANCE, assert_drawn

ROOT_EDITION = editions()[0]
each_explorer = pytest.mark.parametrize("placement", PLACEMENTS, ids=str)
each_edition = pytest.mark.parametrize("edition", editions(), ids=lambda each: each.language)


@pytest.fixture(autouse=True)
def root_language():
    with speaking(ROOT_EDITION.language):
        yield


def file_of(site, name, edition=ROOT_EDITION):
    return site / edition.prefix / "chapters" / f"{name}.html"


def handle(page, site, placement, edition=ROOT_EDITION):
    open_page(page, file_of(site, placement.page, edition).as_uri())
    return Handle(page.locator(".bvm-explorer").nth(placement.position)).ready()


@cache
def explorer_of(placement):
    return placement.explorer()


def assert_shows(player, scene, frame):
    assert (player.step.text_content(), player.note.text_content()) == (
        translate(scene.steps[frame]),
        scene.note,
    )
    assert player.figures() == scene.figures(frame)
    for panel, axes, paths in zip(scene.panels, player.axes(), player.paths(), strict=True):
        for track, path in zip(panel.tracks, paths, strict=True):
            assert_drawn(path, axes, track.kind, track.at(frame))


def test_every_explorer_is_in_a_chapter():
    course = load_course()
    pages = [*ENGLISH.pages(), *(course.source(name, "en") for name in course.omitted())]
    called = {name for page in pages for name in CALL.findall(page.read_text("utf-8"))}
    assert called == set(bvm.explore.__all__)


@each_edition
def test_pages_hold_their_explorers_within_the_budgets(site, edition):
    for source in edition.pages():
        html = file_of(site, source.stem, edition).read_bytes()
        players = re.findall(rb"<div><style>\.bvm-explorer.*?</script></div>", html, re.DOTALL)
        assert len(players) == sum(each.page == source.stem for each in PLACEMENTS), source.name
        assert max(map(len, players), default=0) <= 400_000, source.name
        assert len(html) < 1_500_000, source.name


@each_explorer
def test_curves_and_figures_are_those_of_the_library(page, site, placement):
    page.route("**/mathjax/**", lambda route: route.fulfill(body=""))  # slow, and not at issue
    player, explorer = handle(page, site, placement), explorer_of(placement)
    scene, variants = explorer.scene, explorer.variants()
    for frame in (0, scene.frames // 2, scene.frames - 1):
        player.go(frame)
        assert_shows(player, scene, frame)
    # Each menu in turn goes to its last option, so menus that are mixed up would show.
    counts = [len(choice.options) for choice in explorer.choices if len(choice.options) > 1]
    chosen = [0] * len(counts)
    for k, count in enumerate(counts):
        chosen[k] = count - 1
        player.menus.nth(k).select_option(index=count - 1)
        scene = explorer.describe(**variants[np.ravel_multi_index(chosen, counts)])
        player.go(scene.frames // 3)
        assert_shows(player, scene, scene.frames // 3)


def test_the_front_page_draws_the_gamma_posterior_of_the_horse_kicks(page, site):
    """By the browser's own geometry, against scipy: 122 deaths in 200 corps-years."""
    player = handle(page, site, next(each for each in PLACEMENTS if each.page == "index"))
    player.go(player.last)
    curve = player.root.locator(".bvm-panel").nth(1).locator("[data-track][style*='#2b7fdc']")
    points = curve.evaluate(
        """path => Array.from({length: 200}, (_, k) => path.getPointAtLength(
            path.getTotalLength() * k / 199)).map(point => [point.x, point.y])"""
    )
    axes, posterior = player.axes()[1], stats.gamma(124, scale=1 / 201)
    x, y = np.transpose(points)
    h = np.interp(x, axes.box[0], axes.limits[0])
    exact = np.column_stack([h, posterior.pdf(0.61 + h / np.sqrt(200)) / np.sqrt(200)])
    assert y == pytest.approx(axes.place(exact)[:, 1], abs=TOLERANCE)
    theta = np.linspace(0, 2, 200_001)
    gap = np.abs(posterior.pdf(theta) - stats.norm.pdf(theta, 0.61, np.sqrt(0.61 / 200)))
    assert player.figures()[translate("total variation")] == f"{np.trapezoid(gap, theta) / 2:.4f}"


@each_edition
@each_explorer
def test_it_plays_and_nothing_shifts(page, site, placement, edition):
    player = handle(page, site, placement, edition)
    player.go(0)
    first = player.paths()
    player.speed.select_option(index=2)
    player.button.click()
    expect(player.slider).to_have_value(str(player.last))
    assert player.paths() != first
    for viewport in (WIDE, PHONE):
        page.set_viewport_size(viewport)
        layouts = player.root.evaluate(
            """root => {
            const slider = root.querySelector("input"), layouts = new Set();
            const parts = root.querySelectorAll(".bvm-panel, output, input");
            const scrub = () => [0, 0.25, 0.5, 0.75, 1].forEach(share => {
                slider.value = Math.round(share * slider.max);
                slider.dispatchEvent(new Event("input"));
                const sizes = [root, ...parts].map(part => [part.offsetWidth, part.offsetHeight]);
                layouts.add(JSON.stringify([root.scrollWidth - root.clientWidth, sizes]));
            });
            scrub();
            for (const menu of root.querySelectorAll(".bvm-choices select"))
                for (let k = 1; k < menu.length; k++) {
                    menu.selectedIndex = k;
                    menu.dispatchEvent(new Event("change"));
                    scrub();
                }
            return [...layouts].map(JSON.parse);
        }"""
        )
        assert [overflow for overflow, _ in layouts] == [0], "\n".join(map(str, layouts))
    player.root.locator(".bvm-panel").first.scroll_into_view_if_needed()
    expect(player.button).to_be_in_viewport()
    # Tick labels are 9 points high in the drawing.
    scale = "svg => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width"
    assert 9 * player.root.locator("svg").first.evaluate(scale) >= 9


@each_explorer
def test_the_resting_frame_shows_without_javascript(browser, site, placement):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        watch(page)
        page.goto(file_of(site, placement.page).as_uri())
        player = Handle(page.locator(".bvm-explorer").nth(placement.position))
        expect(player.root.get_by_role("img")).to_be_visible()
        expect(player.slider).to_be_disabled()
        scene = explorer_of(placement).scene
        assert_shows(player, scene, scene.rest)
