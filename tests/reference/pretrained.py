"""What the pretrained feature and aligner compute, in the plainest way."""

from itertools import product

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer


def log_probability(folder, source, target, prompt="", source_language=None, target_language=None):
    """The score of one pair of texts by the loss of transformers, with no cache and no batch."""
    codes = {"src_lang": source_language, "tgt_lang": target_language} if source_language else {}
    tokenizer = AutoTokenizer.from_pretrained(folder, **codes)
    if AutoConfig.from_pretrained(folder).is_encoder_decoder:
        inputs = tokenizer(prompt + source, text_target=target, return_tensors="pt")
        logits = AutoModelForSeq2SeqLM.from_pretrained(folder)(**inputs).logits
        ids, given = inputs["labels"][0], 1 if codes else 0
    else:
        prompt = prompt.format(source=source)
        ids = torch.tensor(tokenizer(f"{prompt}{target}\n")["input_ids"])
        inputs = torch.cat([torch.tensor([tokenizer.bos_token_id]), ids[:-1]])
        logits = AutoModelForCausalLM.from_pretrained(folder)(inputs[None]).logits
        given = len(tokenizer(prompt.rstrip(" "))["input_ids"])
    return logits[0].log_softmax(1)[range(len(ids)), ids][given:].sum().item()


def attend(queries, keys, values, rows, bias):
    mixed = torch.empty_like(queries)
    for prefix, query in np.ndindex(queries.shape[:2]):
        seen = rows[prefix], query // (queries.shape[1] // keys.shape[1])
        scores = keys[seen].float() @ queries[prefix, query] + bias[prefix, query]
        mixed[prefix, query] = scores.softmax(0) @ values[seen].float()
    return mixed


def link_posteriors(emissions, jump_weight, null):
    """Sum over every alignment. A row that stays unlinked keeps the position of the row before."""
    rows, columns = emissions.shape
    posteriors, total = np.zeros((rows, columns)), 0

    def jump(origin, column):
        return jump_weight(column - origin) / sum(jump_weight(n - origin) for n in range(columns))

    for positions, linked in product(
        product(range(columns), repeat=rows), product((False, True), repeat=rows)
    ):
        weight = 1
        for row, (origin, column) in enumerate(zip((-1, *positions), positions, strict=False)):
            if linked[row]:
                weight *= jump(origin, column) * emissions[row, column]
            else:
                weight *= null * (column == origin if row else jump(origin, column))
        total += weight
        posteriors[range(rows), positions] += weight * np.array(linked)
    return posteriors / total
