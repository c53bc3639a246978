"""Using a live explorer as a student does. A message on its line is an error here."""

import ipywidgets


def shown(widget):
    """The controls that the student sees."""
    for child in widget.children:
        yield from shown(child) if isinstance(child, ipywidgets.Box) else [child]


def change_each(widget):
    """Change each menu, slider and n, and draw a new sample; the figures after each change."""
    previews = []
    for control in shown(widget):
        revision = widget.player.preview.get("revision")
        if isinstance(control, ipywidgets.Dropdown):
            control.index = (control.index + 1) % len(control.options)
        elif isinstance(control, ipywidgets.IntSlider):
            control.value += 5
        elif control is getattr(widget, "n", None):
            control.show(control.read() - 1)
        elif isinstance(control, ipywidgets.Button):
            control.click()
        else:
            continue
        assert not widget.message.value, widget.message.value
        assert widget.player.preview["revision"] != revision, f"nothing answers {control}"
        previews.append((widget.player.preview["variant"] or {}).get("readouts"))
    assert previews, "no control was found"
    return previews


def complete(widget):
    """Ask for all frames, as the browser does once the controls rest."""
    before = widget.player.picture
    widget.complete()
    assert not widget.message.value, widget.message.value
    assert widget.player.picture != before
    return widget.player.variant.scene
