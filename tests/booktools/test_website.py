"""A lecturer builds the toy course with everything out, then adapts it and builds again."""

import base64
import re
import shutil
from types import SimpleNamespace

import pytest

from booktools.editions import BUNDLE
from tests.booktools.published import every_file, parse, search, words
from tests.booktools.toy import DIRECTIVES, Toy

LAB = "lite/lab/index.html"
TITLE, AUTHOR = "Kans & <b>toeval</b> 100%", "Sectie <Stochastiek> & co"


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """The checkout, and its site `before` and `after`."""
    folder = tmp_path_factory.mktemp("term")
    toy = Toy(folder / "checkout").create()
    toy.make("book")
    before = shutil.copytree(toy.site, folder / "before")
    toy.configure(title=TITLE, author=AUTHOR)
    toy.set(languages=["nl"], solutions=[1], assignments=["1-first"])
    toy.list_chapters("01-coins", "03-cards", "my-notes")
    toy.write("chapters/index.md", "{ref}`nowhere` in the language that is off\n")
    toy.make("book")
    return SimpleNamespace(
        toy=toy, before=before, after=shutil.copytree(toy.site, folder / "after")
    )


def test_what_is_withheld_is_nowhere(term):
    pictures = [
        (term.toy.root / "chapters/pictures" / name).read_bytes()
        for name in ("answer.png", "drawn.png", "die.png")
    ]
    secrets = ["pangolin", "quokka", "7654321", "7654322", "okapi", "tapir", "narwhal", *pictures]
    assert set(search(term.before, secrets)) == set(secrets)
    assert search(term.after, secrets + list(map(base64.b64encode, pictures))) == {}


def test_what_is_out_is_everywhere(term):
    found = search(term.after, ["aardvark", "marmoset", "HTTH"])
    endings = (
        "chapters/01-coins.html",
        "searchindex.js",
        "/01-coins.md",
        "chapters/01-coins.ipynb",
    )
    assert all(any(name.endswith(end) for name in found["aardvark"]) for end in endings)
    assert sorted(found["marmoset"]) == [
        f"{BUNDLE}/bernstein-von-mises/assignments/1-first.ipynb",
        "lite/files/nl/assignments/1-first.ipynb",
    ]
    assert f"{BUNDLE}/bernstein-von-mises/chapters/data/tosses.csv" in found["HTTH"]


def test_masters_are_never_out(term):
    assert search(term.before, ["double(31337)", "0 * 271828"]) == {}


def test_first_language_is_the_root(term):
    assert parse(term.before / "chapters/01-coins.html").html["lang"] == "en"
    link = parse(term.before / "nl/chapters/01-coins.html").select_one("a.bvm-edition")
    assert link["href"] == "../../chapters/01-coins.html"
    page = parse(term.after / "chapters/01-coins.html")
    assert page.html["lang"] == "nl"
    assert page.select("a.bvm-edition") == []
    assert not (term.after / "nl").exists()
    assert not (term.after / "en").exists()


def test_title_and_author_are_on_every_page_as_text(term):
    for path in term.after.glob("chapters/*.html"):
        page = parse(path)
        assert words(page.select_one(".logo__title")) == TITLE
        assert page.title.text.endswith(TITLE)
        assert AUTHOR in words(page.select_one(".component-author"))
    assert words(parse(term.after / "chapters/index.html").select_one(".bvm-byline")) == (
        f"{TITLE} · {AUTHOR}"
    )


def test_chapters_are_numbered_as_listed(term):
    def numbers(site, name):
        page = parse(site / f"chapters/{name}.html")
        return [words(page.select_one(part)).strip("#") for part in (".section-number", ".eqno")]

    assert numbers(term.before, "03-cards") == ["3.", "(3.1)"]
    assert numbers(term.after, "03-cards") == ["2.", "(2.1)"]
    assert numbers(term.after, "proof") == ["A.", "(A.1)"]


def test_references_to_an_omitted_chapter_are_plain_words(term):
    def sentence(site):
        page = parse(site / "chapters/01-coins.html")
        return next(p for p in page.article.select("p") if "See also" in p.text)

    assert words(sentence(term.before)) == (
        "Chapter 2 has Section 2.1, (2.1), Theorem 2.1, Exercise 2.1 and Fig. 2.1. "
        "See also Dice, Appendix A and (A.1)."
    )
    after = sentence(term.after)
    assert [words(link) for link in after.select("a")] == ["Bijlage A", "(A.1)"]
    assert "Dobbelstenen" in after.text
    assert not re.search(r"-dice|sec-|\?\?|2\.1", after.text)


def test_subsection_goes_by_the_number_of_its_section(term):
    assert "Section 2.1, part 2.1." in words(parse(term.before / "chapters/02-dice.html").article)


def test_standard_directives_work_in_both_editions(term):
    for folder in (term.before, term.after):
        text = words(parse(folder / "chapters/my-notes.html").article)
        assert [w for w in re.findall(r"Words in \S+", DIRECTIVES) if w not in text] == []


def test_statements_speak_dutch(term):
    text = words(parse(term.before / "nl/chapters/02-dice.html").body)
    for expected in ("Stelling 2.1 Dice are fair.", "Bewijs.", "Naar boven"):
        assert expected in text


def test_no_repository_means_no_outside_link(term):
    assert parse(term.before / "chapters/01-coins.html").select("a[href^=http]") == []


def test_page_with_no_code_and_no_exercise_has_no_notebook(term):
    notebooks = [name for name in every_file(term.before) if name.endswith(".ipynb")]
    names = {name.rpartition("/")[2].removesuffix(".ipynb") for name in notebooks}
    assert names - {"index", "jupyter-lite"} == {
        "01-coins",
        "02-dice",
        "03-cards",
        "1-first",
        "2-second",
    }
    assert parse(term.before / "chapters/proof.html").select("a[href$='.ipynb']") == []


def test_changed_data_rerun_only_their_pages(term):
    toy = term.toy
    toy.write("chapters/data/tosses.csv", "TTTT")
    assert re.findall(r"\[nl\] chapters/(.*)", toy.make("book")) == ["01-coins", "my-notes"]
    assert "tosses: TTTT" in parse(toy.site / "chapters/01-coins.html").text


def test_button_and_assignments_lead_to_the_edition_in_the_browser(term):
    def links(path):
        return [link["href"] for link in parse(path).select("a[href*='lite/']")]

    address = "lite/lab/index.html?path=nl/"
    assert links(term.before / "nl/chapters/01-coins.html") == [
        f"../../{address}chapters/01-coins.ipynb"
    ]
    assert links(term.after / "chapters/index.html") == [
        f"../{address}chapters/index.ipynb",
        f"../{address}assignments/1-first.ipynb",
    ]
    assert links(term.after / "chapters/proof.html") == []
    assert (term.after / "lite/files/nl/chapters/data/tosses.csv").read_text() == "HTTH"


def test_running_in_the_browser_can_be_turned_off(term):
    toy = term.toy
    toy.configure(repository={"url": "https://github.com/owner/name", "branch": "main"})
    toy.make("book")
    assert "https://mybinder.org/v2/gh/owner/name/main?" in (toy.site / LAB).read_text("utf-8")
    for is_on, options in ((True, ["--without-lite"]), (False, [])):
        toy.set(run_in_browser=is_on)
        toy.make("book", *options)
        assert not (toy.site / "lite").exists()
        assert search(toy.site / "chapters", ["lite/lab", "in de browser"]) == {}
    assert "nothing to test" in toy.make("test-online")


def test_plain_jupyter_book_follows_the_settings(term):
    toy = term.toy
    toy.configure(repository={"url": "https://github.com/owner/name.git", "branch": "main"})
    shutil.rmtree(toy.site)
    shutil.copytree(term.before, toy.site)
    toy.python("-c", "from jupyter_book.cli.main import main; main()", "build", "-W", ".")
    assert search(toy.site, ["pangolin", "narwhal", "tapir"]) == {}
    page = parse(toy.site / "chapters/01-coins.html")
    assert "Munten" in page.article.h1.text
    assert [link["href"] for link in page.select("a[href^=http]")] == [
        "https://mybinder.org/v2/gh/owner/name/main?labpath=notebooks%2Fnl%2F01-coins.ipynb",
        "https://github.com/owner/name/blob/main/translations/nl/chapters/01-coins.md",
    ]


def test_faulty_page_fails_every_time_and_takes_a_withheld_solution_down(tmp_path):
    toy = Toy(tmp_path).create()
    toy.set(languages=["en"], assignments=[])
    toy.write("chapters/proof.md", "# Proof\n")
    toy.list_chapters("02-dice", appendix=())
    toy.make("book")
    dice = tmp_path / "chapters/02-dice.md"
    toy.write(dice, "# Dice\n\n```{unheard-of}\n```\n\n```{image} die.pdf\n```\n")
    output = toy.make("book", succeeds=False)
    assert f"{dice}:3" in output
    assert "save it as SVG or PNG" in output
    assert (toy.site / "index.html").exists()
    toy.set(solutions=[])
    assert "unheard-of" in toy.make("book", succeeds=False)
    assert not toy.site.exists()
    toy.write(dice, "# Dice\n\nSee {numref}`ch-cions`.\n")
    assert "ch-cions" in toy.make("book", succeeds=False)
