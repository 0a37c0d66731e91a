"""Texts as the ids that a network reads, for the two families of network.

An encoder-decoder reads the prompt and the source in its encoder. Its decoder reads a *lead*, which
is a start token and perhaps the target's language, and then the translation. A causal LM has no
encoder, and its lead holds the prompt.
"""

from collections.abc import Sequence
from typing import Any

from decoder import Ragged, UserError
from neural_features.pretrained.options import UseOptions

_SOURCE = "{source}"
_LONGEST = 1024  # For networks that state no limit, or a limit too large for a search's memory.


class Subwords:
    reads_source: bool
    end: int

    def __init__(self, tokenizer: Any, config: Any, options: UseOptions) -> None:
        self.tokenizer, self._prompt = tokenizer, options.prompt
        self.unknown: int = -1 if tokenizer.unk_token_id is None else tokenizer.unk_token_id
        self._longest = min(getattr(config, "max_position_embeddings", None) or _LONGEST, _LONGEST)
        # The most subwords of a translation that the network reads, counting its end.
        self.room = self._longest // 2

    @staticmethod
    def of(tokenizer: Any, config: Any, options: UseOptions) -> "Subwords":
        family = _OfEncoderDecoder if config.is_encoder_decoder else _OfCausalModel
        return family(tokenizer, config, options)

    def encoder_inputs(self, sources: Sequence[str]) -> Ragged:
        return Ragged.of([] for _ in sources)

    def leads(self, sources: Sequence[str]) -> Ragged:
        raise NotImplementedError

    def targets(self, texts: Sequence[str]) -> list[list[int]]:
        """The ids of translations, without the lead and the end."""
        return self._ids(text_target=list(texts), add_special_tokens=False) if texts else []

    def text(self, ids: Sequence[int]) -> str:
        return str(self.tokenizer.decode(ids, skip_special_tokens=True)).strip()

    def _ids(self, **arguments: Any) -> list[list[int]]:
        encoded = self.tokenizer(**arguments, return_attention_mask=False, verbose=False)
        ids: list[list[int]] = encoded["input_ids"]
        return ids


class _OfEncoderDecoder(Subwords):
    reads_source = True

    def __init__(self, tokenizer: Any, config: Any, options: UseOptions) -> None:
        super().__init__(tokenizer, config, options)
        _set_languages(tokenizer, options)
        if _SOURCE not in self._prompt:
            self._prompt += _SOURCE
        self.end = tokenizer.eos_token_id
        (empty,) = self._ids(text_target=[""])
        start = getattr(config, "decoder_start_token_id", None)
        self._lead = [tokenizer.pad_token_id if start is None else start]
        self._lead += empty[: empty.index(self.end)] if self.end in empty else []
        self.room = self._longest - len(self._lead)

    def encoder_inputs(self, sources: Sequence[str]) -> Ragged:
        texts = [self._prompt.replace(_SOURCE, source) for source in sources]
        return Ragged.of(self._ids(text=texts, truncation=True, max_length=self._longest))

    def leads(self, sources: Sequence[str]) -> Ragged:
        return Ragged.of(self._lead for _ in sources)


class _OfCausalModel(Subwords):
    def __init__(self, tokenizer: Any, config: Any, options: UseOptions) -> None:
        super().__init__(tokenizer, config, options)
        self.reads_source = _SOURCE in self._prompt
        # A space belongs to the subword after it, so the prompt hands its last space on.
        self._space = " " * self._prompt.endswith(" ")
        self._prompt = self._prompt.removesuffix(" ")
        if tokenizer.eos_token_id is None:
            raise UserError(f"{config.name_or_path} writes no text; name a network that does")
        has_start = tokenizer.bos_token_id is not None
        self._start = tokenizer.bos_token_id if has_start else tokenizer.eos_token_id
        # A sentence ends with its line. An LM expects the end token only after a whole document.
        newline = super().targets(["a\n"])[0][-1]
        self.end = newline if tokenizer.decode([newline]) == "\n" else tokenizer.eos_token_id

    def leads(self, sources: Sequence[str]) -> Ragged:
        prompts = super().targets([self._prompt.replace(_SOURCE, source) for source in sources])
        return Ragged.of([self._start, *ids[1 - self.room :]] for ids in prompts)

    def targets(self, texts: Sequence[str]) -> list[list[int]]:
        return super().targets([text and self._space + text for text in texts])


def _set_languages(tokenizer: Any, options: UseOptions) -> None:
    """Tell a tokeniser of many languages, as M2M-100 and NLLB have, which two are meant."""
    given = {"source_language": options.source_language, "target_language": options.target_language}
    if not hasattr(tokenizer, "src_lang"):
        if any(given.values()):
            raise UserError("this network takes no language codes; name languages in its prompt")
        return
    codes = getattr(tokenizer, "lang_code_to_id", None) or tokenizer.extra_special_tokens
    for option, code in given.items():
        if code not in codes:
            alike = [known for known in codes if code and known.startswith(code[:2])]
            examples = ", ".join(map(str, (alike or list(codes))[:8]))
            raise UserError(f"set {option} to one of the network's codes, such as {examples}")
    tokenizer.src_lang, tokenizer.tgt_lang = given.values()
