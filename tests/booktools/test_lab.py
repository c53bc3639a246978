"""The JupyterLab of the tests and benchmarks leaves nothing behind."""

import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil

from booktools.lab import jupyterlab

SECOND_KERNEL_IS_SLOW = """\
import asyncio, pathlib
from jupyter_client import KernelManager

async def after_start(self, **options):
    second = any(pathlib.Path().glob("kernel-*"))
    pathlib.Path(f"kernel-{self.provisioner.pid}").touch()
    await asyncio.sleep(600 if second else 0)

KernelManager._async_post_start_kernel = after_start
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_stops_while_a_kernel_is_starting(tmp_path):
    (tmp_path / ".jupyter").mkdir()
    (tmp_path / ".jupyter/jupyter_server_config.py").write_text(SECOND_KERNEL_IS_SLOW)
    with jupyterlab(tmp_path) as lab, closing(HTTPConnection(urlsplit(lab.url).netloc)) as client:
        client.request("POST", f"/api/kernels?token={lab.token}", "{}")
        client.getresponse().read()
        client.request("POST", f"/api/kernels?token={lab.token}", "{}")
        wait_until(lambda: len(list(tmp_path.glob("kernel-*"))) == 2)
        kernels = [psutil.Process(int(file.name[7:])) for file in tmp_path.glob("kernel-*")]
        server = kernels[0].parent()
    wait_until(lambda: all(map(has_ended, [server, *kernels])))
