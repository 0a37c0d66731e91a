"""The tables of pretrained networks by name, each with its group on the page and its title."""

from scripts.bench.pretrained import alignment, translation

TABLES = {
    "django-cms": ("pretrained", "django CMS, en-de", translation.django_table),
    "regulations": ("pretrained", "Regulations, first 2,000 pairs", translation.regulations_table),
    "guarantees": ("pretrained-use", "What survives", translation.guarantee_table),
    "speed": ("pretrained-use", "Translating the catalogue", translation.speed_table),
    "multi30k": ("causal-lm", "Multi30k as raw text, de-en", translation.causal_table),
    "xl-wa": ("encoder", "XL-WA", alignment.xl_wa_table),
    "hansards": ("encoder", "Hansards", alignment.hansards_table),
    "mafand-zu": ("encoder-bleu", "MAFAND, en-zu", alignment.zulu_table),
    "misaligned": ("misaligned", "Pairs that `smt misaligned` lists", alignment.mismatch_table),
}
