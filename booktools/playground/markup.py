"""The playground as HTML that needs no kernel and no network."""

import json
from html import escape
from importlib.resources import files

from booktools.playground.texts import CHALLENGES, LABELS, OWN_DATA, REMARKS, VERDICTS
from bvmlib._render import palette, player
from bvmlib.messages import N_, translate

# A page opened from a file cannot import modules, so these are joined into one.
SCRIPTS = (
    "statistics.js", "priors.js", "samples.js", "experiment.js", "challenges.js", "pasted.js",
    "link.js", "pen.js", "panels.js", "own-data.js", "playground.js",
)  # fmt: skip
MODELS = {
    "bernoulli": N_("Bernoulli"),
    "poisson": N_("Poisson"),
    "exponential": N_("exponential"),
    "normal": N_("normal mean"),
}
PRIORS = {
    "bell": N_("bell"),
    "heavy": N_("heavy tails"),
    "valley": N_("valley"),
    "flat": N_("flat"),
    "drawn": N_("your drawing"),
}
DECIMAL_MARKS = {"": N_("choose"), ".": N_("point"), ",": N_("comma")}


def asset(name: str) -> str:
    """The text of a script or style sheet in this package."""
    return files("booktools.playground").joinpath(name).read_text("utf-8")


def fragment(name: str = "play-1", setting: str = "", challenges: bool = True) -> str:
    """A playground with the id `name`, which opens as the query `setting` of a link says.

    It stays hidden until its script runs. It is one element, so that a slide can leave it out.
    """
    texts = {key: translate(text) for key, text in (REMARKS | OWN_DATA | VERDICTS).items()}
    script = "\n".join([player.asset("player.js"), *map(asset, SCRIPTS), "startPlaygrounds();"])
    return f"""
<div class="bvm-playground bvm-explorer tex2jax_ignore mathjax_ignore" id="{escape(name)}" hidden
 role="group" aria-label="{_label("playground")}" data-setting="{escape(setting)}"
 data-texts="{escape(json.dumps(texts, ensure_ascii=False))}">
<style>{player.asset("player.css")}{_role_styles()}{asset("playground.css")}</style>
{_choices()}
{_drawing(name)}
{player.controls(LABELS["size"], ["n = 10000"], frames=49)}
{_results()}
{_challenges() if challenges else ""}
<div class="bvm-share">
<button type="button" name="share">{_label("share")}</button>
<input type="text" name="link" readonly hidden aria-label="{_label("link")}">
<p role="status"></p></div>
<script type="module">{script}</script>
</div>"""


def _choices() -> str:
    """The menus and buttons above the drawing. link.js knows the same ranges."""
    return f"""<div class="bvm-choices">{_menu("model", MODELS)}
<button type="button" name="sample">{_label("sample")}</button>
<button type="button" name="own" aria-expanded="false">{_label("own")}</button></div>
<div class="bvm-own-data" hidden>
<textarea name="data" rows="4" autocomplete="off" autocapitalize="off" spellcheck="false"
 aria-label="{_label("data")}"></textarea>
<div><p role="status"></p>{_menu("mark", DECIMAL_MARKS)}
<label>σ <input type="text" name="sigma" value="1" inputmode="decimal" autocomplete="off"></label>
</div></div>
<div class="bvm-choices bvm-shape">{_menu("prior", PRIORS)}
{_slider("centre", 0, 100)}{_slider("width", 3, 50)}</div>"""


def _drawing(name: str) -> str:
    legend = {
        "prior": N_("prior"),
        "posterior": N_("posterior, rescaled"),
        "zero": N_("prior is 0"),
    }
    return f"""<div class="bvm-panels bvm-drawing"><div class="bvm-panel">{_legend(legend)}
<div class="bvm-picture">
<div class="bvm-drawing-area" tabindex="0" role="slider" aria-orientation="vertical"
 aria-valuenow="0" aria-label="{_label("draw")}" aria-describedby="{escape(name)}-keys">
</div>
<input type="range" name="truth" min="1" max="99" autocomplete="off"
 aria-label="{_label("truth")}"><svg aria-hidden="true"></svg>
<span class="bvm-invitation" aria-hidden="true">✎ {_label("invitation")}</span>
<p class="bvm-notice" role="status"></p>
<p class="bvm-keys" id="{escape(name)}-keys">{_label("keys")}</p></div></div></div>"""


def _results() -> str:
    curves = {"posterior": N_("posterior"), "limit": N_("normal limit")}
    panels = {
        N_("Magnified, with both intervals"): _legend(curves),
        N_("Total variation against n"): "",
    }
    pictures = "".join(
        f'<div class="bvm-panel"><p class="bvm-title" aria-hidden="true">{_text(title)}</p>'
        f'<div class="bvm-picture" role="img" aria-label="{_text(title)}">'
        f'<svg aria-hidden="true"></svg></div>{legend}</div>'
        for title, legend in panels.items()
    )
    labels = {
        "estimate": N_("estimate θ̂ₙ"),
        "distance": N_("total variation"),
        "credible": N_("95% credible interval"),
        "wald": N_("95% Wald interval"),
    }
    figures = "".join(
        f'<output name="{name}"><span><span>{_text(label)}</span> <b></b></span></output>'
        for name, label in labels.items()
    )
    return f"""<div class="bvm-figures">{figures}</div>
<div class="bvm-under"><p class="bvm-remarks" role="status"></p>
<p class="bvm-observations"></p></div><div class="bvm-panels">{pictures}</div>"""


def _challenges() -> str:
    items = "".join(
        f'<li data-challenge="{name}"><b>{_text(title)}</b><span>{_text(task)}</span>'
        '<span class="bvm-verdict"></span></li>'
        for name, (title, task) in CHALLENGES.items()
    )
    return f'<ol class="bvm-challenges" aria-label="{_label("challenges")}">{items}</ol>'


def _menu(name: str, options: dict[str, str]) -> str:
    items = "".join(
        f'<option value="{key}">{_text(text)}</option>' for key, text in options.items()
    )
    return (
        f'<label>{_label(name)} <select name="{name}" autocomplete="off">{items}</select></label>'
    )


def _slider(name: str, least: int, most: int) -> str:
    return (
        f'<label>{_label(name)} <input type="range" name="{name}" min="{least}" max="{most}" '
        'autocomplete="off"><span aria-hidden="true"></span></label>'
    )


def _legend(labels: dict[str, str]) -> str:
    entries = "".join(
        f'<span data-role="{role}"><svg aria-hidden="true">'
        f'<path class="bvm-{role}" d="M2 6H24"/></svg>{_text(label)}</span>'
        for role, label in labels.items()
    )
    return f'<div class="bvm-legend">{entries}</div>'


def _role_styles() -> str:
    """The book's colour and line for each role, as in its figures."""
    rules = []
    for role, (colour, line, width) in palette.ROLES.items():
        colour = "currentColor" if colour == palette.INK else colour
        dashes = "none" if line == "-" else " ".join(f"{width * part:.1f}" for part in line[1])
        rules.append(
            f".bvm-playground {{ --bvm-{role}: {colour} }}\n.bvm-playground .bvm-{role} {{ "
            f"--bvm-colour: {colour}; stroke-width: {width}; stroke-dasharray: {dashes} }}\n"
        )
    return "".join(rules)


def _label(name: str) -> str:
    return _text(LABELS[name])


def _text(text: str) -> str:
    return escape(translate(text))
