"""The likeliest ways to cut each training pair into phrase pairs (Wuebker et al. 2010)."""

import logging

import numpy as np

from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.files.scratch import scratch_folder
from decoder.model.table_writer import write_changed
from decoder.model.tables.part import DIRECT_PHRASE, INVERSE_PHRASE, TablePart
from decoder.search.decoder import Decoder
from decoder.search.nbest import NBestLists
from smt.display.progress_bars import progress
from smt.extraction.extracting import (
    TABLE_FOLDER,
    PhraseSettings,
    save_starting_weights,
    write_untuned,
)
from smt.submodels.jobs import TrainingJob, aligned_corpus

logger = logging.getLogger(__name__)

_PHRASES = PhraseSettings(max_length=5, smoothing="none", reordering="none", storage="exact")
_SINGLETON_SCORE_PER_WORD = -5.0
# A derivation must follow the word order of the given translation. So jumps may be long, and their
# cost only breaks ties.
_DISTORTION_LIMIT = 20
_WEIGHTS = {"phrase_table": [1.0] * 4, "distortion": [0.3], "phrase_penalty": [0.0]}


def forced_derivations(job: TrainingJob, count: int = 1) -> tuple[Array, Ragged]:
    """Up to `count` derivations of each pair, best first: the pair's number, and the steps.

    A step is four positions in the pair: source start and stop, target start and stop.
    """
    corpus, threads = aligned_corpus(job), job.runtime.threads
    sentences, steps, lengths, done = [], [], [], 0
    with scratch_folder(job.runtime.temp_dir) as scratch:
        (scratch / "plain").mkdir()
        plain = write_untuned(corpus, _PHRASES, scratch / "plain", job.runtime)
        parts = (leaving_one_out(part) for _, part in plain.parts())
        save_starting_weights(write_changed(scratch / TABLE_FOLDER, plain, parts), scratch)
        decoder = Decoder(scratch, distortion_limit=_DISTORTION_LIMIT, threads=threads)
        decoder.set_weights(decoder.model.weights | _WEIGHTS)
        pairs = corpus.source.sentences(), corpus.target.sentences()
        with progress("Forced decoding", len(corpus.source)) as advance:
            for lists in decoder.forced_batches(*pairs, count):
                sentences.append(done + lists.derivations.sentence)
                steps.append(_spans(lists))
                lengths.append(lists.derivations.options.lengths)
                done += len(lists.batch.source)
                advance(len(lists.batch.source))
    sentence = np.concatenate(sentences)
    logger.info(
        "Forced decoding reached %s of %s pairs", f"{len(np.unique(sentence)):,}", f"{done:,}"
    )
    return sentence, Ragged(np.concatenate(steps), offsets_of(np.concatenate(lengths)))


def leaving_one_out(part: TablePart) -> TablePart:
    """Subtract 1 from each count, to leave out the sentence that is being decoded.

    A pair that was seen only once gets a penalty for each of its words. Otherwise the longest
    pairs, which only that sentence has, would always win.
    """
    counts, words = part.counts, part.sources.lengths[part.phrase_of_entry] + part.targets.lengths
    scores, repeated = part.scores.copy(), counts.pair > 1
    for column, total in ((INVERSE_PHRASE, counts.target), (DIRECT_PHRASE, counts.source)):
        scores[:, column] = _SINGLETON_SCORE_PER_WORD * words
        scores[repeated, column] = np.log((counts.pair[repeated] - 1) / (total[repeated] - 1))
    return part._replace(scores=scores)


def _spans(lists: NBestLists) -> Array:
    options, steps = lists.batch.options, lists.derivations.options
    lengths = options.target.ids.lengths[steps.values]
    written = offsets_of(lengths)
    start = written[:-1] - written[steps.offsets[steps.rows]]
    columns = options.start[steps.values], options.stop[steps.values], start, start + lengths
    return np.stack(columns, axis=1, dtype=np.int32)
