from types import SimpleNamespace

import pytest
from sphinx.errors import ConfigError

from booktools.extension.buttons import repository_of


@pytest.mark.parametrize("url", ["owner/name", "https://github.com/owner", "https://a.invalid/b/c"])
def test_repository_must_be_an_address_on_github(url):
    options = {"repository_url": url, "repository_branch": "main"}
    with pytest.raises(ConfigError, match="https://github.com/OWNER/NAME"):
        repository_of(SimpleNamespace(html_theme_options=options))
