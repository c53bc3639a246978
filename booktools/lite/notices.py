"""What the bar above JupyterLab can say. `static/notices.js` shows the parts that apply."""

from html import escape

from booktools.editions import BUNDLE, Edition
from booktools.repository import binder_address, configured_repository
from bvmcourse.settings import Course
from bvmlib.messages import speaking, translate


def _states() -> dict[str, str]:
    """Of the current notebook's Python. One shows at a time."""
    return {
        "starting": translate(
            "Python is starting in your browser. The first time it downloads about 60 MB, which "
            "takes a minute or so. You can read on; cells that you run wait until it is ready."
        ),
        "slow": translate(
            "Python has still not started. The connection may be slow, or this device short of "
            "memory. You can keep waiting, or reload the page."
        ),
        "unreachable": translate(
            "Python (Pyodide) could not be downloaded, so cells cannot run. You may be offline, "
            "or your network may block it. Reload the page to try again. You can still read, "
            "edit and download your notebooks."
        ),
        "failed": translate(
            "Python or one of its packages did not load, so cells cannot run. Reload the page to "
            "try again. You can still read, edit and download your notebooks."
        ),
        "file": translate(
            "This book was opened as a file, and a browser runs notebooks only from a web server. "
            "Open the course's website instead."
        ),
        "broken": translate(
            "JupyterLab could not start. Check your connection and reload the page."
        ),
        "ready": translate("Python is ready. Shift+Enter runs a cell."),
    }


def _warnings() -> dict[str, str]:
    return {
        "no-storage": translate(
            "This browser does not let the page store anything, so it cannot open or keep "
            "notebooks. Allow cookies and site data for this site, and reload the page."
        ),
        "unsaved": translate(
            "Your latest changes could not be saved in this browser. Download the notebook now."
        ),
        "no-files": translate(
            "In this window Python cannot read files, such as data or your written answers. "
            "Use an ordinary window, not a private one, and an address that starts with https."
        ),
    }


def _other_ways(course: Course, language: str, root: str) -> str:
    ways = [
        _link(root + BUNDLE, translate("Download all notebooks as a zip"))
        + ". "
        + escape(translate("Its README.txt says how to install and run them on your computer."))
    ]
    if repository := configured_repository(course):
        address = binder_address(repository, language, course.pages[0].name)
        ways.append(_link(address, translate("Run the chapters on Binder, a free server")) + ".")
    items = "".join(f"<li>{way}</li>" for way in ways)
    heading = escape(translate("Other ways to run the notebooks:"))
    return f'<div data-notice="other-ways" hidden>{heading}<ul>{items}</ul></div>'


def _link(address: str, text: str, attributes: str = "") -> str:
    return f'<a href="{escape(address)}"{attributes}>{escape(text)}</a>'


def _button(action: str, text: str) -> str:
    return f'<button type="button" data-action="{action}">{escape(text)}</button>'


def notices(course: Course, language: str) -> str:
    """The bar in one language, as an HTML template.

    The texts that change by themselves come last, or a button would move away during a click.
    """
    root = f"../../{Edition(language).prefix}"
    with speaking(language):
        texts = "".join(
            f'<p data-{kind}="{name}" hidden>{escape(text)}</p>'
            for kind, group in (("state", _states()), ("notice", _warnings()))
            for name, text in group.items()
        )
        newer = translate(
            "The course has a newer edition of this notebook. Yours is kept, as you typed in it."
        )
        kept = translate("Your work is saved in this browser only.")
        details = translate(
            "It is not on a server or on your other devices. It is lost if you clear the "
            "browser's data or close a private window, and Safari may remove it after a week "
            "without a visit. So download a notebook to keep it or to hand it in. To go on "
            "elsewhere, upload it there with the arrow above the list of files."
        )
        home = f"{root}chapters/{course.pages[0].name}.html"
        return f"""<template lang="{language}">
<aside class="bvm-notices" aria-label="{escape(translate("Run in the browser"))}"
  data-new-edition="{escape(translate("new edition"))}">
<nav>{_link(home, translate("Back to the book"), ' data-action="back"')}
<span data-notice="download" hidden>{_button("download", translate("Download my notebook"))}</span>
</nav>
<details data-notice="kept" hidden><summary>{escape(kept)}</summary>{escape(details)}</details>
<div role="status"><p data-notice="newer" hidden>{escape(newer)}
{_button("newer", translate("Open the new edition beside it"))}</p>
{texts}{_other_ways(course, language, root)}</div>
</aside></template>"""
