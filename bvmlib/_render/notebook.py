"""Show a widget in a notebook so that the saved notebook keeps a picture.

A widget lives in its kernel, and a notebook that is reopened without that kernel has an error in
its place. So the cell gets two outputs, and `notebook.css` shows one of them:

==================================  ===================================================
The widget is running               The second output: the widget
It is not                           The first: a note, and a player that needs no kernel
An untrusted notebook, or a viewer  The note, and the image of the second output
==================================  ===================================================
"""

from html import escape
from typing import Any
from uuid import uuid4

from bvmlib._render import player, stills
from bvmlib._render.content import SceneContent
from bvmlib._render.frames import FrameRenderer
from bvmlib.messages import translate

_by_cell: dict[str, list[Any]] = {}


def in_kernel() -> bool:
    """Whether IPython is serving a notebook, and not a terminal."""
    from IPython import get_ipython  # slow to load, and only IPython itself gets here

    return hasattr(get_ipython(), "kernel")


def display_widget(widget: Any, title: str, scene: SceneContent) -> None:
    """Show `widget`, and keep `scene` in the notebook for when the widget is gone."""
    from IPython import get_ipython
    from IPython.display import display

    key = uuid4().hex
    widget.add_class(f"bvm-live-{key}")
    note = translate(
        "This is a saved picture. To make it live, run the cells above and then this one, "
        "or choose Run All Cells in the Run menu."
    )
    saved = (
        f'<div class="bvm-saved bvm-saved-{key}">'
        f"<style>{player.asset('notebook.css').replace('KEY', key)}</style>"
        f'<p><em>{escape(note)}</em></p><div style="display:none">'
        f"{player.fragment(title, [FrameRenderer().render(scene)], {})}</div></div>"
    )
    live = widget._repr_mimebundle_() | {
        "text/plain": f"{translate(title)}. {translate(scene.description)}",
        "image/png": stills.overview(scene).to_base64(dpi=100),
    }
    display({"text/html": saved, "text/plain": note}, live, raw=True)
    _close_on_rerun(widget, get_ipython())


def _close_on_rerun(widget: Any, shell: Any) -> None:
    """ipywidgets keeps a widget alive until it is closed, so tie it to the running cell."""
    _by_cell.setdefault(_running_cell(), []).append(widget)
    shell.events.register("pre_run_cell", _close_earlier)  # a second registration is ignored


def _close_earlier(_info: Any) -> None:
    for widget in _by_cell.pop(_running_cell(), []):
        widget.close()


def _running_cell() -> str:
    """Its id, or else its code. In JupyterLite only the kernel knows the request, not the shell."""
    from IPython import get_ipython

    request = get_ipython().kernel.get_parent()
    return request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code", "")
