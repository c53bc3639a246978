"""Runs notebooks in one interpreter, natively or on wasm32, and records what each cell did.

    python -m tests.wasm.kernel FOLDER

reads FOLDER/notebooks.json, which maps names to lists of cells, and appends a line to
FOLDER/records.jsonl for each cell. The cells run in FOLDER.
"""

import io
import json
import os
import sys
import time
import traceback
import warnings
from contextlib import redirect_stdout
from types import SimpleNamespace

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from bvmlib import set_language
from tests.wasm.values import plain


class Publisher(DisplayPublisher):
    def publish(self, data, *args, **kwargs):
        json.dumps(data)  # JupyterLite's kernel does not encode bytes
        print(*sorted(data), data.get("text/plain", ""))


class ResultHook(DisplayHook):
    def write_output_prompt(self):
        pass

    def write_format_data(self, format_dict, md_dict=None):
        self.shell.display_pub.publish(format_dict)


class Shell(InteractiveShell):
    """IPython with no more of a kernel than JupyterLite's has, so that explorers are widgets."""

    def run(self, label, source):
        self.kernel = SimpleNamespace(get_parent=lambda: {"metadata": {"cellId": label}})
        self.errors, before, output = [], dict(self.user_ns), io.StringIO()
        started = time.process_time()
        with redirect_stdout(output), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for hidden in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
                warnings.simplefilter("ignore", hidden)
            result = self.run_cell(source)
        seconds = time.process_time() - started
        bound = {
            name: value
            for name, value in self.user_ns.items()
            if name[0] != "_" and before.get(name) is not value
        }
        return {
            "errors": self.errors,
            "warnings": sorted({f"{each.category.__name__}: {each.message}" for each in caught}),
            "results": {"output": output.getvalue(), "value": plain(result.result)} | plain(bound),
            "seconds": seconds,
        }

    def showtraceback(self, exc_tuple=None, *args, **kwargs):
        """Errors in a widget's callback or in drawing a figure arrive here too."""
        self.errors.append("".join(traceback.format_exception(*exc_tuple or sys.exc_info())))

    def showsyntaxerror(self, *args, **kwargs):
        self.showtraceback()

    def enable_gui(self, gui=None):
        pass


def main(folder):
    os.chdir(folder)
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    shell = Shell.instance(
        config=Config(HistoryManager={"enabled": False}),
        display_pub_class=Publisher,
        displayhook_class=ResultHook,
    )
    with open("notebooks.json", "rb") as file:
        notebooks = json.load(file)
    with open("records.jsonl", "w", buffering=1) as records:
        for name, cells in notebooks.items():
            shell.reset()
            set_language("en")
            for label, source in cells.items():
                record = shell.run(f"{name}/{label}", source)
                print(json.dumps([name, label, record]), file=records)


if __name__ == "__main__":
    main(sys.argv[1])
