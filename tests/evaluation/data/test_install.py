"""`make data`, against a server that the test starts."""

import gzip
import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ccg.errors import RolecallError
from evaluation.data import install as data

SKELETON = """\
x/web/00/a.xml  0  0  [WORD]  DT   (TOP(NP*  -     -        (ARG0*
x/web/00/a.xml  0  1  [WORD]  NNS  *)        -     -        *)
x/web/00/a.xml  0  2  [WORD]  VBP  *)        sing  sing.01  (V*)
"""
UD = """\
# sent_id = a-1
# text = The birds sing
1\tThe\tthe\tDET\tDT\t_\t2\tdet\t2:det\t_
2\tbirds\tbird\tNOUN\tNNS\t_\t3\tnsubj\t3:nsubj\t_
3\tsing\tsing\tVERB\tVBP\t_\t0\troot\t0:root\t_
"""
JOINED = """\
web/a.xml 0 0 The DT (TOP(NP* - - (ARG0*
web/a.xml 0 1 birds NNS *) - - *)
web/a.xml 0 2 sing VBP *) sing sing.01 (V*)

"""


def pack(archive, files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(f"{archive.name}-{archive.commit}/{name}")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


@pytest.fixture
def server(monkeypatch):
    """Serves `server.archives`, which maps each archive to its bytes, at `server.url`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths = {f"/{a.repository}/archive/{a.commit}.tar.gz": a for a in local.archives}
            self.send_response(200 if self.path in paths else 404)
            self.end_headers()
            self.wfile.write(local.archives.get(paths.get(self.path), b""))

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.archives, local.url = {}, f"http://127.0.0.1:{local.server_port}"
        threading.Thread(target=local.serve_forever, args=[0.01], daemon=True).start()
        yield local
        local.shutdown()


@pytest.fixture
def toy(server, monkeypatch):
    roles = {
        f"docs/evaluation/ewt.{split}.txt": "web/00/a.xml\nweb/00/lost.xml\n"
        for split in ("train", "test")
    }
    roles["docs/evaluation/ewt.dev.txt"] = "web/00/a.xml.conllu\n"
    roles["data/google/ewt/web/00/a.xml.gold_skel"] = SKELETON
    server.archives[data.ROLES] = pack(data.ROLES, roles)
    server.archives[data.WORDS] = pack(data.WORDS, {"not-to-release/sources/web/a.xml.conllu": UD})
    server.archives[data.FRAMES] = pack(data.FRAMES, {"frames/sing.xml": "<frameset/>", "x": ""})
    digest = hashlib.sha256(JOINED.encode()).hexdigest()
    monkeypatch.setattr(data, "DIGESTS", {"ewt/dev.gold_conll.gz": digest})
    return server


def test_it_joins_installs_and_reports_and_then_needs_no_server(toy, tmp_path):
    tasks = set()
    paths = data.install(tmp_path, base_url=toy.url, progress=lambda task, *_: tasks.add(task))
    assert sorted(p for p in tmp_path.rglob("*") if p.is_file()) == sorted(
        [*paths[:-1], tmp_path / "frames/sing.xml"]
    )
    assert gzip.decompress((tmp_path / "ewt/train.gold_conll.gz").read_bytes()).decode() == JOINED
    heads = gzip.decompress((tmp_path / "ewt/dev.conllu.gz").read_bytes()).decode().splitlines()
    assert [line.split("\t")[10:] for line in heads[2:5]] == [
        ["_", "_"],
        ["_", "ARG0"],
        ["sing.01", "V"],
    ]
    assert {"Downloading propbank-frames", "Joining EWT dev"} <= tasks
    toy.archives.clear()
    assert data.install(tmp_path, base_url=toy.url) == paths


def test_a_file_that_is_there_is_left_alone(toy, tmp_path):
    (tmp_path / "ewt").mkdir()
    (tmp_path / "ewt/dev.conllu.gz").write_text("mine")
    assert all(path.exists() for path in data.install(tmp_path, base_url=toy.url))
    assert (tmp_path / "ewt/dev.conllu.gz").read_text() == "mine"


@pytest.mark.parametrize(
    ("archive", "damage", "message"),
    [
        (data.FRAMES, None, "cannot download"),
        (data.FRAMES, lambda _: b"<html>Sign in</html>", "not a whole"),
        (data.FRAMES, lambda good: good[:-6], "not a whole"),
        (data.FRAMES, lambda _: pack(data.FRAMES._replace(commit="0"), {"frames/a": ""}), "commit"),
        (data.WORDS, lambda _: pack(data.WORDS, {"not-to-release/sources/web/b": ""}), "mirror"),
        (
            data.WORDS,
            lambda _: pack(data.WORDS, {"not-to-release/sources/web/a.xml.conllu": UD.upper()}),
            "checksum",
        ),
    ],
)
def test_a_bad_download_installs_nothing(toy, tmp_path, archive, damage, message):
    good = toy.archives.pop(archive)
    if damage:
        toy.archives[archive] = damage(good)
    with pytest.raises(RolecallError, match=message):
        data.install(tmp_path, base_url=toy.url)
    assert list(tmp_path.iterdir()) == []


def test_the_real_archives_give_the_reference_ewt(server, data_file, tmp_path):
    for archive in (data.ROLES, data.WORDS, data.FRAMES):
        server.archives[archive] = data_file(f"upstream/{archive.name}.tar.gz").read_bytes()
    data.install(tmp_path, base_url=server.url)
    for name in data.DIGESTS.keys() - {"frames"}:
        assert data.digest(tmp_path / name) == data.digest(data_file(name))
