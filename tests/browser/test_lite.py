"""The built site's notebooks in Chromium, on the real kernel with Pyodide from local files."""

import base64
import json
import shutil
import subprocess
import sys
from csv import DictReader
from types import SimpleNamespace
from zipfile import ZipFile

import nbformat
import numpy as np
import pytest
from packaging.utils import canonicalize_name
from playwright.sync_api import expect

from booktools.browser import PHONE, WIDE
from booktools.editions import BUNDLE, ROOT
from booktools.lite import notebook_address, online, packages
from booktools.lite.driver import (
    PATIENCE,
    WIDGET,
    await_notebook,
    await_python,
    chapter_faults,
    click_run,
    handing_in_list,
    outputs,
    serving,
)
from booktools.lite.site import write_lite
from bvmcourse.notebooks.digests import typed_digest
from bvmcourse.settings import load_course
from tests.browser import pyodide
from tests.browser.explorers import Handle
from tests.bvmcourse.grading.helpers import unconfinable

LAN, DELTA = "en/chapters/04-lan.ipynb", "en/chapters/05-delta.ipynb"
ASSIGNMENT = "assignments/1-information.ipynb"

DATA = b"\xef\xbb\xbfcaf\xe9\r\n"  # not UTF-8

EXPLORER = """\
import numpy as np
from bvmlib.explore.explorer import Choice, Explorer
from bvmlib.explore.scenes.scene import Scene

def means(sizes, seed, shape):
    x = np.random.default_rng(seed).gamma(shape, 1 / shape, sizes[-1])
    scene = Scene(sizes, description="The mean.")
    panel = scene.panel(x="x", y="density", xlim=(0, 4), ylim=(0, None))
    panel.histogram([x[:n] for n in sizes], np.linspace(0, 4, 17))
    scene.readout("mean", [f"{x[:n].mean():.6f}" for n in sizes])
    return scene

shapes = Choice.of("Shape", "shape", {"skewed": 1, "even": 20})
Explorer(means, "Means", {"sizes": [10, 100], "seed": 1}, [shapes])"""

EVERY_IMPORT = """\
import importlib, pkgutil, sys
import anywidget, arviz_stats.base, pandas, pybtex.database, tqdm
import bvmlib as bvm
for module in pkgutil.walk_packages(bvm.__path__, "bvmlib."):
    importlib.import_module(module.name)
with bvm.messages.speaking("nl"):
    print(sys.platform, bvm.messages.translate("density"), list(open("data/x.csv", "rb").read()))
6 * 7"""


@pytest.fixture(scope="module")
def host(site, tmp_path_factory):
    """A web server with two courses, each under a path of its own."""
    folder = tmp_path_factory.mktemp("host")
    course = shutil.copytree(site, folder / "course")
    shutil.rmtree(course / "lite")
    with ZipFile(course / BUNDLE, "a") as bundle:
        bundle.writestr("zip/chapters/data/x.csv", DATA)
    write_lite(course, load_course(), next(site.glob("lite/wheels/bvmlib-*.whl")))
    shutil.copytree(site / "lite", folder / "other/lite")
    with serving(folder, pyodide.RemoteHandler) as address:
        yield SimpleNamespace(
            url=f"{address}course/",
            other=f"{address}other/",
            lite=folder / "course/lite",
            pyodide=pyodide.write_distribution(tmp_path_factory.mktemp("pyodide")),
        )


@pytest.fixture
def student(browser, host, site):
    """A new browser, on the site as it was built. Nothing but Pyodide may come from elsewhere."""
    shutil.copytree(site / "lite/files", host.lite / "files", dirs_exist_ok=True)
    context = browser.new_context(viewport=WIDE)
    context.set_default_timeout(1000 * PATIENCE)
    context.network = pyodide.Network(context, host.pyodide)
    yield context
    context.close()
    assert context.network.elsewhere == []


def publish(host, path, cells):
    """Put a new edition of a notebook on the site."""
    file = host.lite / "files" / path
    notebook = nbformat.read(file, 4)
    notebook.cells = cells(notebook.cells)
    notebook.metadata.bvm_digest = typed_digest(notebook.cells)
    nbformat.write(notebook, file)


def publish_code(host, path, *sources):
    publish(host, path, lambda _: list(map(nbformat.v4.new_code_cell, sources)))


def announce(host, path, text):
    publish(host, path, lambda cells: [nbformat.v4.new_markdown_cell(text), *cells])


def visit(page, site, path):
    page.goto(site + notebook_address(*path.split("/", 1)))
    return await_notebook(page)


def text_of(page):
    return page.evaluate(
        "jupyterapp.shell.currentWidget.model.toJSON().cells.map((cell) => cell.source).join()"
    )


def type_in(page, index, text):
    """Replace a cell's text by keyboard, and wait until it has been saved unasked."""
    page.evaluate(
        """async (index) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            await notebook.scrollToItem((notebook.activeCellIndex = index));
            await notebook.activeCell.ready;
            await jupyterapp.commands.execute("notebook:enter-edit-mode");
        }""",
        index,
    )
    expect(page.locator(".cm-focused")).to_be_visible()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)
    assert text in text_of(page)
    # Playwright takes a promise for true and awaits it, so the loop must be inside.
    page.wait_for_function(
        """async (text) => {
            const { path } = jupyterapp.shell.currentWidget.context;
            const read = () => jupyterapp.serviceManager.contents.get(path, { content: true });
            while (!(await read()).content.cells.some((cell) => cell.source === text))
                await new Promise((resolve) => setTimeout(resolve, 200));
            return true;
        }""",
        arg=text,
    )


def save(page):
    page.evaluate("() => jupyterapp.shell.currentWidget.context.save()")


def bar(page):
    return page.locator(".bvm-notices")


def test_pyodide_has_what_bvmlib_takes_from_it(site):
    lock = pyodide.lock_file()["packages"]
    needed = packages.needed_by(next(site.glob("lite/wheels/bvmlib-*.whl")))
    taken = [each for each in needed if each.name in packages.FROM_PYODIDE]
    assert {each.name for each in taken} == packages.FROM_PYODIDE
    assert [each for each in taken if lock[each.name]["version"] not in each.specifier] == []
    # A wheel of the site would clash with a package of the same name that another one loads.
    loaded = [each.name for each in taken]
    for name in loaded:
        loaded += set(map(canonicalize_name, lock[name]["depends"])) - set(loaded)
    assert {each.name for each in needed} & set(loaded) == packages.FROM_PYODIDE


def test_the_button_starts_python_and_an_explorer_answers(student, host):
    publish_code(host, LAN, EVERY_IMPORT, pyodide.DRAW_REMOTELY, EXPLORER)
    book = student.new_page()
    book.goto(f"{host.url}chapters/04-lan.html", wait_until="networkidle")
    assert student.network.for_pyodide == []

    with student.network.holding():
        page = click_run(book, book.url)
        expect(bar(page)).to_contain_text("takes a minute or so", use_inner_text=True)
    assert chapter_faults(page) == []
    printed, result, *shown = outputs(page)
    assert printed["text"] == f"emscripten dichtheid {list(DATA)}\n"
    assert (result["data"]["text/plain"], result["execution_count"]) == ("42", 1)

    (picture,) = (each["data"]["image/png"] for each in shown if WIDGET in each["data"])
    assert base64.b64decode(picture).startswith(b"\x89PNG")
    player = Handle(page.locator(".bvm-live .bvm-explorer")).ready()
    page.get_by_label("Shape").select_option("even")
    mean = np.random.default_rng(1).gamma(20, 1 / 20, 100).mean()
    expect(player.root.locator("output b")).to_have_text(f"{mean:.6f}")
    expect(player.root.locator(".bvm-stale")).to_have_count(0)
    expect(page.locator(".bvm-saved")).to_be_hidden()

    save(page)
    page.reload()
    await_notebook(page)
    assert outputs(page)[0] == printed


def test_an_assignment_is_checked_survives_a_reload_and_is_graded(student, host, tmp_path):
    page = student.new_page()
    page.goto(f"{host.url}nl/chapters/index.html")
    page.get_by_role("link", name="1-information").click()
    await_notebook(page)
    cells = nbformat.read(host.lite / "files/nl" / ASSIGNMENT, 4).cells
    answers = [k for k, c in enumerate(cells) if c.metadata.get("nbgrader", {}).get("solution")]
    written = next(k for k in answers if cells[k].cell_type == "markdown")
    type_in(page, answers[0], "def score(x, theta):\n    return x**2 / theta**3 - 2 / theta")
    type_in(page, answers[1], "def curvature(x, theta:")
    type_in(page, written, "Beide zijn 4/θ².")

    page.reload()
    await_notebook(page)
    expect(bar(page)).to_contain_text("alleen in deze browser", use_inner_text=True)
    assert await_python(page) == "ready"
    with student.network.holding():
        page.evaluate("void jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect(bar(page)).to_have_attribute("data-python", "starting")
    # The check must read this file, also when another copy was saved later.
    page.evaluate(
        """(content) => setInterval(() => jupyterapp.serviceManager.contents.save(
            "nl/assignments/copy.ipynb", { type: "notebook", format: "json", content }), 500)""",
        json.loads((host.lite / "files/nl" / ASSIGNMENT).read_bytes()),
    )
    found = handing_in_list(page)
    assert [line[2] for line in found.splitlines()[4:8]] == ["✅", "❌", "✅", "⬜"]
    assert "`1-information.ipynb`" in found

    with page.expect_download() as download:
        page.get_by_role("button", name="Download mijn notebook").click()
    assert download.value.suggested_filename == "1-information.ipynb"
    download.value.save_as(handed_in := tmp_path / "Anna.ipynb")
    assert nbformat.read(handed_in, 4).metadata.kernelspec.name == "python"
    command = [sys.executable, "-c", "from bvmcourse.cli import main; raise SystemExit(main())"]
    command += ["grade", "1-information", handed_in, "--out", tmp_path / "marks"]
    subprocess.run(command + ["--trust-submissions"] * bool(unconfinable()), cwd=ROOT, check=True)
    (row,) = DictReader((tmp_path / "marks/grades.csv").read_text("utf-8-sig").splitlines())
    assert (row["student"], float(row["total"])) == ("Anna", 2)
    assert "unmarked" in row["status"]


def test_a_new_edition_replaces_what_was_only_opened_and_nothing_else(student, host):
    student.network.blocked = ("pyodide",)  # None of this needs Python.
    page = student.new_page()
    opened = (DELTA, f"nl/{ASSIGNMENT}")
    for path in opened:
        visit(page, host.url, path)
        save(page)
    visit(page, host.url, LAN)
    type_in(page, 1, "My own note")
    expect(page.get_by_role("button", name="Open the new edition")).to_be_hidden()
    for path in (*opened, LAN):
        announce(host, path, "Second edition")

    for path in opened:
        visit(page, host.url, path)
        assert "Second edition" in text_of(page)
    visit(page, host.url, LAN)
    mine = text_of(page)
    assert "My own note" in mine and "Second edition" not in mine

    def open_new_edition(name):
        page.get_by_role("button", name="Open the new edition").click()
        page.wait_for_function("n => jupyterapp.shell.currentWidget?.title.label === n", arg=name)
        await_notebook(page)

    open_new_edition("04-lan (new edition).ipynb")
    assert "Second edition" in text_of(page)
    type_in(page, 1, "Another note")
    visit(page, host.url, LAN)
    open_new_edition("04-lan (new edition).ipynb")
    assert "Another note" in text_of(page)
    announce(host, LAN, "Third edition")
    visit(page, host.url, LAN)
    assert text_of(page) == mine
    open_new_edition("04-lan (new edition 2).ipynb")
    assert "Third edition" in text_of(page)

    visit(page, host.other, LAN)
    assert "My own note" not in text_of(page)


@pytest.mark.parametrize("screen", [WIDE, PHONE], ids=["wide", "phone"])
def test_a_click_is_not_lost_when_the_bar_changes_meanwhile(student, host, screen):
    student.network.blocked = ("pyodide",)
    page = student.new_page()
    page.set_viewport_size(screen)
    visit(page, host.url, LAN)
    type_in(page, 1, "My own note")
    announce(host, LAN, "Second edition")
    buttons = bar(page).get_by_role("button")
    with student.network.holding():
        visit(page, host.url, LAN)
        page.get_by_role("button", name="Open the new edition").hover()
        page.mouse.down()
        places = [button.bounding_box() for button in buttons.all()]
    assert await_python(page) == "unreachable"
    assert [button.bounding_box() for button in buttons.all()] == places
    page.mouse.up()
    expect(page.get_by_role("tab", name="04-lan (new edition).ipynb")).to_be_visible()


def test_the_word_on_waiting_stays_until_there_is_news(student, host):
    student.network.blocked = ("pyodide",)
    student.add_init_script(
        """window.states = new Set();
        new MutationObserver(([{ target }]) => states.add(target.dataset.python))
            .observe(document, { subtree: true, attributeFilter: ["data-python"] });"""
    )
    page = student.new_page()
    visit(page, host.url, LAN)
    await_python(page)
    assert page.evaluate("[...states].filter((s) => s !== 'slow')") == ["starting", "unreachable"]


def test_the_reader_is_told_when_jupyterlab_does_not_come(student, host):
    page = student.new_page()
    page.route("**/build/lab/bundle.js*", lambda route: route.abort())
    page.goto(f"{host.url}lite/")
    expect(bar(page)).to_contain_text("JupyterLab could not start", use_inner_text=True)
    expect(page.get_by_role("link", name="Download all notebooks")).to_be_visible()


def test_a_notebook_that_did_not_load_is_not_offered_for_download(student, host):
    page = student.new_page()
    page.goto(host.url + notebook_address("en", "chapters/absent.ipynb"))
    expect(page.locator(".jp-Dialog")).to_contain_text("absent.ipynb")
    page.wait_for_function("jupyterapp.shell.currentWidget?.title.label === 'absent.ipynb'")
    assert not bar(page).locator('[data-action="download"]').is_visible()


def test_the_browser_computes_the_digest_of_every_notebook(student, host):
    """Else that notebook would count as typed in, and hide its next edition."""
    notebooks = [nbformat.read(path, 4) for path in host.lite.glob("files/**/*.ipynb")]
    odd = nbformat.v4.new_markdown_cell('"\\\x7f\x01\t\u2028𝜃', attachments={"é": {"a/b": "c"}})
    lists = [*(notebook.cells for notebook in notebooks), [odd, nbformat.v4.new_code_cell()]]
    page = student.new_page()
    page.goto(f"{host.url}lite/course/editions.js")
    found = page.evaluate(
        "async (lists) => Promise.all(lists.map((await import(location.href)).typedDigest))", lists
    )
    assert found == [*(each.metadata.bvm_digest for each in notebooks), typed_digest(lists[-1])]


@pytest.mark.parametrize(
    ("blocked", "state", "words"),
    [
        ("pyodide", "unreachable", "could not be downloaded"),
        ("pyodide.asm.mjs", "failed", "did not load"),
        ("pandas", "failed", "did not load"),
    ],
)
def test_the_reader_is_told_when_python_does_not_come(student, host, blocked, state, words):
    student.network.blocked = (blocked,)
    page = student.new_page()
    visit(page, host.url, LAN)
    assert await_python(page) == state
    expect(bar(page)).to_contain_text(words, use_inner_text=True)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download all notebooks").click()
    assert download.value.suggested_filename == BUNDLE
    expect(page.get_by_role("button", name="Download my notebook")).to_be_visible()


def test_the_reader_is_told_when_nothing_can_be_stored(student, host):
    student.add_init_script("IDBFactory.prototype.databases = () => Promise.reject(new Error())")
    page = student.new_page()
    page.goto(f"{host.url}lite/")
    expect(bar(page)).to_contain_text("does not let the page store", use_inner_text=True)
    expect(page.get_by_role("link", name="Download all notebooks")).to_be_visible()


def test_from_a_file_the_reader_is_offered_the_other_ways(student, site):
    page = click_run(student.new_page(), (site / "nl/chapters/04-lan.html").as_uri())
    expect(bar(page)).to_contain_text("als bestand geopend", use_inner_text=True)
    links = bar(page).locator("a:visible").evaluate_all("links => links.map((link) => link.href)")
    assert links == [(site / "nl" / name).as_uri() for name in ("chapters/04-lan.html", BUNDLE)]
    page.goto((site / "lite/index.html").as_uri())
    expect(bar(page)).to_contain_text("opened as a file", use_inner_text=True)
    assert student.network.for_pyodide == []


def test_on_a_phone_the_notebook_has_the_width_and_a_full_storage_is_reported(student, host):
    student.network.blocked = ("pyodide",)
    page = student.new_page()
    page.set_viewport_size(PHONE)
    visit(page, host.url, LAN)
    page.wait_for_function(
        "document.querySelector('#main').offsetTop"
        " === document.querySelector('.bvm-notices').offsetHeight"
    )
    page.evaluate(
        """() => {
            IDBObjectStore.prototype.put = () => { throw new DOMException("Full") };
            jupyterapp.shell.currentWidget.model.sharedModel.cells[0].setSource("Mine");
        }"""
    )
    expect(bar(page)).to_contain_text("could not be saved", use_inner_text=True)
    # Only now, as JupyterLite brings out the list of files some time after the notebook.
    page.wait_for_function("jupyterapp.shell.currentWidget.node.offsetWidth > 280")


def test_the_online_test_passes_a_sound_notebook_and_stops_at_a_faulty_one(student, host, capsys):
    dead = {WIDGET: {"model_id": "none", "version_major": 2}}
    publish_code(
        host,
        LAN,
        "import warnings\nwarnings.warn('odd', RuntimeWarning)",
        f"display({dead}, raw=True)",
        "1 / 0",
    )
    paths = ("assignments/1-information", "chapters/04-lan", "chapters/05-delta")
    assert not online.check_site(student, host.url, [("en", path) for path in paths])
    report = capsys.readouterr().out
    for words in ("information passed", "lan FAILED", "odd", "cell 2 is dead", "division by zero"):
        assert words in report
    assert "05-delta" not in report
