import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.in_process import run_smt
from support.server import ask, serving

import smt
from decoder.files.lines import read_lines
from smt.server.batching import Batcher, QueueFull

BAD_REQUESTS = [
    ({"lines": "la kato"}, 422, "body.lines: Input should be a valid list"),
    ({"lines": [], "glosary": []}, 422, "body.glosary"),
    ({"lines": ["\ud800"]}, 422, "body.lines.0"),
    ({"lines": [], "glossary": [{"source": "a", "target": ""}]}, 422, "term 1: 'a' lacks"),
    ("{", 422, "JSON decode error"),
    ({"lines": ["la " * 101]}, 413, "over 100 tokens"),
    ({"lines": [""] * 101}, 413, "over 100 tokens"),
]


@pytest.fixture(scope="module")
def port(toy):
    with serving(toy / "model", "--max-words", 100) as port:
        yield port


@pytest.mark.slow
def test_clients_get_what_decode_gives_among_bad_requests(toy, port, tmp_path):
    lines = [*read_lines(toy / "train.eo"), "", "a\nb"]
    expected = run_smt(
        tmp_path, "decode", toy / "model", stdin=(toy / "train.eo").read_bytes()
    ).splitlines()

    def client(index):
        body, status, message = BAD_REQUESTS[index % len(BAD_REQUESTS)]
        refusal = ask(port, "/translate", body)
        assert (refusal[0], message in refusal[1]["detail"]) == (status, True), refusal
        return ask(port, "/translate", {"lines": lines[index : index + 2]})[1]["translations"]

    with ThreadPoolExecutor(32) as clients:
        answers = list(clients.map(client, range(0, len(lines), 2)))
    assert [text for texts in answers for text in texts] == [*expected, "", "a b"]
    assert ask(port, "/health")[1]["waiting_tokens"] == 0


@pytest.mark.slow
def test_a_large_body_is_refused_announced_or_not(port):
    assert ask(port, "/translate", "", **{"Content-Length": str(10**9)})[0] == 413
    assert ask(port, "/translate", iter([b" " * (2**18 + 1)]))[0] == 413


@pytest.mark.slow
def test_a_request_has_its_own_terms(port):
    terms = [{"source": "kato", "target": "lion"}]
    assert ask(port, "/explain", {"line": "la kato", "glossary": terms})[1]["text"] == "the lion"
    assert ask(port, "/translate", {"lines": ["la kato"]}) == (200, {"translations": ["the cat"]})


@pytest.mark.slow
def test_the_api_describes_itself(port):
    paths = ask(port, "/openapi.json")[1]["paths"]
    assert {path for path in paths if path.count("/") == 1} == {
        *("/translate", "/explain", "/health"),
        *("/complete", "/learn", "/matches", "/examples"),
    }
    assert ask(port, "/health")[1]["limits"]["request_tokens"] == 100


@pytest.mark.slow
def test_a_port_that_is_taken_is_named(toy, port, cli):
    assert "try another --port" in cli("serve", toy / "model", "--port", port, fails=True)


def test_waiting_requests_share_a_batch_and_fail_alone(toy):
    read, batches, go_on = smt.Translator(toy / "model").read, [], threading.Event()

    def translate(lines):
        batches.append([line.text for line in lines])
        go_on.wait()
        if "bad" in batches[-1]:
            raise ValueError("bad")
        return [text.upper() for text in batches[-1]]

    async def clients():
        batcher = Batcher(translate, batch_size=2, queue_size=5)
        answers = [batcher.translate(read([text])) for text in ("a", "b", "bad", "c", "d")]
        try:
            with pytest.raises(QueueFull):
                batcher.translate(read(["e"]))
        finally:
            go_on.set()
        return await asyncio.gather(*answers, return_exceptions=True)

    outcomes = asyncio.run(clients())
    assert isinstance(outcomes.pop(2), ValueError)
    assert outcomes == [["A"], ["B"], ["C"], ["D"]]
    assert batches == [["a", "b"], ["bad", "c"], ["bad"], ["c"], ["d"]]


def test_the_next_batch_does_not_wait_for_the_event_loop(toy):
    lines, sizes, both_done = smt.Translator(toy / "model").read(["kato"]), [], threading.Event()

    def translate(lines):
        sizes.append(len(lines))
        if len(sizes) == 2:
            both_done.set()
        return [line.text for line in lines]

    async def clients():
        batcher = Batcher(translate, batch_size=11, queue_size=100)
        answers = [batcher.translate(lines) for _ in range(21)]
        await asyncio.sleep(0)
        assert both_done.wait(60)  # This blocks the event loop.
        return await asyncio.gather(*answers)

    assert asyncio.run(clients()) == [["kato"]] * 21
    assert sizes == [11, 10]
