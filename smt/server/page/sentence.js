// The form for trying one sentence, which shows why the sentence is translated as it is.

import { byId, element, inLanguage, LatestQuestion, report } from "./elements.js";
import { badge } from "./segment.js";

const PAUSE_MS = 250;
const ORIGINS = {
  glossary: "glossary",
  protected: "kept as it is",
  unknown: "unknown word",
  network: "from a network",
  negation: "added to keep a negation",
};

const tokens = (tag, className, words) =>
  element(tag, className, element("bdi", "", words.join(" ") || "∅"));

const row = (text, score) =>
  element("tr", "", tokens("td", "", [text]), element("td", "score", score.toFixed(2)));

// An ellipsis stands where a preordered phrase skips words of the sentence.
function sourceWords({ start, stop, source, gaps }) {
  const places = [...Array(stop - start).keys()].filter((at) => !gaps.includes(at));
  return source.map((word, n) => (gaps.includes(places[n] - 1) ? `… ${word}` : word));
}

function phraseCard(phrase) {
  const options = phrase.origin === "protected" ? [] : phrase.alternatives;
  const alternatives = options.map((option) => tokens("li", "", option.words));
  return element(
    "li",
    `phrase ${phrase.origin}`,
    tokens("div", "source", sourceWords(phrase)),
    tokens("div", "target", phrase.words),
    element("small", "", ORIGINS[phrase.origin] ?? ""),
    element("ul", "alternatives", ...alternatives),
  );
}

// The cards of the phrases. After a chart search, they are nested in the brackets of its tree.
function phraseTree({ phrases, brackets }) {
  const open = [{ stop: phrases.length, parts: element("ol", "") }];
  let next = 0;
  phrases.forEach((phrase, place) => {
    while (open.at(-1).stop <= place) open.pop();
    for (; brackets[next]?.start === place; next += 1) {
      const { order, stop } = brackets[next];
      const parts = element("ol", "");
      open.at(-1).parts.append(element("li", `bracket ${order}`, element("small", "", order), parts));
      open.push({ stop, parts });
    }
    open.at(-1).parts.append(phraseCard(phrase));
  });
  return open[0].parts.children;
}

function show(explanation) {
  const { origin, match, confidence } = explanation;
  inLanguage("target", byId("translation")).textContent = explanation.text;
  byId("origin").replaceChildren(badge({ origin, percent: match?.percent, confidence }));
  byId("phrases").replaceChildren(...phraseTree(explanation));
  byId("runners-up").replaceChildren(
    ...explanation.runners_up.map((rival) => row(rival.text, rival.total - explanation.total)),
  );
  byId("features").replaceChildren(
    ...explanation.features.map((feature) => row(feature.name, feature.share)),
    row("total", explanation.total),
  );
}

const question = new LatestQuestion();
let timer;

export async function translate() {
  clearTimeout(timer);
  question.abandon();
  const line = byId("line").value;
  const outcome = line.trim() ? await question.ask("explain", { line }).catch((error) => error) : null;
  const failed = outcome instanceof Error;
  report(failed ? `No translation: ${outcome.message}` : "");
  byId("result").hidden = failed || !outcome;
  if (!byId("result").hidden) show(outcome);
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  translate();
});
byId("line").addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(translate, PAUSE_MS);
});
