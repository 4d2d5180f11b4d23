"""The command and its server, with no browser."""

import json
import os
import signal
import socket
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from helpers import run, write

posix = pytest.mark.skipif(os.name == "nt", reason="needs signals and shell scripts")


def get(url, path, **headers):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read()


def python(code):
    # A test run in the background would hand down its deafness to Ctrl-C.
    listening = "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)"
    return [sys.executable, "-c", f"{listening}\n{code}"]


def test_only_local_names_are_answered(site):
    port = urlsplit(site).port
    for path in ("/", "/api/model"):
        assert get(site, path)[0] == get(site, path, Host=f"localhost:{port}")[0] == 200
        for host in (f"other.test:{port}", "localhost.other.test", "127.0.0.1.other.test", ""):
            assert get(site, path, Host=host)[0] == 400


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/../routes.py", 404),
        ("/%2e%2e/routes.py", 404),
        ("/api/word", 400),
        ("/api/word?word=%FF%00", 404),
        ("/api/word?word=%E7%8C%AB&k=0", 400),
        ("/api/word?word=%E7%8C%AB&k=many", 400),
        ("/api/parts?word=" + "x" * 1001, 400),
        ("/api/analogy?a=%E7%8C%AB", 400),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_requests(site, path, status):
    assert get(site, path)[0] == status


@posix
def test_it_opens_a_browser_listens_on_loopback_and_stops_quietly(serving, model, tmp_path):
    opener = write(tmp_path / "browser", '#!/bin/sh\necho "$1" > "$0.part"; mv "$0.part" "$0.url"')
    opener.chmod(0o755)
    command = python("from hanvec.cli import main; main()")
    with serving("explore", model, command=command, BROWSER=opener) as process:
        assert get(process.url, "/")[0] == 200
        sockets = psutil.Process(process.pid).net_connections()
        assert [it.laddr.ip for it in sockets if it.status == "LISTEN"] == ["127.0.0.1"]
        deadline = time.monotonic() + 10
        while not (tmp_path / "browser.url").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        assert (tmp_path / "browser.url").read_text().strip() == process.url
        stalled = HTTPConnection(urlsplit(process.url).netloc)  # a tab that is still loading
        stalled.request("GET", "/font.otf")
        with stalled.getresponse():
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=10) == ("", "")
        assert process.returncode == 0


@posix
def test_from_python_inside_an_event_loop(serving, model):
    code = """
import asyncio, hanvec
async def cell():
    hanvec.explore(hanvec.load(sys.argv[1]), browser=False, limit=5)
asyncio.new_event_loop().run_until_complete(cell())
print("returned")
"""
    with serving(model, command=python(code)) as process:
        assert json.loads(get(process.url, "/api/model")[1])["words"] == 5
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=10) == ("returned\n", "")


def test_a_bad_port_or_missing_extra_is_told_before_the_model_is_read():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"Port {port} is in use" in run("explore", "absent", "--port", port, status=2).stderr
    assert "65535" in run("explore", "absent", "--port", 70000, status=2).stderr
    hidden = python("sys.modules['uvicorn'] = None; from hanvec.cli import main; main()")
    assert "pip install uvicorn" in run("explore", "absent", command=hidden, status=1).stderr


def test_other_commands_do_not_import_it(model):
    command = python("from hanvec.cli import main; main(); print(*sys.modules)")
    imported = set(run("similar", model, "小猫", command=command).stdout.split())
    assert "hanvec.vectors" in imported
    assert not imported & {"hanvec.explorer", "starlette", "uvicorn", "plotly"}
