"""The real huggingface_hub client, against a small Hub on loopback."""

import hashlib
import json
import re
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from helpers import DATA, files, run

COMMIT = "1" * 40
_ROUTE = re.compile(
    r"(?:/api/models|/api/resolve-cache/models)?/(?P<name>[^/]+/[^/]+)"
    r"(?:/(?P<action>revision|tree|resolve)/(?P<revision>[^/]+)(?:/(?P<file>.+))?)?"
)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        route = _ROUTE.fullmatch(unquote(urlsplit(self.path).path))
        held = route and self.server.repositories.get(route["name"])
        if not held:
            return self.answer(404, b"{}", {"X-Error-Code": "RepoNotFound"})
        if route["action"] == "resolve":
            content = held[route["file"]]
            tag = hashlib.sha1(content).hexdigest()
            return self.answer(200, content, {"ETag": f'"{tag}"', "X-Repo-Commit": COMMIT})
        data = {"id": route["name"], "sha": COMMIT, "siblings": [{"rfilename": it} for it in held]}
        if route["action"] == "tree":
            data = [
                {"type": "file", "path": name, "size": len(it), "oid": hashlib.sha1(it).hexdigest()}
                for name, it in held.items()
            ]
        return self.answer(200, json.dumps(data).encode(), {})

    do_HEAD = do_GET  # noqa: N815

    def answer(self, status, content, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(model, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        server.repositories = {
            "owner/news": files(model) | {"run_me.py": b"raise SystemExit"},
            "owner/files": {"zh/a.vec": (DATA / "vec_plain.vec").read_bytes()},
        }
        server.run = partial(
            run,
            cwd=tmp_path,
            HF_ENDPOINT=f"http://127.0.0.1:{server.server_port}",
            HF_HOME=tmp_path / "cache",
            HF_HUB_DISABLE_TELEMETRY=1,
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_model_by_name_and_then_from_the_cache(hub, model):
    expected = run("similar", model, "货车").stdout
    assert hub.run("similar", "owner/news", "货车").stdout == expected
    assert not any("run_me" in path for path in hub.asked)
    assert hub.run("similar", "hf://owner/news@v1", "货车").stdout == expected
    assert any(path.startswith("/api/models/owner/news/revision/v1") for path in hub.asked)
    assert hub.run("similar", "owner/news", "货车", HF_HUB_OFFLINE=1).stdout == expected


def test_a_vector_file_in_a_repository(hub):
    assert hub.run("similar", "hf://owner/files/zh/a.vec", "小猫").stdout.split()[1] == "小狗"
    assert "hf://owner/files/FILE" in hub.run("info", "owner/files", status=1).stderr
    assert "Hub did not give it" in hub.run("info", "owner/nothing", status=1).stderr


def test_a_mistyped_path_is_not_sent_to_the_hub(hub, tmp_path):
    (tmp_path / "owner").mkdir()
    for path in ("owner/news", "data/secret.vec", "a/b/c", "./a/b", "news"):
        assert "no such file" in hub.run("info", path, status=1).stderr
    assert not hub.asked
