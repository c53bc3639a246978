"""Drawing, dragging and typing in Firefox and WebKit."""

import pytest
from selenium.webdriver import ActionChains

from tests.browser.engines import started

WIDTH = "one.offsetWidth"


@pytest.mark.parametrize("name", ["firefox", "webkit"])
def test_drawing_dragging_and_typing(name, address, tmp_path):
    with started(name, tmp_path) as engine:
        engine.open(f"{address()}#play-1?prior=flat")

        def drag(selector, start, end):
            """Between shares of the drawing area's width, at the middle of the element."""
            element, width = engine.element(selector), engine.each(".bvm-drawing-area", WIDTH)[0]
            mouse = ActionChains(engine.driver, 0)
            mouse.move_to_element_with_offset(element, round((start - 0.5) * width), 0)
            mouse.click_and_hold().move_by_offset(round((end - start) * width), 0)
            mouse.release().perform()

        drag(".bvm-drawing-area", 0.2, 0.8)
        drag("[name=truth]", 0.3, 0.7)
        # The middle of the area is at a height of 0.56, which is "fk" in a link.
        engine.wait(r"/theta0=7&.*drawing=(dw){20}(f.){61}(dw){20}&/.test(location.hash)")
        engine.click("[name=own]")
        engine.type("[name=data]", "2 5 4")
        assert engine.each("output[name=estimate] b", "one.textContent") == ["3.667"]
