"""What a lecturer chooses for the course, in `_config.yml` and `_toc.yml`."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import count
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import yaml

from bvmlib.book import SOURCES
from bvmlib.messages import LANGUAGES

_SETTINGS = ("languages", "solutions", "assignments", "run_in_browser", "translations")
_JUPYTER_BOOK_SETTINGS = (
    "title", "author", "copyright", "description", "logo", "exclude_patterns",
    "only_build_toc_files", "execute", "parse", "html", "latex", "launch_buttons", "repository",
    "sphinx", "bibtex_bibfiles",
)  # fmt: skip


@dataclass(frozen=True)
class Page:
    """A page that `_toc.yml` lists.

    Attributes
    ----------
    name : str
        The name of its file without the suffix, such as ``"04-lan"``.
    number : str
        As printed: ``"4"`` for the fourth chapter listed, ``"A"`` for the first appendix, and
        empty for a page without a number.
    part : str
        The caption of its part, or empty.
    """

    name: str
    number: str = ""
    part: str = ""

    @property
    def is_appendix(self) -> bool:
        """Whether its number is a letter."""
        return self.number.isalpha()


@dataclass(frozen=True)
class Course:
    """The settings of a course, as `load_course` reads them.

    Attributes
    ----------
    root : pathlib.Path
        The folder of `_config.yml`.
    title, author : str
        As written; `author` may be empty. See `translated` for the title of an edition.
    languages : tuple of str
        The editions. The first is the root of the site.
    pages : tuple of Page
        In reading order, from the front page on.
    solutions : frozenset of str
        The names of the pages whose solutions are out.
    assignments : tuple of str or None
        The assignments that are out, or None for all. See `released_assignments`.
    run_in_browser : bool
        Whether the site offers to run the notebooks in the browser.
    translations : mapping
        For each language, its words for the title and for the captions of the parts.
    """

    root: Path
    title: str
    author: str
    languages: tuple[str, ...]
    pages: tuple[Page, ...]
    solutions: frozenset[str]
    assignments: tuple[str, ...] | None
    run_in_browser: bool
    translations: Mapping[str, Mapping[str, str]]

    def translated(self, text: str, language: str) -> str:
        """The title or a part's caption in one edition; unchanged if it has no translation."""
        return self.translations.get(language, {}).get(text, text)

    def folder(self, language: str) -> Path:
        """The folder of an edition's pages."""
        return _folder(self.root, language)

    def source(self, name: str, language: str) -> Path:
        """The file of a page in one edition, or in another language if it exists only there."""
        paths = [self.folder(each) / f"{name}.md" for each in (language, *LANGUAGES)]
        return next(filter(Path.exists, paths), paths[0])

    def omitted(self) -> list[str]:
        """The names of the pages that have a file, but are not in `_toc.yml`."""
        return sorted(set(_page_files(self.root)) - {page.name for page in self.pages})

    def released_assignments(self, names: Sequence[str]) -> list[str]:
        """Those of the existing assignments `names` that are out.

        Raises
        ------
        ValueError
            If `course.assignments` lists one that does not exist.
        """
        if self.assignments is None:
            return list(names)
        known = {name.partition("-")[0]: name for name in names} | {name: name for name in names}
        for entry in self.assignments:
            _require(entry, known, "course.assignments in _config.yml", offer=names)
        return [name for name in names if name in map(known.get, self.assignments)]


def load_course(root: Path = SOURCES) -> Course:
    """Read and check the settings of a course.

    Parameters
    ----------
    root : pathlib.Path, optional
        The folder of `_config.yml` and `_toc.yml`. By default that of the installed course.

    Returns
    -------
    Course

    Raises
    ------
    ValueError
        If a setting is mistyped, or `_toc.yml` lists a page that does not exist.

    Examples
    --------
    >>> load_course().pages[0]
    Page(name='index', number='', part='')
    """
    config = _read(root / "_config.yml")
    # Solutions would be out by default if a misspelt or misplaced setting went unnoticed.
    for key in config:
        if key in _SETTINGS:
            raise ValueError(f"_config.yml: indent `{key}:` by two spaces, under `course:`")
        _require(key, ("course", *_JUPYTER_BOOK_SETTINGS), "_config.yml")
    settings = _mapping(config.get("course", {}), "course in _config.yml")
    for key in settings:
        _require(key, _SETTINGS, "course in _config.yml")
    pages = _pages(root)
    assignments = _selection(settings, "assignments")
    return Course(
        root=root,
        title=_text(config, "title"),
        author=_text(config, "author"),
        languages=_languages(settings),
        pages=pages,
        solutions=_solutions(settings, pages),
        assignments=None if assignments is None else tuple(assignments),
        run_in_browser=_switch(settings, "run_in_browser"),
        translations=_translations(settings),
    )


class _Loader(yaml.BaseLoader):
    """Reads every value as text, and refuses a repeated key, of which YAML would keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(None, None, f"`{key.value}` is repeated", key.start_mark)
        return super().construct_mapping(node, deep)


@lru_cache(maxsize=8)
def _parse(content: bytes) -> object:
    return yaml.load(content, _Loader)


def _read(path: Path) -> dict[str, Any]:
    try:
        return _mapping(_parse(path.read_bytes()), path.name)
    except yaml.YAMLError as error:
        advice = "Indent with spaces, save as UTF-8, and put quotes around a text with a colon."
        raise ValueError(f"{path.name} cannot be read: {error}\n{advice}") from error


def _mapping(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{where} must hold lines of the form `name: value`, not {value!r}")
    return value


def _require(word: str, known: Collection[str], where: str, offer: Collection[str] = ()) -> None:
    if word not in known:
        close = get_close_matches(word, known, n=1) if len(word) > 2 else []
        choices = ", ".join(offer or known) or "nothing"
        advice = f"Did you mean {close[0]}?" if close else f"Choose from: {choices}."
        raise ValueError(f"{where}: there is no {word!r}. {advice}")


def _text(config: dict[str, Any], key: str) -> str:
    if not isinstance(text := config.get(key, ""), str):
        raise ValueError(f'{key} in _config.yml must be one text, such as {key}: "A and B"')
    return " ".join(text.split())


def _switch(settings: dict[str, Any], key: str) -> bool:
    """A setting that is on unless it is turned off, in any of YAML's words."""
    word, words = str(settings.get(key, "true")).lower(), yaml.SafeLoader.bool_values
    if word not in words:
        raise ValueError(f"course.{key} in _config.yml must be true or false, not {word!r}")
    return words[word]


def _selection(settings: dict[str, Any], key: str) -> list[str] | None:
    """The entries of a list, with or without its brackets; None for all."""
    value = settings.get(key, "all")
    entries = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise ValueError(f"course.{key} in _config.yml must be `all` or a list in [brackets]")
    entries = [each for entry in entries for each in _spelled_out(entry.removesuffix(".md"))]
    words = [entry.lower() for entry in entries]
    return None if words == ["all"] else [] if words == ["none"] else entries


def _spelled_out(entry: str) -> list[str]:
    """The numbers for which "04" or "1-3" stands; any other entry as it is."""
    numbers = re.fullmatch(r"(\d{1,2})(?:[-–](\d{1,2}))?", entry)
    span = range(int(numbers[1]), int(numbers[2] or numbers[1]) + 1) if numbers else ()
    return list(map(str, span)) or [entry]


def _languages(settings: dict[str, Any]) -> tuple[str, ...]:
    chosen = _selection(settings, "languages")
    languages = tuple(dict.fromkeys(map(str.lower, LANGUAGES if chosen is None else chosen)))
    if not languages:
        raise ValueError("course.languages in _config.yml is empty. Write, say, [en] or [nl, en].")
    for language in languages:
        _require(language, LANGUAGES, "course.languages in _config.yml")
    return languages


def _solutions(settings: dict[str, Any], pages: Sequence[Page]) -> frozenset[str]:
    if (chosen := _selection(settings, "solutions")) is None:
        return frozenset(page.name for page in pages)
    numbered = {page.number: page.name for page in pages if page.number}
    known = numbered | {page.name: page.name for page in pages}
    for entry in chosen:
        _require(entry, known, "course.solutions in _config.yml", offer=numbered)
    return frozenset(known[entry] for entry in chosen)


def _translations(settings: dict[str, Any]) -> dict[str, dict[str, str]]:
    where = "course.translations in _config.yml"
    translations = _mapping(settings.get("translations") or {}, where)
    for language, words in translations.items():
        _require(language, LANGUAGES, where)
        if not all(isinstance(word, str) for word in _mapping(words, where).values()):
            raise ValueError(f'{where} must hold lines of the form "text": "translation"')
    return translations


def _folder(root: Path, language: str) -> Path:
    return root / "chapters" if language == "en" else root / "translations" / language / "chapters"


def _page_files(root: Path) -> list[str]:
    return sorted({path.stem for each in LANGUAGES for path in _folder(root, each).glob("*.md")})


def _pages(root: Path) -> tuple[Page, ...]:
    contents, files = _read(root / "_toc.yml"), _page_files(root)
    for key in contents:
        _require(key, ("format", "root", "parts", "chapters", "options", "defaults"), "_toc.yml")
    pages = [Page(name) for name in _names({"file": contents.get("root", "")}, files)]
    numbers, letters = map(str, count(1)), iter(ascii_uppercase)
    defaults = _mapping(contents.get("defaults", {}), "defaults in _toc.yml")
    whole = _mapping(contents.get("options", {}), "options in _toc.yml")
    for part in contents.get("parts") or [whole | {"chapters": contents.get("chapters", [])}]:
        part = defaults | _mapping(part, "a part in _toc.yml")
        for key in part:
            _require(key, ("caption", "numbered", "chapters", "maxdepth"), "a part in _toc.yml")
        caption = part.get("caption", "")
        is_numbered = part.get("numbered", "0").lower() not in ("0", "false", "no")
        if not isinstance(part.get("chapters") or [], list):
            raise ValueError("_toc.yml: list each chapter as `- file: chapters/NAME`")
        for name in (name for entry in part.get("chapters") or [] for name in _names(entry, files)):
            if name in (page.name for page in pages):
                raise ValueError(f"_toc.yml lists chapters/{name} twice")
            is_appendix = name == "proof" or caption.lower().startswith(("appendi", "bijlage"))
            number = next(letters if is_appendix else numbers) if is_numbered else ""
            pages.append(Page(name, number, caption))
    return tuple(pages)


def _names(entry: object, files: list[str]) -> Iterator[str]:
    """The pages for which one entry of `_toc.yml` stands."""
    if not isinstance(entry, dict):
        raise ValueError(f"_toc.yml: write `- file: {entry}`")
    for key in entry:
        _require(key, ("file", "glob"), "an entry of _toc.yml")
    paths = {f"chapters/{name}": name for name in files}
    if "file" in entry:
        _require(path := str(entry["file"]).removesuffix(".md"), paths, "_toc.yml")
        yield paths[path]
    elif "glob" in entry:
        yield from (name for path, name in paths.items() if Path(path).match(entry["glob"]))
