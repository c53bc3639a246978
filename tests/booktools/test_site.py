"""Every page of the built site, as a reader meets it."""

import re
import zipfile
from functools import cache
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from booktools import browser
from booktools.assignments import released
from booktools.editions import BUNDLE, editions
from booktools.lite.driver import serving
from bvmcourse.notebooks import has_notebook
from bvmcourse.settings import load_course
from bvmlib.checks import find_check
from bvmlib.checks.verdicts import NumberCheck
from bvmlib.messages import speaking
from tests.booktools.published import assignment_secrets, every_file, search, targets_of

COURSE = load_course()
PAGES = {f"{e.prefix}chapters/{p.stem}.html": (e, p) for e in editions() for p in e.pages()}
FIRST = next(p.name for p in COURSE.pages[1:] if has_notebook(p.name, COURSE.languages[0]))
LARGEST_PAGE = 1.5e6
LARGEST_EDITION = 40e6
CUT_OFF = """[...document.querySelectorAll("div.math > *, .pst-scrollable-table-container")]
    .filter(one => one.scrollWidth > one.offsetWidth + 1 && !one.matches(".bvm-scrolls"))
    .map(one => one.textContent)"""

each_page = pytest.mark.parametrize("address", PAGES)
each_edition = pytest.mark.parametrize("edition", editions(), ids=lambda e: e.language)


@cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@cache
def ids_of(path):
    return [element["id"] for element in parsed(path).find_all(id=True)]


@each_page
def test_page_works_offline_on_a_phone(page, site, address):
    page.set_viewport_size(browser.PHONE)
    browser.open_page(page, (site / address).as_uri())
    browser.open_dropdowns(page)
    assert browser.unrendered_maths(page) == []
    assert browser.overflow(page) == 0
    assert page.evaluate(CUT_OFF) == []
    scrolling = browser.scrolling_formulas(page)
    assert len(scrolling) <= 0.05 * page.locator("div.math").count() + 0.5, scrolling
    with speaking(PAGES[address][0].language):
        for box in page.locator("form.bvm-check").all():
            check = find_check(box.get_attribute("data-label"))
            assert isinstance(check, NumberCheck)
            box.locator("input").fill(f"{float(check.answer):.12f}".replace(".", ","))
            box.locator("input").press("Enter")
            assert box.locator("output").text_content() == repr(check.judge(check.answer))


@each_page
def test_links_lead_somewhere(site, address):
    path, broken = site / address, []
    for element in parsed(path).select("a[href], link[href], script[src], img[src]"):
        url = urlsplit(element.get("href") or element.get("src"))
        if url.scheme:
            continue
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        inside = target.is_relative_to(site) and target.is_file()
        if not inside or (url.fragment and unquote(url.fragment) not in ids_of(target)):
            broken.append(url.geturl())
    assert broken == []


@each_page
def test_page_is_small_and_sound(site, address):
    path = site / address
    assert path.stat().st_size < LARGEST_PAGE
    in_article = [element["id"] for element in parsed(path).article.find_all(id=True)]
    assert len(in_article) == len(set(in_article))
    assert "widget-state" not in path.read_text("utf-8")
    for number in parsed(path).select("span.output.text_plain"):
        assert not re.search(r"np\.|array\(|^['\"]|\bnan\b", number.text)


@each_page
def test_caption_is_the_text_alternative(site, address):
    for figure in parsed(site / address).select("figure:has(.bvm-figure)"):
        caption = re.sub(r"\\\(.*?\\\)", " ", figure.select_one(".caption-text").text, flags=re.S)
        alternative = figure.select_one(".bvm-figure")["aria-label"]
        assert all(word in alternative for word in caption.split())


@each_page
def test_page_offers_its_notebook_and_its_counterpart(site, address):
    edition, source = PAGES[address]
    path = site / address
    targets = {(path.parent / a["href"]).resolve() for a in parsed(path).select("a[href]")}
    notebook = site / edition.prefix / f"notebooks/{source.stem}.ipynb"
    assert (notebook in targets) == notebook.exists()
    assert site / edition.prefix / BUNDLE in targets
    for other in set(editions()) - {edition}:
        assert site / other.prefix / f"chapters/{source.stem}.html" in targets
    assert parsed(path).html["lang"] == edition.language


@each_page
def test_notebook_has_the_numbers_of_the_page(site, address):
    """Sphinx and the notebook writer count independently."""
    edition, source = PAGES[address]
    html = parsed(site / address)
    for label, target in targets_of(source.stem, edition.language).items():
        if target.number and target.block.kind != "heading":
            element = html.find(id=label) or html.find(id=f"equation-{label}")
            question = "bvm-question" in element.get("class", [])
            numbers = ".admonition-title" if question else ".eqno, .caption-number"
            assert element.select_one(numbers).text.strip("#¶ ") == target.name
    if has_notebook(source.stem, edition.language):
        notebook = nbformat.read(site / edition.prefix / f"notebooks/{source.stem}.ipynb", 4)
        prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        for expression in re.findall(r"\{eval\}(`.*?`)", source.read_text("utf-8")):
            assert expression not in prose


@each_edition
def test_chapter_leads_to_the_source_of_its_functions(site, edition):
    def follow(path, link):
        url = urlsplit(link["href"])
        target = (path.parent / url.path).resolve()
        return target, parsed(target).find(id=url.fragment)

    front = site / edition.prefix / f"chapters/{COURSE.pages[0].name}.html"
    links = parsed(front).select(".bvm-functions a")
    assert bool(links) == ("api" not in COURSE.omitted())
    for link in links:
        reference, entry = follow(front, link)
        _, source = follow(reference, entry.select_one("a:has(.viewcode-link)"))
        assert re.search(rf"(def|class) {link.text.rpartition('.')[2]}\b", source.text)


@each_edition
def test_edition_is_small(site, edition):
    folders = [site / edition.prefix / name for name in ("chapters", "notebooks", "_static")]
    assert sum(f.stat().st_size for folder in folders for f in folder.rglob("*")) < LARGEST_EDITION


@pytest.fixture
def under_sub_path(site):
    """The site's address on a server whose root is two folders up."""
    with serving(site.parents[1]) as address:
        yield f"{address}{site.parent.name}/{site.name}/"


@each_edition
def test_site_works_under_a_sub_path(page, under_sub_path, edition):
    top = under_sub_path + edition.prefix
    page.goto(top)
    page.wait_for_url(f"{top}chapters/index.html")
    page.locator("a.right-next").click()
    page.wait_for_url(f"{top}chapters/{COURSE.pages[1].name}.html")
    page.goto(f"{top}chapters/{FIRST}.html")
    page.locator("article mjx-container").first.wait_for()
    page.locator(".dropdown-downloads button").click()
    with page.expect_download() as download:
        page.locator(".dropdown-downloads a").first.click()
    assert download.value.suggested_filename == f"{FIRST}.ipynb"
    page.goto(f"{top}search.html?q=Cauchy")
    assert page.locator("ul.search a").first.get_attribute("href").startswith("chapters/")


def test_front_page_opens_from_a_file(page, site):
    page.goto((site / "index.html").as_uri())
    page.locator(".bvm-explorer").first.wait_for()
    assert page.url.endswith("chapters/index.html")


def test_notebook_is_saved_from_a_file(page, site):
    name = FIRST
    page.goto((site / f"chapters/{name}.html").as_uri())
    page.locator(".dropdown-downloads button").click()
    with page.expect_download() as download:
        page.locator(".dropdown-downloads a").first.click()
    assert download.value.suggested_filename == f"{name}.ipynb"
    assert download.value.path().read_bytes() == (site / f"notebooks/{name}.ipynb").read_bytes()


@each_edition
def test_summary_prints_on_two_pages(page, site, edition):
    for source in (source for source in edition.pages() if source.stem == "summary"):
        browser.open_page(page, (site / edition.prefix / f"chapters/{source.stem}.html").as_uri())
        pdf = page.pdf(prefer_css_page_size=True)
        assert len(re.findall(rb"/Type /Page\b", pdf)) <= 2


@each_edition
def test_bundle_holds_all_that_a_student_needs(site, edition):
    bundle = zipfile.Path(site / edition.prefix / BUNDLE) / BUNDLE.removesuffix(".zip")
    (wheel,) = (entry.name for entry in bundle.iterdir() if entry.name.endswith(".whl"))
    assert f"pip install {wheel}" in (bundle / "README.txt").read_text(encoding="utf-8")
    names = [page.name for page in COURSE.pages if has_notebook(page.name, edition.language)]
    expected = {f"chapters/{name}.ipynb" for name in names}
    expected |= {f"assignments/{name}.ipynb" for name in released(COURSE)}
    members = {name.partition("/")[2] for name in bundle.root.namelist()}
    assert {name for name in members if name.endswith(".ipynb")} == expected


@each_edition
def test_browser_has_the_notebooks_of_the_zip(site, edition):
    with zipfile.ZipFile(site / edition.prefix / BUNDLE) as bundle:
        names = [n for n in bundle.namelist() if n.count("/") > 1 and not n.endswith("/")]
        expected = {name.partition("/")[2]: bundle.read(name) for name in names}
    assert every_file(site / "lite/files" / edition.language) == expected


def test_no_assignment_secret_is_published(site):
    assert search(site, assignment_secrets()) == {}
