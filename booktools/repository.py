"""The public repository that `_config.yml` may name, and the addresses that follow from it."""

from urllib.parse import quote, urlsplit

import yaml

from bvmcourse.settings import Course

Repository = tuple[str, str]  # OWNER/NAME, and the branch


def repository_at(url: str, branch: str) -> Repository | None:
    """The repository at this address, if there is one."""
    if not url:
        return None
    parts = urlsplit(url.strip())
    name = parts.path.strip("/").removesuffix(".git")
    if parts.hostname != "github.com" or name.count("/") != 1:
        raise ValueError(f"repository.url must read https://github.com/OWNER/NAME, not {url!r}")
    return name, quote(branch, safe="")


def configured_repository(course: Course) -> Repository | None:
    """The course's own, outside Sphinx."""
    config = yaml.load((course.root / "_config.yml").read_bytes(), yaml.BaseLoader)
    settings = config.get("repository") or {}
    return repository_at(settings.get("url", ""), settings.get("branch", "master"))


def binder_address(repository: Repository, language: str, page: str) -> str:
    """Where Binder opens the notebook of a page."""
    name, branch = repository
    path = quote(f"notebooks/{language}/{page}.ipynb", safe="")
    return f"https://mybinder.org/v2/gh/{name}/{branch}?labpath={path}"
