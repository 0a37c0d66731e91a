"""Training the autoencoder on passages, and giving each rule the mean topic of its sentences."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from decoder import Array, Ragged, Text, UserError
from neural_features.common.stored import FORMAT_VERSION, StoredNetwork
from neural_features.common.units import units_of
from neural_features.common.word_ids import UNKNOWN, WordIds
from neural_features.phrase_vectors.options import VectorOptions
from neural_features.phrase_vectors.topic.encoder import Encoder
from neural_features.phrase_vectors.topic.feature import RULES_FILE
from smt import SubModel, TrainingJob

_MOST_PASSAGES, _DRAWN_WORDS = 20_000, 64
_MOST_RULES, _MOST_TARGET_WORDS = 200_000, 50_000
_PRIOR_COUNT = 5  # A rule's mean topic includes this many sentences of no topic.
_LINES_AT_ONCE = 10_000


class Trainer:
    """Topic vectors: scores how well a phrase pair suits the sentence and the lines before it."""

    needs = ("source", "target", "links")

    class Options(VectorOptions):
        context: int = Field(
            default=30, ge=0, le=200, description="The lines before a sentence that give its topic."
        )
        vocabulary: int = Field(default=5000, ge=1, description="The most words in a bag.")
        epochs: int = Field(default=4, ge=1, description="The most passes over the passages.")
        learning_rate: float = Field(default=0.03, gt=0, description="The peak rate.")

    def train(self, job: TrainingJob, options: Options) -> SubModel:
        assert job.source and job.links
        source_ids = WordIds.most_frequent(job.source, options.vocabulary, options.min_count)
        source = source_ids.encode(job.source)
        weights = _trained_encoder(job, options, source, len(source_ids))
        encoder = Encoder(weights)
        codes = np.concatenate(list(_codes(encoder, source, options.context)))
        weights["centre"] = codes.mean(axis=0)
        topics = encoder.topics(codes)

        units = units_of(job.source, job.target, job.links)
        rule_ids = WordIds.most_frequent(units, _MOST_RULES, options.min_count)
        target_ids = WordIds.most_frequent(job.target, _MOST_TARGET_WORDS, options.min_count)
        weights["rules"] = _mean_topics(units, rule_ids, topics)
        weights["target"] = _mean_topics(job.target, target_ids, topics)
        StoredNetwork(weights, source_ids, target_ids).save(job.folder)
        rule_ids.save(job.folder / RULES_FILE)
        kept = {"format": FORMAT_VERSION, "context": options.context}
        return SubModel(type="topic", weights=[0.05, 0.0, 0.0], options=kept)


def _trained_encoder(
    job: TrainingJob, options: Trainer.Options, source: Ragged, source_words: int
) -> dict[str, Array]:
    from neural_features.phrase_vectors.topic.network import Autoencoder
    from neural_features.training.loop import start_torch, train_network

    start_torch(job.runtime)
    target_ids = WordIds.most_frequent(job.target, options.vocabulary, options.min_count)
    target, random = target_ids.encode(job.target), np.random.default_rng(job.runtime.seed)
    source_idf = _idf(source, source_words, options.context + 1)
    target_idf = _idf(target, len(target_ids), options.context + 1)
    if not (source_idf.any() and target_idf.any()):
        raise UserError("no word of the corpus occurs often enough for topics; lower min_count")
    stops = 1 + random.permutation(len(source))[:_MOST_PASSAGES]
    passages = np.maximum(stops - 1 - options.context, 0), stops
    sides = (source, source_idf), (source, source_idf), (target, target_idf)
    network = Autoencoder(source_words, len(target_ids), options.embedding)
    train_network(network, [_drawn(*side, *passages, random) for side in sides], job, options)
    learnt = {name: network.state_dict()[name].numpy() for name in ("source", "bias")}
    return {**learnt, "idf": source_idf}


def _idf(lines: Ragged, words: int, passage_lines: int) -> Array:
    """The inverse frequency of each word in passages. It is 0 only for words that are not read."""
    keys = np.unique(lines.rows // passage_lines * words + lines.values)
    counts = np.bincount(keys % words, minlength=words)
    idf = np.log((len(lines) // passage_lines + 2) / np.maximum(counts, 1))
    idf[counts == 0], idf[UNKNOWN] = 0, 0
    return idf.astype(np.float32)


def _drawn(
    lines: Ragged, idf: Array, starts: Array, stops: Array, random: np.random.Generator
) -> Array:
    """Words of each passage, drawn by their weights. So small a sample is the noise in its bag."""
    ends = np.cumsum(idf[lines.values], dtype=np.float64)
    low, high = (np.append(0, ends)[lines.offsets[edge], None] for edge in (starts, stops))
    points = low + (high - low) * random.random((len(starts), _DRAWN_WORDS))
    words: Array = lines.values.take(np.searchsorted(ends, points, side="right"), mode="clip")
    return words


def _codes(encoder: Encoder, source: Ragged, context: int) -> Iterator[Array]:
    for first in range(0, len(source), _LINES_AT_ONCE):
        lead = min(first, context)
        own = encoder.sums(
            source.take(np.arange(first - lead, len(source))[: lead + _LINES_AT_ONCE])
        )
        before = np.cumsum(own, axis=0) - own
        in_context = before - before[np.maximum(np.arange(len(own)) - context, 0)]
        yield encoder.codes(own, in_context)[lead:].astype(np.float32)


def _mean_topics(text: Text, ids: WordIds, topics: Array) -> Array:
    rows = ids.encode(text)
    sentence, counts = rows.rows, np.bincount(rows.values, minlength=len(ids))
    sums = [np.bincount(rows.values, column[sentence], len(ids)) for column in topics.T]
    means = np.stack(sums, axis=1) / (counts + _PRIOR_COUNT)[:, None]
    means[UNKNOWN] = 0
    return means.astype(np.float32)
