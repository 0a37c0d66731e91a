"""Pairs of texts, written in each format that people keep them in."""

import csv
import io
from xml.sax.saxutils import escape

from translate.storage.mo import mofile
from translate.storage.pypo import pofile


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def tmx(pairs, labels=("eo", "en")):
    units = (
        "".join(
            f'<tuv xml:lang="{label}"><seg>{escape(text)}</seg></tuv>'
            for label, text in zip(labels, pair, strict=True)
        )
        for pair in pairs
    )
    body = "\n".join(f"<tu>{unit}</tu>" for unit in units)
    return f'<tmx version="1.4"><header srclang="{labels[0]}"/><body>{body}</body></tmx>'.encode()


def xliff(pairs, version=1, labels=("eo", "en")):
    units = [f"<source>{escape(s)}</source><target>{escape(t)}</target>" for s, t in pairs]
    if version == 1:
        body = "".join(f"<trans-unit>{unit}</trans-unit>" for unit in units)
        head = '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        file = '<file source-language="{}" target-language="{}">'.format(*labels)
        return f"{head}{file}<body>{body}</body></file></xliff>".encode()
    body = "".join(f"<unit><segment>{unit}</segment></unit>" for unit in units)
    head = '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="{}" trgLang="{}">'
    return f"{head.format(*labels)}<file>{body}</file></xliff>".encode()


def catalogue(pairs, language, compiled=False):
    """The first of each pair is the msgid."""
    store = mofile() if compiled else pofile()
    store.updateheader(add=True, Language=language, Content_Type="text/plain; charset=UTF-8")
    for message, translation in pairs:
        store.addsourceunit(message).target = translation
    return bytes(store)
