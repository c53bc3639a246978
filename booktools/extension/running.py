"""The button "Run in the browser" under a chapter's title, and the links to the assignments."""

from html import escape

from docutils import nodes
from sphinx.application import Sphinx

from booktools.editions import Edition
from booktools.lite import notebook_address
from bvmcourse.notebooks import has_notebook
from bvmlib.messages import translate


def offer_running(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    language, downloads = app.config.language, app.config.site_downloads
    if not (downloads.get("lite") and has_notebook(docname.removeprefix("chapters/"), language)):
        return

    def link(path: str, text: str, attributes: str = "") -> str:
        address = Edition(language).site_root(docname) + notebook_address(language, path)
        return f'<a href="{address}"{attributes}>{text}</a>'

    label = f'<i class="fas fa-play" aria-hidden="true"></i> {translate("Run in the browser")}'
    parts = [
        link(f"{docname}.ipynb", label, ' class="btn-run-in-browser" target="_blank"'),
        escape(translate("Nothing to install. The first start takes a minute or so.")),
    ]
    is_front = docname == app.config.root_doc
    if is_front and (names := downloads["assignments"]):
        links = ", ".join(link(f"assignments/{name}.ipynb", escape(name)) for name in names)
        parts.append(f"{escape(translate('The assignments open there too:'))} {links}.")
    html = f'<p class="bvm-run">{parts[0]} <span>{" ".join(parts[1:])}</span></p>'
    # The front page has its own first thing to touch.
    if not is_front and (title := doctree.next_node(nodes.title)):
        title.parent.insert(title.parent.index(title) + 1, nodes.raw("", html, format="html"))
    else:
        doctree += nodes.raw("", html, format="html")


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", offer_running, priority=400)  # before the links to the library
