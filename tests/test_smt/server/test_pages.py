"""The workbench, the description of the API and the report, in headless Chromium."""

import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright
from support.random_system import use_chart
from support.server import serving, serving_in_thread
from support.toy_corpus import EXPERIMENT, write_toy_corpus

import smt
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from decoder.model.config import Languages
from smt.translating.results import WordConfidence

pytestmark = pytest.mark.slow

MARKUP = '<script>document.title="ran"</script> <img src="x" onerror="document.title=1">'


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """Fails if the page reports an error, or requests anything from another address."""
    page, errors, addresses = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    assert not errors
    site = page.url.removesuffix("docs")
    assert all(address.removeprefix("blob:").startswith(site) for address in addresses)
    page.close()


def test_the_page_draws_a_chart_derivation_as_a_tree(page, model):
    use_chart(model)
    with serving(model) as port:
        page.goto(f"http://127.0.0.1:{port}/")
        page.fill("#line", "mia Zebro granda vidas")
        inverted = page.locator("#phrases > .straight > ol > .inverted > ol > .phrase .target")
        expect(inverted).to_have_text(["big", "Zebro"])


def test_the_page_shows_a_translation_and_its_phrases(page, toy):
    with serving(toy / "model", "--max-words", 20) as port:
        page.goto(f"http://127.0.0.1:{port}/")
        page.get_by_label("Sentence to translate").fill("hundo")
        expect(page.locator("#translation")).to_have_text("dog")
        expect(page.locator("#phrases .alternatives li").first).to_have_text("dog eats")
        expect(page.locator("#runners-up")).to_contain_text("dog eats")

        page.fill("#line", MARKUP)
        page.keyboard.press("Enter")
        expect(page.locator("#translation")).to_have_text(MARKUP)
        assert (page.title(), page.locator("main script, img").count()) == ("hybrid-smt", 0)

        page.fill("#line", "la " * 21)
        expect(page.get_by_role("alert")).to_contain_text("over 20 tokens")
        expect(page.locator("#result")).to_be_hidden()


CATALOGUE = f"""\
msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\\n"

msgid "La kato."
msgstr "Puss."

#. A comment <script>document.title="ran"</script>
msgid "La vulpo unu muso vidas."
msgstr ""

msgid "Mia hundo la vulpo aŭdas."
msgstr ""

#, python-format
msgid "La kato %s vidas."
msgstr ""

msgid "{MARKUP.replace('"', "'")}"
msgstr ""
"""


def open_file(page, port, name, text):
    page.goto(f"http://127.0.0.1:{port}/")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open a file").press("Enter")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    return page.locator("#segments > li")


def doubting(word, translator):
    """Makes the translator doubt this word and no other, whatever its own estimates are."""
    results_read = translator.results_read

    def doubted(result):
        places = re.finditer(r"\w+", result.text)
        words = [WordConfidence(*place.span(), float(place[0] != word)) for place in places]
        return replace(result, word_confidences=words)

    translator.results_read = lambda lines: list(map(doubted, results_read(lines)))


def test_a_file_is_corrected_and_downloaded_from_the_keyboard(page, learner):
    doubting("vulpo", learner)
    with serving_in_thread(learner, learn=True) as port:
        rows, keyboard = open_file(page, port, "fables.po", CATALOGUE), page.keyboard
        editor, completion = page.locator("textarea"), page.locator(".completion")
        expect(rows.nth(2).locator(".target")).to_have_text("My dog hears the vulpo.")
        expect(rows.nth(2).locator("mark")).to_have_text("vulpo")
        expect(page.get_by_label("Translation of segment 2")).to_be_focused()

        keyboard.press("Control+a")
        keyboard.type("The vixen s")
        expect(completion).to_have_text("ees one mouse.")
        keyboard.press("Tab")
        expect(editor).to_have_value("The vixen sees ")
        keyboard.press("End")
        keyboard.press("Enter")
        expect(page.get_by_label("Translation of segment 3")).to_have_value(
            "My dog hears the vixen."
        )
        expect(rows.nth(1)).to_contain_text("Confirmed")

        keyboard.press("Alt+ArrowUp")
        expect(page.locator("#matches li").first).to_contain_text("The vixen sees one mouse.")
        keyboard.press("Control+k")
        keyboard.type("vulpo\n")
        expect(page.locator("#examples mark")).to_have_text(["vulpo", "vixen"])
        keyboard.press("Escape")
        keyboard.press("Alt+ArrowDown")
        keyboard.press("Alt+ArrowDown")
        editor.fill("The cat sees.")
        keyboard.press("Enter")
        expect(rows.nth(3)).to_contain_text("The translation lacks %s")
        editor.fill("The cat spots %s.")

        markup = MARKUP.replace('"', "'")
        expect(rows.nth(4).locator(".text")).to_have_text([markup, markup])
        with page.expect_download() as download:
            keyboard.press("Control+s")
        assert (page.title(), page.locator("main script, img").count()) == ("hybrid-smt", 0)
    assert download.value.suggested_filename == "fables.po"
    entries = download.value.path().read_text().split("\n\n")[1:]
    targets = ["Puss.", "The vixen sees one mouse.", "My dog hears the vixen.", "The cat spots %s."]
    assert [entry.partition("msgstr ")[2] for entry in entries[:4]] == [f'"{t}"' for t in targets]
    assert ["fuzzy" in entry for entry in entries[:4]] == [False, False, True, True]


def test_a_right_to_left_language_and_files_that_are_refused(page, learner):
    learner.languages = Languages(source="eo", target="ar")
    with serving_in_thread(learner, max_words=20) as port:
        open_file(page, port, "notes.pdf", "La kato.")
        expect(page.get_by_role("alert")).to_contain_text("PDF is not a format")
        rows = open_file(page, port, "notes.txt", f"La kato.\n{'la ' * 21}\nMia %(name)s.\n")
        expect(rows.nth(1)).to_contain_text("over 20 tokens")
        expect(rows.nth(2).locator(".target")).to_have_text("My %(name)s.")
        expect(rows.nth(2).locator(".target bdi[dir=ltr]")).to_have_text("%(name)s")
        expect(page.locator("textarea")).to_have_css("direction", "rtl")
        expect(rows.nth(2).locator(".source .text")).to_have_css("direction", "ltr")
        expect(page.get_by_role("status")).to_contain_text("--learn")


def test_the_description_of_the_api_lets_a_route_be_tried(page, learner):
    with serving_in_thread(learner) as port:
        page.goto(f"http://127.0.0.1:{port}/docs")
        route = page.locator("details", has_text="POST /complete")
        route.locator("summary").click()
        expect(route).to_contain_text("What the translator has typed.")
        route.get_by_role("textbox").fill('{"line": "La kato.", "prefix": "The c"}')
        route.get_by_role("button", name="Send").click()
        expect(route.locator("pre")).to_contain_text('"completion": "at."')


@pytest.mark.parametrize("features", ["[]", "{nnjm: {epochs: 2, hidden: 16}}"])
def test_the_report_shows_the_run(page, tmp_path, features):
    write_toy_corpus(tmp_path, raw=True)
    for path in tmp_path.glob("test.*"):
        write_lines(path, [*read_lines(path)[:5], f"{MARKUP} Zebro"])
    (tmp_path / "experiment.yaml").write_text(f"{EXPERIMENT}features: {features}\n")
    systems = smt.run(tmp_path / "experiment.yaml", threads=1)["systems"]
    page.goto((tmp_path / "out/report.html").as_uri())
    for system in systems.values():
        expect(page.locator("table").first).to_contain_text(f"{system['bleu']:.2f}")
    expect(page.locator(".words")).to_contain_text("Zebro")
    assert (page.title(), page.locator("script, img").count()) == ("eo to en", 0)
    if "hybrid" in systems:
        assert page.locator("figure", has_text="Training nnjm").locator("circle").count() == 2
        expect(page.locator("body")).to_contain_text("paired bootstrap")
    else:
        example = page.locator("article", has_text=MARKUP).first
        example.get_by_text("Alignment").click()
        expect(example.locator("svg").get_by_text("<script>").first).to_be_visible()
