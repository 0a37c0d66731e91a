"""No request freezes the server, and none is served for nobody."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
from support.server import ask, serving_in_thread

import smt
from decoder.model.config import Languages
from smt.translating.glossary import Glossary

pytestmark = pytest.mark.slow


class Held:
    """Stands in for a method of a translator, and records its lines. A call waits for `go_on`."""

    def __init__(self, translator, name):
        self.method, self.calls, self.go_on = getattr(translator, name), [], threading.Event()
        setattr(translator, name, self)

    def __call__(self, lines, *arguments, **options):
        self.calls.append([getattr(line, "text", line) for line in lines])
        assert self.go_on.wait(60)
        return self.method(lines, *arguments, **options)


@pytest.fixture
def translator(toy):
    translator = smt.Translator(toy / "model", threads=1)
    translator.languages = Languages(source="eo", target="en")
    return translator


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("the server never reached the state")


def waiting_tokens(port):
    return ask(port, "/health")[1]["waiting_tokens"]


def test_long_runs_of_marks_or_flags_are_refused_unread(translator):
    reading = Held(translator, "read")
    reading.go_on.set()
    with serving_in_thread(translator) as port:
        for text in ("🇫🇷" * 10_000, "a" + "\u0301\u0323" * 10_000):
            term = {"source": "kato", "target": text}
            for body in ({"lines": [text]}, {"lines": ["kato"], "glossary": [term]}):
                status, refusal = ask(port, "/translate", body)
                assert (status, "over 256 combining marks" in refusal["detail"]) == (422, True)
        assert reading.calls == []
        flags = " ".join(["🇫🇷" * 128] * 2)
        assert ask(port, "/translate", {"lines": [flags]}) == (200, {"translations": [flags]})


@pytest.mark.parametrize(
    "terms",
    [
        [{"source": "kato", "target": f"t{number}", "mode": "offer"} for number in range(100)],
        [{"source": "kato " * size, "target": "tt", "mode": "offer"} for size in range(1, 60)],
        [{"source": "kato", "target": "t " * 200}],
    ],
    ids=["many offers", "nested terms", "a long translation"],
)
def test_a_glossary_cannot_multiply_the_work(translator, terms, monkeypatch):
    matches, find = [], Glossary.matches

    def counted(*arguments):
        for match in find(*arguments):
            matches.append(match)
            yield match

    monkeypatch.setattr(Glossary, "matches", counted)
    with serving_in_thread(translator, max_words=500) as port:
        status, refusal = ask(port, "/translate", {"lines": ["kato " * 10] * 50, "glossary": terms})
        assert (status, "over 5,000 characters" in refusal["detail"]) == (413, True)
        assert 0 < len(matches) <= 5001
        assert ask(port, "/translate", {"lines": ["la kato"], "glossary": terms})[0] == 200


@pytest.mark.parametrize("slow_step", ["read", "translate_read"])
def test_health_and_refusals_do_not_wait_for_a_request(translator, slow_step):
    held = Held(translator, slow_step)
    with serving_in_thread(translator, 10, 10) as port, ThreadPoolExecutor(1) as client:
        padding = " " * 500  # A shorter request would be read without a thread.
        answer = client.submit(ask, port, "/translate", {"lines": [f"la{padding}kato"]})
        wait_until(lambda: held.calls)
        assert waiting_tokens(port) == (10 if slow_step == "read" else 2)
        assert ask(port, "/translate", {"lines": ["la " * 11]})[0] == 413
        assert ask(port, "/translate", {"lines": ["la " * 9 + padding]})[0] == 503
        held.go_on.set()
        assert answer.result() == (200, {"translations": ["the cat"]})


def test_a_request_whose_client_has_left_is_dropped(translator):
    held = Held(translator, "translate_read")
    with serving_in_thread(translator) as port, ThreadPoolExecutor(1) as client:
        answer = client.submit(ask, port, "/translate", {"lines": ["kato"]})
        wait_until(lambda: held.calls)
        for route, body in {
            "/translate": {"lines": ["hundo"]},
            "/explain": {"line": "la"},
            "/matches": {"line": "la"},
            "/libretranslate/translate": {"q": "hundo", "source": "eo", "target": "en"},
            "/apertium/translate": {"q": "hundo", "langpair": "eo|en"},
        }.items():
            with closing(HTTPConnection("127.0.0.1", port)) as leaver:
                headers = {"Content-Type": "application/json"}
                leaver.request("POST", route, json.dumps(body), headers)
                wait_until(lambda: waiting_tokens(port) == 2)
            wait_until(lambda: waiting_tokens(port) == 1)
        held.go_on.set()
        assert answer.result()[0] == ask(port, "/translate", {"lines": ["muso"]})[0] == 200
    assert held.calls == [["kato"], ["muso"]]
