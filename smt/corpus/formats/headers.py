"""Telling a table's header from its first pair."""

import logging
from collections.abc import Sequence

from decoder.base.errors import UserError
from decoder.model.config import Languages
from smt.corpus.formats.languages import code_of, find, mismatch_remedy, parse_tag

logger = logging.getLogger(__name__)

_SOURCE_NAMES = (
    "source, src, source text, source term, source language, source string, term, original, msgid, "
    "quelle, quelltext, ausgangstext, ausgangssprache, begriff, texte source, langue source, "
    "terme, origen, fuente, texto original, término, origine, originale, termine, origem, termo, "
    "bron, brontekst, źródło, zdroj, källa, kaynak, источник, оригинал, исходный текст, термин, "
    "原文, 源文本, 원문"
)
_TARGET_NAMES = (
    "target, tgt, trg, target text, target term, target language, target string, translation, "
    "msgstr, ziel, zieltext, zielsprache, übersetzung, cible, texte cible, langue cible, "
    "traduction, destino, traducción, destinazione, traduzione, tradução, doel, doeltekst, "
    "vertaling, tłumaczenie, překlad, översättning, çeviri, hedef, перевод, 译文, 譯文, 訳文, 번역"
)
_SIDE_NAMES = [set(names.split(", ")) for names in (_SOURCE_NAMES, _TARGET_NAMES)]
KEY_NAMES = {"id", "key", "context", "location", "identifier"}
_IF_A_PAIR = "if the row is a pair, put the header source,target above it"


def side_columns(
    cells: Sequence[str], languages: Languages | None
) -> tuple[int | None, int | None]:
    """The columns that `cells`, as a header, name as the source and as the target."""
    source, target = find(cells, languages) if languages else (None, None)
    if source == target:
        source = target = None
    names = [" ".join(cell.lower().replace("_", " ").split()) for cell in cells]
    by_name = [
        next((column for column, name in enumerate(names) if name in side_names), None)
        for side_names in _SIDE_NAMES
    ]
    if None not in (source, target) or by_name == [None, None]:
        return source, target
    return source if by_name[0] is None else by_name[0], target if by_name[1] is None else by_name[
        1
    ]


def named_sides(cells: Sequence[str], languages: Languages | None) -> list[int]:
    """The source and the target column if `cells` are a header that names both; else empty."""
    source, target = side_columns(cells, languages)
    return [] if source is None or target is None else [source, target]


def refuse_one_side(cells: Sequence[str], languages: Languages | None, place: str) -> None:
    """A table of keys and the texts of one language has two columns too, but holds no pairs."""
    has_keys = not KEY_NAMES.isdisjoint(map(str.lower, cells))
    if has_keys and side_columns(cells, languages).count(None) == 1:
        raise UserError(
            f"{place}, as a header, names only one language; add the other, or {_IF_A_PAIR}"
        )


def other_language_columns(
    cells: Sequence[str], languages: Languages | None, place: str
) -> list[int]:
    """The columns of a first row that names two languages, though not the two that are wanted.

    Such a row may also be a pair, as German "es" and English "it" are, so the user is always told.
    """
    if sum(len(cell) < 50 for cell in cells if cell) < 2:
        return []
    codes = {
        column: code for column, cell in enumerate(cells) if (code := code_of(cell, languages))
    }
    if len(set(map(parse_tag, codes.values()))) != 2 or len(codes) != 2:
        return []
    labels = [cells[column] for column in codes]
    are_words = all(label.isalpha() and label.islower() and len(label) < 4 for label in labels)
    is_one_language = languages is not None and languages.source == languages.target
    if languages is None or (is_one_language and not are_words):
        logger.warning(
            "%s is taken as a header, with %s as the source and %s as the target; %s",
            *(place, *labels, _IF_A_PAIR),
        )
        return list(codes)
    wanted = {parse_tag(code).language for _, code in languages}
    are_others = wanted.isdisjoint(parse_tag(code).language for code in codes.values())
    # Two spellings of one language may well start with a row such as Slovene "de" and "da".
    if are_words and (are_others or len(wanted) == 1):
        logger.warning(
            "%s is taken as a pair; if '%s' and '%s' name the columns' languages, this is the "
            "wrong file",
            *(place, *labels),
        )
        return []
    raise UserError(
        f"{place}, as a header, holds {' and '.join(labels)}, not {languages.source} and "
        f"{languages.target}; {mismatch_remedy(list(codes.values()), languages)}, or {_IF_A_PAIR}"
    )
