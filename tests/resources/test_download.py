import random
import socket

import pytest

from azmat.resources.pinning import SourceFailed
from azmat.resources.sources import download
from tests.resources.loopback import checksum

CONTENT = random.Random(0).randbytes(600_000)
SHA256 = checksum(CONTENT)


@pytest.fixture
def url(server):
    server.files["/file.zip"] = CONTENT
    return f"{server.url}/file.zip"


def interrupted(server, url):
    """Leave part of the file behind, as a run that was stopped would."""
    server.faults = ["cut", 403]
    with pytest.raises(SourceFailed, match="HTTP 403"):
        download(url, SHA256)
    left = server.ranges()[-1]
    server.requests.clear()
    return left


def test_a_cut_connection_is_continued_where_it_stopped(server, url):
    server.faults = ["cut", "cut"]
    assert download(url, SHA256).read_bytes() == CONTENT
    first, second, third = server.ranges()
    assert first is None
    assert 200_000 < int(second[6:-1]) <= 300_000 < int(third[6:-1])


@pytest.mark.parametrize(
    "faults", [["cut", "no range"], ["cut", "wrong range"], [503, 503, 429], ["hang up"]], ids=str
)
def test_the_file_arrives_whole_even_without_a_checksum(server, url, faults):
    server.faults = list(faults)
    assert download(url).read_bytes() == CONTENT
    assert not server.faults


@pytest.mark.parametrize(
    ("fault", "cause", "attempts"),
    [(503, "HTTP 503", 4), ("no range, cut", "cut", 4), (404, "HTTP 404", 1)],
)
def test_retries_are_bounded(server, url, fault, cause, attempts):
    server.faults = [fault] * 100
    with pytest.raises(SourceFailed, match=cause):
        download(url, SHA256)
    assert len(server.requests) == attempts


@pytest.mark.parametrize(
    ("header", "pause"), [("7", 7), ("Mon, 01 Jan 2001 00:00:00 GMT", 0), ("?", 0)]
)
def test_a_busy_server_is_given_the_time_that_it_asks_for(server, url, monkeypatch, header, pause):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    server.faults, server.retry_after = [429], header
    assert download(url, SHA256).read_bytes() == CONTENT
    assert pauses == [pause]


def test_an_hour_is_not_waited_for(server, url):
    server.faults, server.retry_after = [429], "3600"
    with pytest.raises(SourceFailed, match="HTTP 429; it asks for a wait of 3600 s"):
        download(url, SHA256)


def test_cuts_do_not_count_against_a_download_that_advances(server, url):
    server.faults = [503, 503, "cut", 503, 503, "cut", 503, 503]
    assert download(url, SHA256).read_bytes() == CONTENT


def test_a_later_run_continues_even_from_another_source(server, url):
    left = interrupted(server, url)
    server.files["/elsewhere/file.zip"] = CONTENT
    assert download(f"{server.url}/elsewhere/file.zip", SHA256).read_bytes() == CONTENT
    assert server.ranges() == [left]


def test_a_web_page_is_named_and_does_not_cost_the_part(server, url):
    left = interrupted(server, url)
    server.faults = ["page"]
    with pytest.raises(SourceFailed, match=r"web page in place of file\.zip"):
        download(url, SHA256)
    assert download(url, SHA256).read_bytes() == CONTENT
    assert server.ranges() == [left, left]


@pytest.mark.parametrize("size", [1000, len(CONTENT), len(CONTENT) + 1])
def test_a_damaged_part_is_thrown_away(url, size):
    download(url, SHA256).write_bytes(bytes(size))
    assert download(url, SHA256).read_bytes() == CONTENT


def test_a_wrong_checksum_is_named_and_nothing_is_kept(url, tmp_path):
    with pytest.raises(SourceFailed, match=f"SHA-256 {SHA256}, expected {'0' * 64}"):
        download(url, "0" * 64)
    assert not list((tmp_path / "cache" / "downloads").iterdir())


def test_a_file_that_may_have_changed_is_not_resumed(server, url):
    download(url).write_bytes(b"older")
    assert download(url, resume=False).read_bytes() == CONTENT


def test_no_network_fails_at_once(capsys):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(SourceFailed, match=r"cannot be reached \(Connection refused\)"):
            download(f"http://127.0.0.1:{deaf.getsockname()[1]}/file.zip")
    assert "trying again" not in capsys.readouterr().err
