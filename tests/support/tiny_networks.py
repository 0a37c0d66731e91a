"""Hugging Face networks of each family, with random weights and vocabularies of the toy corpus."""

import io
import json

import sentencepiece
import torch
import transformers as hf
from tokenizers.pre_tokenizers import ByteLevel

from support.toy_corpus import toy_lines

_SOURCES, _TARGETS = toy_lines(60, 0, raw=True)
_WORDS = sorted({word.strip(".") for line in _SOURCES + _TARGETS for word in line.split()})
_LETTERS = sorted({*"".join(_WORDS), *"X12.:[]"})
_BART = {
    "d_model": 32,
    "max_position_embeddings": 64,
    "init_std": 0.3,
    **{
        f"{half}_{name}": value
        for half in ("encoder", "decoder")
        for name, value in {"layers": 2, "attention_heads": 2, "ffn_dim": 32}.items()
    },
}
# The options that each family needs as a feature.
OPTIONS = {
    "t5": {"prompt": "to English: "},
    "marian": {},
    "m2m100": {"source_language": "es", "target_language": "en"},
    "nllb": {"source_language": "epo_Latn", "target_language": "eng_Latn"},
    "gpt2": {},
    "llama": {"prompt": "Esperanto: {source}\nEnglish: "},
}


def _t5(_):
    pieces = [(f"▁{word}", -1.0) for word in _WORDS] + [(each, -5.0) for each in ["▁", *_LETTERS]]
    special = [(token, 0.0) for token in ("<pad>", "</s>", "<unk>")]
    tokenizer = hf.T5Tokenizer(special + pieces, extra_ids=0)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 2, "num_heads": 2}
    config = hf.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes)
    return hf.T5ForConditionalGeneration(config), tokenizer


def _sentencepiece_files(folder, special):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*_SOURCES, *_TARGETS, *_LETTERS]),
        model_writer=(written := io.BytesIO()),
        vocab_size=150,
        model_type="bpe",
        num_threads=1,
        minloglevel=2,
    )
    (folder / "pieces").write_bytes(written.getvalue())
    model = sentencepiece.SentencePieceProcessor(model_proto=written.getvalue())
    pieces = special + [model.id_to_piece(number) for number in range(3, len(model))]
    (folder / "ids").write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
    return str(folder / "pieces"), str(folder / "ids")


def _marian(folder):
    pieces, ids = _sentencepiece_files(folder, ["</s>", "<unk>", "<pad>"])
    tokenizer = hf.MarianTokenizer(pieces, pieces, ids)
    special = {"eos_token_id": 0, "pad_token_id": 2, "decoder_start_token_id": 2}
    config = hf.MarianConfig(vocab_size=len(tokenizer), **special, **_BART)
    return hf.MarianMTModel(config), tokenizer


def _m2m100(folder):
    pieces, ids = _sentencepiece_files(folder, ["<s>", "<pad>", "</s>", "<unk>"])
    network = hf.M2M100ForConditionalGeneration(hf.M2M100Config(vocab_size=260, **_BART))
    return network, hf.M2M100Tokenizer(ids, pieces)


def _nllb(_):
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "▁", *_LETTERS, "▁t", "he"]
    tokenizer = hf.NllbTokenizer(
        {token: number for number, token in enumerate(tokens)},
        [("▁", "t"), ("h", "e")],
        extra_special_tokens=["epo_Latn", "eng_Latn"],
    )
    config = hf.M2M100Config(vocab_size=len(tokenizer), **_BART)
    return hf.M2M100ForConditionalGeneration(config), tokenizer


def _bytes():
    tokens = ["<|endoftext|>", *sorted(ByteLevel.alphabet()), "Ġt", "he"]
    return hf.GPT2Tokenizer({token: n for n, token in enumerate(tokens)}, [("Ġ", "t"), ("h", "e")])


def _gpt2(_):
    sizes = {"n_embd": 32, "n_layer": 2, "n_head": 2, "n_positions": 128, "initializer_range": 0.3}
    config = hf.GPT2Config(vocab_size=259, bos_token_id=0, eos_token_id=0, **sizes)
    return hf.GPT2LMHeadModel(config), _bytes()


def _llama(_):
    sizes = {"hidden_size": 64, "intermediate_size": 32, "num_hidden_layers": 1}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.2}
    config = hf.LlamaConfig(vocab_size=259, max_position_embeddings=160, **sizes, **heads)
    return hf.LlamaForCausalLM(config), _bytes()


def _bert(_):
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokens = [*special, *_WORDS, *_LETTERS, *(f"##{letter}" for letter in _LETTERS)]
    tokenizer = hf.BertTokenizer({token: n for n, token in enumerate(tokens)}, do_lower_case=False)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = hf.BertConfig(
        vocab_size=len(tokens), num_hidden_layers=2, max_position_embeddings=20, **sizes
    )
    network = hf.BertModel(config)
    network.embeddings.word_embeddings.weight.data *= 20  # A word counts for more than its place.
    return network, tokenizer


_FAMILIES = {
    "t5": _t5,
    "marian": _marian,
    "m2m100": _m2m100,
    "nllb": _nllb,
    "gpt2": _gpt2,
    "llama": _llama,
    "bert": _bert,
}


def write_network(family, parent):
    """Returns the network's folder, which is written only once."""
    if not (folder := parent / family).exists():
        torch.manual_seed(1)
        for part in _FAMILIES[family](parent):
            part.save_pretrained(folder)
    return folder
