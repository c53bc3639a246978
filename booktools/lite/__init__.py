"""The notebooks in the browser: JupyterLite with the Pyodide kernel, in the site's `lite`."""

from urllib.parse import quote

FOLDER = "lite"


def notebook_address(language: str, path: str) -> str:
    """From the site's root, the address that opens a notebook, given by its path in the zip."""
    return f"{FOLDER}/lab/index.html?path={quote(f'{language}/{path}')}"
