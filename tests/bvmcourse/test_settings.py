import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bvmcourse.settings import load_course

NAMES = ["01-a", "02-b", "03-c", "extra"]
ASSIGNMENTS = ["1-information", "2-lan"]


def toc(names):
    lines = "".join(f"      - file: chapters/{name}\n" for name in names)
    return (
        "format: jb-book\nroot: chapters/index\nparts:\n"
        f"  - caption: One\n    numbered: 2\n    chapters:\n{lines}"
        "  - caption: Appendix\n    numbered: 2\n    chapters:\n      - file: chapters/proof\n"
    )


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    for name in ("index", "proof", *NAMES):
        folder = root / ("translations/nl/chapters" if name == "extra" else "chapters")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.md").touch()

    def load(config="title: A", contents=None, encoding="utf-8"):
        (root / "_config.yml").write_bytes(config.encode(encoding))
        (root / "_toc.yml").write_text(contents or toc(NAMES))
        return load_course(root)

    return load


@settings(derandomize=True, max_examples=25, deadline=None)
@given(names=st.lists(st.sampled_from(NAMES), unique=True))
def test_chapters_are_numbered_as_listed(load, names):
    course = load(contents=toc(names))
    numbers = {page.name: page.number for page in course.pages}
    assert numbers == {"index": "", "proof": "A"} | {n: str(names.index(n) + 1) for n in names}
    assert set(course.omitted()) == set(NAMES) - set(names)


def test_patterns_and_a_flat_list_are_read(load):
    flat = "root: chapters/index\noptions: {numbered: true}\nchapters:\n- glob: chapters/0[23]-*"
    assert [(p.name, p.number) for p in load(contents=flat).pages[1:]] == [
        ("02-b", "1"),
        ("03-c", "2"),
    ]


def test_page_in_one_language_serves_both(load):
    course = load()
    assert course.source("extra", "en") == course.folder("nl") / "extra.md"
    assert course.source("01-a", "nl") == course.folder("en") / "01-a.md"


@pytest.mark.parametrize(
    ("written", "pages"),
    [
        ("[1, 2]", {"01-a", "02-b"}),
        ("1, 2", {"01-a", "02-b"}),
        ("[01, 02]", {"01-a", "02-b"}),
        ("[1-3]", {"01-a", "02-b", "03-c"}),
        ("\n    - 4\n    - A", {"extra", "proof"}),
        ("[03-c]", {"03-c"}),
        ("[]", set()),
        ("none", set()),
        ("", set()),
        ("All", {"index", "proof", *NAMES}),
    ],
)
def test_solutions_as_people_type_them(load, written, pages):
    assert load(f"course:\n  solutions: {written}").solutions == pages


def test_running_in_the_browser_is_on_unless_turned_off(load):
    assert load().run_in_browser
    for word, is_on in {
        "true": True,
        "Yes": True,
        "False": False,
        "no": False,
        "off": False,
    }.items():
        assert load(f"course:\n  run_in_browser: {word}").run_in_browser is is_on


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_file_as_windows_saves_it(load, encoding):
    course = load("title: 2027\r\nauthor: Sectie één\r\n", encoding=encoding)
    assert (course.title, course.author) == ("2027", "Sectie één")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("course:\n  solution: [1]", "Did you mean solutions"),
        ("cource:\n  solutions: [1]", "Did you mean course"),
        ("course:\nsolutions: [1]", "indent `solutions:`"),
        ("course:\n  solutions: [1]\n  solutions: all", "`solutions` is repeated"),
        ("course:\n  solutions: [9]", "no '9'. Choose from: 1, 2, 3, 4, A"),
        ("course:\n  solutions: [3-1]", "no '3-1'"),
        ("course:\n  solutions: {1: yes}", "a list in"),
        ("course:\n  solutions:[1]", "name: value"),
        ("course:\n  languages: [de]", "Choose from: en, nl"),
        ("course:\n  languages: []", "is empty"),
        ("course:\n  run_in_browser: flase", "run_in_browser in _config.yml must be true or false"),
        ("run_in_browser: false", "indent `run_in_browser:`"),
        ("title: Statistics: a course", "quotes around a text with a colon"),
        ("author: [A, B]", "must be one text"),
    ],
)
def test_mistyped_setting_is_refused(load, config, cause):
    with pytest.raises(ValueError, match=cause):
        load(config)


@pytest.mark.parametrize(
    ("names", "cause"), [(["02-d"], "Did you mean chapters/02-b"), (["01-a", "01-a.md"], "twice")]
)
def test_mistyped_contents_are_refused(load, names, cause):
    with pytest.raises(ValueError, match=cause):
        load(contents=toc(names))


def test_assignments_are_chosen_by_name_or_number(load):
    def released(written):
        return load(f"course:\n  assignments: {written}").released_assignments(ASSIGNMENTS)

    assert released("all") == released("[2, 1]") == ASSIGNMENTS
    assert released("[2-lan]") == ["2-lan"]
    assert released("[]") == []
    with pytest.raises(ValueError, match="Did you mean 1-information"):
        released("[1-informatie]")
