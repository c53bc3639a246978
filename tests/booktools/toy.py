"""A course of a few tiny pages in a copy of the repository, built as a lecturer would."""

import os
import shutil
import subprocess
import sys

import yaml
from PIL import Image

from booktools.editions import ROOT

HEADER = "---\nfile_format: mystnb\nkernelspec: {name: python3, display_name: Python 3}\n---\n"

FRONT = (
    "(ch-index)=\n# Welcome\n\nStart with {numref}`ch-coins`, as {cite:t}`bortkiewicz1898` did.\n"
)

COINS = """(ch-coins)=
# Coins

```{code-cell} ipython3
from pathlib import Path

import bvmlib as bvm

model = bvm.Bernoulli()
print("tosses:", Path("data/tosses.csv").read_text().strip(), Path("beside.csv").read_text())
```

```{code-cell} ipython3
figure, ax = bvm.plot.figure()
bvm.plot.density(ax, bvm.Normal(0, 1))
figure
```

{numref}`ch-dice` has {numref}`sec-faces`, {eq}`eq-dice`, {prf:ref}`thm-dice`, {numref}`ex-dice`
and {numref}`fig-dice`. See also {doc}`02-dice`, {numref}`ch-proof` and {eq}`eq-proof`.

```{figure} pictures/coin.png
:name: fig-coin
A coin.
```

````{exercise} Heads
:label: ex-coins
Count the heads.
```{hint}
Look closely.
```
````

```{solution-start} ex-coins
```
The aardvark counts them.
```{solution-end}
```
"""

DICE = """(ch-dice)=
# Dice

(sec-faces)=
## Faces

(sec-pips)=
### Pips

The narwhal throws: {numref}`sec-pips`, {numref}`part %s <sec-pips>`.

$$ p = 1/6 $$ (eq-dice)

```{prf:theorem}
:label: thm-dice
Dice are fair.
```
```{prf:proof}
$$ x = x $$
```

```{figure} pictures/die.png
:name: fig-dice
A die.
```

:::{question} Is $p$ small, as {numref}`q-dice` asks?
:label: q-dice

- [ ] Never.

  The walrus errs.
- [x] Rather.

  The beaver knows.
:::

::::{dropdown} A folded cell
### Deeper

```{code-cell} ipython3
print("folded", 6 * 7)
```
::::

```{exercise} Sixes
:label: ex-dice
Count the sixes.
```
"""

CARDS = """(ch-cards)=
# Cards

$$ q = 1/52 $$ (eq-cards)

```{exercise} Aces
:label: ex-cards
Count the aces.
```

```{solution-start} ex-cards
```
The pangolin finds {eval}`str(7654321 + 1)` aces.

```{figure} pictures/answer.png
The quokka's hand.
```

```{code-cell} ipython3
from IPython.display import Image

Image(open("pictures/drawn.png", "rb").read()), open("data/key.csv").read()
display(Image("pictures/drawn.png"))
```
```{solution-end}
```
"""

PROOF = "(ch-proof)=\n# The proof\n\n$$ 1 = 1 $$ (eq-proof)\n"

DIRECTIVES = (
    "(ch-notes)=\n# Notes\n\n"
    + "".join(
        f"```{{{name}}}\nWords in {name}.\n```\n\n"
        for name in [
            "attention",
            "caution",
            "danger",
            "error",
            "hint",
            "important",
            "note",
            "seealso",
            "tip",
            "warning",
            "epigraph",
            "margin",
            "toggle",
            "card",
        ]
    )
    + "".join(
        f"```{{{name}}} Title\nWords in {name}.\n```\n\n"
        for name in ("admonition", "dropdown", "sidebar", "topic")
    )
    + "| a | b |\n|---|---|\n"
    + f"| long | {'table ' * 30}|\n" * 31
    + """
````{tab-set}
```{tab-item} First
Words in tab-item.
```
````

```{list-table} Words in list-table.
:name: tab-list
* - a
  - b
```

```{csv-table} Words in csv-table.
:file: beside.csv
```

```{code-block} python
:caption: Words in code-block.
x = 1
```

```{math}
:label: eq-directive
y = 2
```

```{glossary}
Trump
  Words in glossary.
```

```{include} parts/remark.md
```

```{figure} pictures/square.svg
Words in svg.
```

```{image} pictures/moving.gif
:alt: An animation
```

{numref}`tab-list`, {eq}`eq-directive`, {term}`Trump`, {download}`the tosses <data/tosses.csv>`[^a].

[^a]: Words in footnote.
"""
)

PAGES = {
    "index": FRONT,
    "01-coins": HEADER + COINS,
    "02-dice": DICE,
    "03-cards": HEADER + CARDS,
    "my-notes": DIRECTIVES,
    "proof": PROOF,
}
PICTURES = ("coin.png", "die.png", "answer.png", "drawn.png", "moving.gif")
SQUARE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><path d="M0 0H40V40z"/></svg>'
)

MASTER = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {name: python3, display_name: Python 3, language: python}
---

+++ {"nbgrader": {"grade_id": "intro"}}

# About the ANIMAL

```{code-cell} ipython3
:nbgrader: {grade_id: answer, solution: true}

def double(x):
    ### BEGIN SOLUTION
    return x + x + 0 * 271828
    ### END SOLUTION
```

```{code-cell} ipython3
:nbgrader: {grade_id: double, grade: true, points: 1}

assert double(2) == 4
### BEGIN HIDDEN TESTS
assert double(31337) == 62674, "Try a larger number than that."
### END HIDDEN TESTS
```
"""


class Toy:
    """A checkout whose course is the toy course, with everything out in both languages."""

    def __init__(self, root):
        self.root, self.site = root, root / "_build/html"

    def create(self):
        for package in ("bvmlib", "bvmcourse", "booktools"):
            shutil.copytree(ROOT / package, self.root / package)
        for name in ("_config.yml", "pyproject.toml", "README.md", "references.bib"):
            shutil.copy(ROOT / name, self.root)
        for name, text in PAGES.items():
            self.write(f"chapters/{name}.md", text)
            if name != "my-notes":  # which the lecturer has not translated
                dutch = text.replace("# Coins", "# Munten").replace("# Dice", "# Dobbelstenen")
                self.write(f"translations/nl/chapters/{name}.md", dutch)
        self.write("chapters/data/tosses.csv", "HTTH")
        self.write("chapters/data/key.csv", "okapi")
        self.write("chapters/beside.csv", "1,2")
        self.write("chapters/parts/remark.md", "Words in include.\n")
        self.write("chapters/03-cards.md.bak", PAGES["03-cards"])
        self.write("chapters/pictures/square.svg", SQUARE)
        for index, name in enumerate(PICTURES):
            picture = Image.new("RGB", (40 + index, 40), (50 * index, 100, 200))
            picture.save(self.root / "chapters/pictures" / name)
        for name, animal in {"1-first": "marmoset", "2-second": "tapir"}.items():
            master = MASTER.replace("ANIMAL", animal)
            self.write(f"assignments/{name}.md", master)
            self.write(f"translations/nl/assignments/{name}.md", master.partition("```")[0])
        self.configure(title="A toy", author="", repository={"url": "", "branch": "main"})
        self.set(languages=["en", "nl"], solutions="all", assignments="all", translations={})
        self.list_chapters("01-coins", "02-dice", "03-cards", "my-notes")
        return self

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, "utf-8")

    def configure(self, **settings):
        self.config = yaml.safe_load((self.root / "_config.yml").read_bytes()) | settings
        self.write("_config.yml", yaml.safe_dump(self.config))

    def set(self, **settings):
        self.configure(course=self.config["course"] | settings)

    def list_chapters(self, *names, appendix=("proof",)):
        parts = [
            {
                "caption": caption,
                "numbered": 2,
                "chapters": [{"file": f"chapters/{n}"} for n in part],
            }
            for caption, part in {"Games & chance": names, "Appendix": appendix}.items()
        ]
        toc = {"format": "jb-book", "root": "chapters/index", "parts": parts}
        self.write("_toc.yml", yaml.safe_dump(toc))

    def python(self, *arguments, succeeds=True):
        """Run Python in the checkout, and return all that it printed."""
        run = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=self.root,
            env=os.environ | {"PYTHONPATH": str(self.root), "PYTHONUTF8": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert (run.returncode == 0) == succeeds, run.stdout
        return run.stdout

    def make(self, *arguments, succeeds=True):
        return self.python("-m", "booktools", *arguments, succeeds=succeeds)
