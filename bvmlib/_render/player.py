"""An explorer as HTML that needs no kernel and no network."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import zip_longest
from typing import Any

from bvmlib._render.frames import Frames, levelled
from bvmlib.messages import get_language, translate

_SPEEDS = {"¼×": 2, "1×": 8, "8×": 64}  # frames a second


def asset(name: str) -> str:
    """The text of a script or style sheet in this package."""
    return files("bvmlib._render").joinpath(name).read_text("utf-8")


def fragment(title: str, variants: Sequence[Frames], choices: Mapping[str, Sequence[str]]) -> str:
    """The player with a variant for each combination of `choices`; the last changes fastest."""
    variants = levelled(variants)
    contents = [variant.to_json() for variant in variants]
    packed = _pack(variants, contents)
    return (
        f"<div><style>{asset('player.css')}</style>"
        + markup(title, variants[0], contents, choices, packed)
        + f'<script type="module">{asset("player.js")}\nstartPlayers();</script></div>'
    )


def _pack(variants: Sequence[Frames], contents: Sequence[dict[str, Any]]) -> str:
    """The variants as compressed JSON, in which axes and tracks that they share occur once."""
    # Like axes follow each other, so that gzip finds what they have in common.
    by_position = zip_longest(*(variant.axes for variant in variants))
    axes = list(dict.fromkeys(each.svg for group in by_position for each in group if each))
    tracks: dict[tuple[str, ...], int] = {}
    entries = []
    for variant, content in zip(variants, contents, strict=True):
        panels = [axes.index(each.svg) for each in variant.axes]
        paths = [
            [tracks.setdefault(tuple(track), len(tracks)) for track in panel]
            for panel in content["paths"]
        ]
        entries.append(content | {"panels": panels, "paths": paths})
    text = json.dumps({"axes": axes, "tracks": list(tracks), "variants": entries})
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def document(title: str, body: str) -> str:
    """A page of its own around `body`, for a projector."""
    return (
        f'<!DOCTYPE html>\n<html lang="{get_language()}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(translate(title))}</title><style>{asset('lecture.css')}</style></head>"
        f"<body><main><h1>{escape(translate(title))}</h1>{body}</main></body></html>\n"
    )


def markup(
    title: str,
    variant: Frames,
    contents: Sequence[dict[str, Any]],
    choices: Mapping[str, Sequence[str]],
    packed: str = "",
) -> str:
    """The controls and the resting frame of `variant`, whose JSON is the first of `contents`."""
    content, rest = contents[0], variant.scene.rest
    panels = "".join(
        f'<div class="bvm-panel">{axes.showing([each[rest % len(each)] for each in tracks])}</div>'
        for axes, tracks in zip(variant.axes, content["paths"], strict=True)
    )
    menus = "".join(
        f"<label>{_text(label)} <select disabled autocomplete='off'>"
        + "".join(f"<option>{_text(option)}</option>" for option in options)
        + "</select></label>"
        for label, options in choices.items()
    )
    readouts = "".join(
        f"<span><span>{escape(label)}</span> <b>{escape(texts[rest])}</b></span> "
        for label, texts in content["readouts"]
    )
    steps = [step for each in contents for step in each["steps"]]
    captions = [caption for each in contents for caption in each["captions"]]
    return (
        '<div class="bvm-explorer tex2jax_ignore mathjax_ignore" role="group" '
        f'aria-label="{_text(title)}" data-variants="{packed}">'
        f'<div class="bvm-choices">{menus}</div>'
        + _fixed_size("bvm-note", [each["note"] for each in contents], 0)
        + controls(variant.scene.slider, steps, variant.scene.frames, rest)
        + f'<div class="bvm-panels" role="img" aria-label="{escape(content["description"])}">'
        f"{panels}</div>{_fixed_size('bvm-caption', captions, rest)}"
        f"<output>{readouts}</output></div>"
    )


def controls(slider: str, steps: Sequence[str], frames: int, rest: int = 0) -> str:
    """The row of controls for a slider of this name, with room for the longest of `steps`."""
    return (
        f'<div class="bvm-controls"><button type="button" disabled aria-label="{_text("Play")}" '
        f'data-play="{_text("Play")}" data-pause="{_text("Pause")}"></button>'
        f'<input type="range" disabled autocomplete="off" min="0" max="{frames - 1}" '
        f'value="{rest}" aria-label="{_text(slider)}">'
        f"{_fixed_size('bvm-step', steps, rest)}{_speed_menu(frames)}"
        '<button type="button" class="bvm-enlarge" disabled aria-pressed="false" '
        f'aria-label="{_text("Full screen")}" title="{_text("Full screen")}"></button></div>'
    )


def _speed_menu(frames: int) -> str:
    # A few steps are there to be read, not watched.
    pace = 1 if frames > 12 else 1 / 16
    options = "".join(
        f'<option value="{rate * pace:.3g}"{" selected" * (name == "1×")}>{name}</option>'
        for name, rate in _SPEEDS.items()
    )
    return f'<select disabled autocomplete="off" aria-label="{_text("Speed")}">{options}</select>'


def _fixed_size(name: str, texts: Sequence[str], shown: int) -> str:
    """One of `texts`, over invisible copies of the longest, which fix its size."""
    longest = sorted(dict.fromkeys(texts), key=len)[-4:]
    room = "".join(f'<span aria-hidden="true">{escape(text)}</span>' for text in longest)
    return f'<div class="bvm-fixed-size {name}"><span>{escape(texts[shown])}</span>{room}</div>'


def _text(text: str) -> str:
    return escape(translate(text))
