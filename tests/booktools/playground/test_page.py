"""The playground in its page, opened from a file, as a reader uses it."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

import bvmlib as bvm
from booktools.browser import PHONE, Incidents, overflow, watch
from bvmlib._render.palette import colour
from tests.booktools.playground.handle import (
    MODELS,
    Playground,
    drawing,
    drawn_prior,
    library_figures,
)
from tests.browser.test_accessibility import COLOUR_RULES, serious_faults

KNOTS = np.arange(101)
LAST = "48"  # the slider's stop for n = 10,000
NO_FIGURES = {"estimate": [], "distance": [], "credible": [], "wald": []}


def assert_shows(playground, expected):
    shown = playground.figures()
    for name, value in expected.items():
        assert shown[name] == pytest.approx(value, abs=1e-3), name


@pytest.mark.parametrize("name", MODELS)
def test_a_drawing_and_pasted_data_give_the_figures_of_the_library(playground, name):
    model, axis = MODELS[name]
    x = model.sample(axis[0] + 0.4 * (axis[1] - axis[0]), 150, rng=1).round(4)
    playground["model"].select_option(name)
    playground.stroke((0, 0.2), (35, 0.9), (45, 0.1), (100, 0.6))
    playground.paste("x\r\n" + "\r\n".join(f"{each:.4f}".replace(".", ",") for each in x))
    prior = drawn_prior(playground.heights(), axis)
    assert_shows(playground, library_figures(model, prior, x))
    playground.slider.fill("6")
    assert_shows(playground, library_figures(model, prior, x[:7]))


def test_a_simulated_sample_has_the_limit_of_the_theorem(playground):
    playground.open("model=poisson&theta0=6&n=8&prior=flat")
    x = playground.root.locator(".bvm-observations").text_content().partition(":")[2].split(",")
    expected = library_figures(bvm.Poisson(), stats.uniform(0, 10), list(map(int, x)), 6)
    assert_shows(playground, expected)
    playground["sample"].click()
    assert playground.figures()["estimate"] != pytest.approx(expected["estimate"], abs=1e-3)


def test_the_mouse_draws_what_it_passes_and_nothing_else(playground):
    playground["prior"].select_option("flat")
    playground.stroke((60, 0.9), (20, 0.1))
    expected = np.where(abs(KNOTS - 40) <= 20, np.interp(KNOTS, [20, 60], [100, 900]), 500)
    assert playground.heights() == pytest.approx(expected, abs=12)
    playground.page.mouse.move(*playground.place(80, 0.9))
    assert playground.heights() == pytest.approx(expected, abs=12)


def test_a_change_shows_before_the_next_frame(playground):
    change = """slider => {
        const parts = document.querySelectorAll(".bvm-picture > svg, output[name=distance]");
        const look = () => [...parts].map(each => each.innerHTML);
        const before = look();
        slider.value = 40;
        slider.dispatchEvent(new Event("input"));
        return new Promise(done =>
            requestAnimationFrame(() => done(look().every((now, k) => now !== before[k]))));
    }"""
    for slider in (playground["centre"], playground["width"], playground["truth"]):
        assert slider.evaluate(change)
    assert playground.slider.evaluate(change)


def test_dragging_theta0_and_playing_to_the_end(playground):
    mouse, handle = playground.page.mouse, playground.root.locator(".bvm-handle").bounding_box()
    y = handle["y"] + handle["height"] / 2
    mouse.move(handle["x"] + handle["width"] / 2, y)
    mouse.down()
    mouse.move(playground.place(82, 0)[0], y, steps=3)
    mouse.up()
    playground.root.locator(".bvm-controls select").select_option(index=2)
    playground.play.click()
    expect(playground.step).to_have_text("n = 10000")
    assert playground.setting()["theta0"] == "8.2"
    assert playground.figures()["estimate"] == pytest.approx([8.2], abs=4 * np.sqrt(8.2e-4))
    assert playground.figures()["distance"][0] < 0.05


def test_a_finger_draws_on_a_phone_without_scrolling(browser, address):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        incidents, playground = watch(page), Playground(page, address("nl")).open("prior=flat")
        screen, top = context.new_cdp_session(page), page.evaluate("scrollY")

        def swipe(*places):
            for k, (x, y) in enumerate(places):
                kind = "touchMove" if k else "touchStart"
                touch = {"type": kind, "touchPoints": [{"x": x, "y": y}]}
                screen.send("Input.dispatchTouchEvent", touch)
            screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        swipe(*(playground.place(knot, knot / 100) for knot in range(10, 100, 10)))
        y = playground["truth"].bounding_box()["y"] + 25
        swipe(*((playground.place(knot, 0)[0], y) for knot in range(30, 80, 10)))
        assert page.evaluate("scrollY") == top
        expect(playground.play).to_be_in_viewport()
        assert playground.heights()[10:91] == pytest.approx(10 * KNOTS[10:91], abs=15)
        assert playground.setting()["theta0"] == "7"
        playground["model"].select_option("normal")
        playground.paste("123456789,5\n123456790,5")
        playground["sigma"].fill("2,5")
        assert playground.figures()["estimate"] == [123456790]
        assert (overflow(page), incidents) == (0, Incidents())


def test_the_keyboard_does_it_all(playground):
    keyboard = playground.page.keyboard

    def tab_to(control):
        for _ in range(12):
            keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return
        pytest.fail("Tab does not lead there")

    def press(*keys):
        for key in keys:
            keyboard.press(key)

    playground["model"].focus()
    press("ArrowDown")
    tab_to(playground["sample"])
    press("Enter")
    tab_to(playground["prior"])
    press("End")
    tab_to(playground.area)
    expect(playground.root.locator(".bvm-keys")).to_be_visible()
    press(
        "ArrowRight", *["ArrowDown"] * 5, "Shift+ArrowRight", "Shift+ArrowRight", "End", "ArrowUp"
    )
    expect(playground.area).to_have_attribute("aria-valuetext", "height 60% at θ = 5")
    tab_to(playground["truth"])
    press(*["ArrowLeft"] * 6)
    tab_to(playground.slider)
    press("End")
    tab_to(playground["share"])
    press("Enter")
    assert "model=exponential&theta0=1.7&seed=2" in playground["link"].input_value()
    assert np.flatnonzero(playground.heights() == 0).tolist() == [32, 33, 34, 35, 36]


def test_a_link_restores_the_setting_and_the_drawing(playground):
    def look():
        pictures = playground.root.locator(".bvm-picture path")
        return playground.figures(), pictures.evaluate_all("all => all.map(p => p.outerHTML)")

    playground["model"].select_option("normal")
    playground["sample"].click()
    playground["truth"].fill("37")
    playground.slider.fill("20")
    playground.stroke((5, 0.7), (30, 0), (50, 0.4))
    sent, link = look(), playground.link()
    playground.page.wait_for_url(link)
    playground.page.reload()
    assert look() == sent
    playground.open()
    assert look() != sent
    playground.page.evaluate("link => { location.href = link }", link)  # without a reload
    expect(playground["model"]).to_have_value("normal")
    assert look() == sent
    expect(playground.notice).to_be_empty()


@pytest.mark.parametrize(
    "damage",
    [
        drawing([500] * 101)[:-7],
        drawing([1200] * 101),
        "prior=constructor",
        "theta0=99",
        "n=",
        "%E",
    ],
)
def test_a_damaged_link_says_so_and_keeps_the_rest(playground, damage):
    playground.open(f"model=exponential&{damage}")
    expect(playground.notice).to_contain_text("could not be read")
    damaged = playground.figures()
    assert damaged == playground.open("model=exponential").figures() != NO_FIGURES


def test_a_link_survives_a_mail_program(playground):
    sent = playground.open("model=normal&theta0=-2&n=40").figures()
    assert playground.open("model%3Dnormal&amp;theta0=-2%26n=40).").figures() == sent
    expect(playground.notice).to_be_empty()


def test_pasted_data_stay_in_the_page(playground):
    page, link, requests = playground.page, playground.link(), []
    page.on("request", lambda request: requests.append(request.url))
    playground.paste("73519\n73520\n73521")
    assert playground.figures()["estimate"] == [73520]
    assert playground.link() == link
    expect(playground.root.locator(".bvm-share")).to_contain_text("not your data")
    page.wait_for_url(link)
    stored = page.evaluate("JSON.stringify([localStorage, sessionStorage, history.state])")
    assert "735" not in stored
    assert [url for url in requests if not url.endswith("favicon.svg")] == []


def test_the_axis_follows_data_beyond_it(playground):
    x = [171.5, 180, 165.5, 177]
    playground["model"].select_option("normal")
    playground["prior"].select_option("flat")
    playground.paste(" ".join(map(str, x)))
    expect(playground.message).to_contain_text("deviation is 6.39; the model takes σ = 1")
    playground["sigma"].fill("6,5")
    expect(playground.message).to_contain_text("from 120 to 220")
    assert_shows(playground, library_figures(bvm.NormalMean(6.5), stats.uniform(120, 100), x))
    playground["sigma"].fill("-1")
    assert playground.figures() == NO_FIGURES


@pytest.mark.parametrize(
    "name, value",
    [("bernoulli", "2"), ("poisson", "2,5"), ("exponential", "−1"), ("normal", "<b>1</b> {line}")],
)
def test_a_refused_value_is_named_and_gives_no_figures(playground, name, value):
    playground["model"].select_option(name)
    playground.paste(f"1\n\n{value}\n0")
    expect(playground.message).to_contain_text(f"“{value}” on line 3")
    assert playground.figures() == NO_FIGURES


def test_dutch_asks_for_the_decimal_mark_and_keeps_the_data(page, address):
    playground = Playground(page, address("nl")).open()
    playground.paste("950\n1.250")
    expect(playground.message).to_contain_text("“1.250” op regel 2 is op twee manieren te lezen")
    playground["mark"].select_option(label="komma")
    assert playground.figures()["estimate"] == [1100]
    playground["sample"].click()
    assert playground.figures()["estimate"][0] < 10
    playground["own"].click()
    assert playground.figures()["estimate"] == [1100]


def test_what_does_not_exist_is_explained(playground):
    playground.paste("0")
    expect(playground.remarks).to_contain_text("no normal limit or Wald interval")
    assert (playground.figures()["distance"], playground.figures()["wald"]) == ([], [])
    playground["model"].select_option("exponential")
    expect(playground["estimate"]).to_contain_text("∞")
    playground.open("theta0=9.9&prior=flat")
    expect(playground.remarks).to_contain_text("cuts the posterior off")
    playground.stroke((0, 0), (100, 0))
    expect(playground.remarks).to_contain_text("zero everywhere")
    assert (playground.figures()["distance"], playground.figures()["credible"]) == ([], [])
    playground.slider.fill(LAST)
    assert playground.solved() == []


def test_holding_out_takes_a_steep_prior_and_a_large_sample(playground):
    playground["centre"].fill("90")
    playground.slider.fill(LAST)
    assert playground.solved() == []
    playground.slider.fill("30")
    playground["width"].fill("4")
    assert playground.solved() == []
    playground.slider.fill(LAST)
    assert playground.solved() == ["slow"]


def test_a_zero_at_theta0_never_washes_out(playground):
    playground.stroke((20, 0), (29, 0))
    playground.slider.fill(LAST)
    assert "never" not in playground.solved()
    playground.slider.fill("9")
    playground.stroke((29, 0), (40, 0))
    assert "never" not in playground.solved()
    playground.slider.fill(LAST)
    assert "never" in playground.solved()
    expect(playground.notice).to_have_text("✓ Challenge solved: Never wash out")


def test_two_humps_must_be_in_the_posterior(playground):
    playground.open("prior=flat&n=25")
    playground.stroke((0, 0.1), (30, 1), (55, 0.03), (80, 1), (100, 0.1))
    assert playground.solved() == []
    notch = round(10 * playground.figures()["estimate"][0])
    playground.stroke((notch - 4, 1), (notch - 1, 0.05), (notch + 1, 0.05), (notch + 4, 1))
    assert playground.solved() == ["humps"]


@pytest.mark.parametrize("language", ["en", "nl"])
def test_accessible_in_both_themes(page, address, language):
    playground = Playground(page, address(language)).open(
        "n=10000&" + drawing(10 * abs(KNOTS - 30))
    )
    page.add_style_tag(content="* { transition: none !important }")
    playground["model"].select_option("normal")
    playground.paste("1,250")
    playground["share"].click()
    assert serious_faults(page) == []
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert serious_faults(page, **COLOUR_RULES) == []


@pytest.mark.parametrize("role", ["prior", "posterior", "limit"])
def test_curves_have_the_colours_of_the_book(playground, role):
    curve = playground.root.locator(f".bvm-picture path.bvm-{role}:not(.bvm-shade)").first
    expect(curve).to_have_css("stroke", f"rgb{tuple(bytes.fromhex(colour(role)[1:]))}")


def test_reduced_motion_plays_slowly(playground):
    playground.page.emulate_media(reduced_motion="reduce")
    expect(playground.open().root.locator(".bvm-controls option:checked")).to_have_text("¼×")


def test_words_take_its_place_without_javascript(browser, playground):
    expect(playground.page.locator(".bvm-without-playground")).to_be_hidden()
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        watch(page)
        page.goto(playground.address)
        expect(page.locator(".bvm-playground")).to_be_hidden()
        expect(page.locator(".bvm-without-playground")).to_be_visible()
