"""The `{playground}` directive. Its content stands in for it in print and without JavaScript."""

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from booktools.playground.markup import fragment


class PlaygroundDirective(SphinxDirective):
    """`:setting:` takes what follows the question mark in a copied link."""

    has_content = True
    option_spec = {"setting": directives.unchanged, "challenges": directives.flag}

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        substitute = nodes.container(classes=["bvm-without-playground"])
        self.state.nested_parse(self.content, self.content_offset, substitute)
        setting = self.options.get("setting", "").rpartition("?")[2]
        options = {"setting": setting, "challenges": "challenges" in self.options}
        return [nodes.container("", substitute, playground=options)]


def insert_playgrounds(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Pages are written at every build but seldom read, so only now are the scripts current."""
    places = [node for node in doctree.findall(nodes.container) if "playground" in node]
    for number, place in enumerate(places, start=1):
        # Not "playground", which a heading of that name would get.
        html = fragment(f"play-{number}", **place["playground"])
        place.insert(0, nodes.raw("", html, format="html"))
        place.replace_self(nodes.compound("", *place.children))


def setup(app: Sphinx) -> None:
    app.add_directive("playground", PlaygroundDirective)
    app.connect("doctree-resolved", insert_playgrounds)
