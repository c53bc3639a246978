"""The copy of the repository that may be made public."""

import pytest

from booktools.editions import BUNDLE, ROOT
from booktools.public import write_public_copy
from tests.booktools.published import assignment_secrets, every_file, search
from tests.booktools.toy import MASTER, Toy


def test_copy_of_this_repository_holds_no_secret_of_an_assignment(tmp_path):
    write_public_copy(tmp_path)
    secrets = assignment_secrets()
    assert set(search(ROOT / "assignments", secrets))
    assert search(tmp_path, secrets) == {}
    private = (".git/", "tests/", "assignments/", "translations/nl/assignments/")
    assert [name for name in every_file(tmp_path) if name.startswith(private)] == []


def test_copy_holds_all_code(tmp_path):
    write_public_copy(tmp_path)
    for package in ("bvmlib", "bvmcourse", "booktools"):
        files = {name for name in every_file(ROOT / package) if "__pycache__" not in name}
        assert set(every_file(tmp_path / package)) == files


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path / "private").create()


def test_copy_follows_the_settings_and_builds(toy, tmp_path):
    public = Toy(tmp_path / "public")
    toy.make("public", public.root)
    secrets = ["pangolin", "okapi", "tapir", "narwhal"]
    assert set(search(public.root, secrets)) == set(secrets)
    public.write(".git/HEAD", "its own history")
    public.write("CNAME", "its own file")
    toy.set(languages=["nl"], solutions=[1], assignments=["1-first"])
    toy.list_chapters("01-coins", "03-cards")
    toy.make("public", public.root)
    assert search(public.root, [*secrets, "double(31337)", "0 * 271828"]) == {}
    assert len(search(public.root, ["its own history", "its own file"])) == 2
    public.make("book")
    found = search(public.site, ["aardvark", "marmoset"])
    assert "chapters/01-coins.html" in found["aardvark"]
    assert sorted(found["marmoset"]) == [
        f"{BUNDLE}/bernstein-von-mises/assignments/1-first.ipynb",
        "lite/files/nl/assignments/1-first.ipynb",
    ]


def test_master_that_was_copied_elsewhere_stops_the_copy(toy, tmp_path):
    toy.write("docs/example.md", MASTER)
    assert "docs/example.md holds a hidden test" in toy.make("public", "../public", succeeds=False)
    assert not (tmp_path / "public").exists()


def test_no_other_folder_is_written_to(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    for folder in (tmp_path, tmp_path / "README.md", ROOT, ROOT / "chapters/public"):
        with pytest.raises(ValueError, match="Name a (new )?folder"):
            write_public_copy(folder)
    assert every_file(tmp_path) == {"README.md": b"mine"}
