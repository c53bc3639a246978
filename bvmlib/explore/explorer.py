"""An explorer, as it is shown in a page, in a notebook and on paper, and as it is saved."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bvmlib._render import player, stills
from bvmlib._render.figure import PanelFigure
from bvmlib._render.frames import FrameRenderer, Frames
from bvmlib._render.medium import current_medium
from bvmlib._render.notebook import in_kernel
from bvmlib.explore.variants import Choice, Variants
from bvmlib.messages import not_one_of, translate

__all__ = ["Choice", "Explorer"]

FORMATS = (".html", ".gif", ".png", ".svg", ".pdf")


class Explorer(Variants):
    """A picture with a slider, for every combination of some menus.

    In a book it is a player with all variants precomputed, in print a few frames, and in a
    notebook a widget that recomputes.

    Parameters
    ----------
    describe : callable
        ``describe(**values)`` returns the `Scene` of one variant.
    title : str
        The heading of a saved file.
    values : dict
        The arguments of `describe` that no menu sets. In a notebook ``seed`` gets a button for a
        new sample, and ``sizes`` or ``n`` a box for n.
    choices : sequence of Choice
        The menus.
    adjustable : tuple of str
        Those of ``"model"``, ``"theta0"`` and ``"prior"`` that get controls in a notebook.
    largest_n : int, optional
        The most that the box for n accepts; by default the largest size.

    Raises
    ------
    ValueError
        If the menus have more than 64 combinations.

    Examples
    --------
    >>> from bvmlib.explore.scenes.scene import Scene
    >>> def describe(power):
    ...     scene = Scene([1, 2, 3], description="Powers of n.")
    ...     scene.history().trace([1, 2**power, 3**power], "posterior")
    ...     return scene
    >>> Explorer(describe, "Powers", choices=[Choice.of("Power", "power", {"2": 2, "3": 3})])
    Powers. Powers of n.
    """

    def rendered_variants(self) -> list[Frames]:
        """Every variant, ready to play."""
        renderer = FrameRenderer()
        others = (self.describe(**values) for values in self.variants()[1:])
        return [renderer.render(scene) for scene in (self.scene, *others)]

    def html(self) -> str:
        """The player with every variant, as a fragment for any page."""
        menus = {each.label: list(each.options) for each in self.choices if len(each.options) > 1}
        return player.fragment(self.title, self.rendered_variants(), menus)

    def widget(self) -> Any:
        """The live explorer, as an ipywidgets widget. Its `close` frees every widget in it."""
        from bvmlib.explore._widget import ExplorerWidget  # a book build never loads ipywidgets

        return ExplorerWidget(self)

    def save(self, path: str | os.PathLike[str], *, at: int | str | None = None) -> Path:
        """Write a standalone ``.html``, an animated ``.gif``, or a ``.png``, ``.svg`` or ``.pdf``.

        Parameters
        ----------
        path : str or Path
            The file. Its extension chooses the format.
        at : int or str, optional
            For a still: the one sample size or step to show, in place of three.

        Returns
        -------
        Path
            The file that was written.

        Raises
        ------
        ValueError
            For another extension, a folder that does not exist, or a frame that does not.

        Examples
        --------
        >>> import tempfile, bvmlib as bvm
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     bvm.explore.lan(bvm.Poisson(), n=3).save(f"{folder}/lan.svg", at=3).name
        'lan.svg'
        """
        path = Path(path).expanduser()
        suffix = path.suffix.lower()
        if suffix not in FORMATS:
            raise ValueError(
                translate(
                    "cannot save {name!r}: end the name in {endings}",
                    name=path.name,
                    endings=", ".join(FORMATS),
                )
            )
        if not path.parent.is_dir():
            raise ValueError(
                translate(
                    "cannot save {name!r}: there is no folder {folder!r}",
                    name=path.name,
                    folder=str(path.parent),
                )
            )
        if at is not None and suffix in (".html", ".gif"):
            raise ValueError(
                translate(
                    "at= picks the frame of a still, but a {suffix} file has them all",
                    suffix=suffix,
                )
            )
        if suffix == ".html":
            content = player.document(self.title, self.html()).encode()
        elif suffix == ".gif":
            content = stills.gif(self.scene, self.title)
        else:
            content = self._still(at).to_bytes(suffix[1:])
        path.write_bytes(content)
        return path

    def _still(self, at: int | str | None) -> PanelFigure:
        if at is None:
            return stills.overview(self.scene)
        frames: Sequence[int | str] = self.scene.sizes or self.scene.steps
        if at not in frames:
            raise not_one_of("at", at, map(repr, frames))
        fig, move = stills.one_frame(self.scene, self.title)
        move(frames.index(at))
        return fig

    def __repr__(self) -> str:
        return f"{translate(self.title)}. {translate(self.scene.description)}"

    def _ipython_display_(self) -> None:
        if current_medium() != "notebook" or not in_kernel():
            raise NotImplementedError  # IPython then takes the representations below
        self.widget()._ipython_display_()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        medium = current_medium()
        bundle: dict[str, Any] = {"text/plain": repr(self)}
        if medium == "print":
            return bundle | {"application/pdf": self._still(None).to_bytes("pdf")}
        if medium == "notebook":
            bundle["image/png"] = self._still(None).to_base64(dpi=100)
        return bundle | {"text/html": self.html()}
