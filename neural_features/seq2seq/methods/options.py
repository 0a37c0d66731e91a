"""The option of each method."""

from typing import Any, Literal

from pydantic import Field

from decoder import Settings


def _switch(description: str) -> Any:
    """None leaves the choice to the recipe."""
    return Field(default=None, description=description)


class MethodOptions(Settings):
    lexicon: bool | None = _switch("Bias the output towards the attended word's translations.")
    recommendations: bool | None = _switch("Mix the phrase table's next words into the output.")
    rare_words: bool | None = _switch("Look up or copy a rare word that the network misspells.")
    sampled_softmax: int | None = Field(
        default=None, ge=0, description="Train on this many random subwords beside a batch's own."
    )
    guidance: bool | None = _switch("Train attention on word links, and give links.")
    coverage: bool | None = _switch("Turn attention away from what is translated already.")
    position_bias: bool | None = _switch("Draw attention towards the diagonal.")
    fertility: bool | None = _switch("Train each source word to get a predictable attention.")
    agreement: bool | None = _switch("Train the attention of the two directions to agree.")
    pretranslation: bool | None = _switch("Read a phrase-based translation beside the source.")
    memory_match: bool | None = _switch("Read the closest training pair's translation too.")
    system_combination: bool | None = _switch("Read and weigh the outputs of three systems.")
    phrase_pairs: bool | None = _switch("Train on phrase pairs as well as on sentences.")
    swaps: int | None = Field(
        default=None, ge=0, le=20, description="Copies of each pair with aligned phrases swapped."
    )
    minimum_risk: Literal["bleu", "chrf"] | None = _switch("Finish by training for bleu or chrf.")
    posterior_regularisation: bool | None = _switch("Finish by training towards simple priors.")
    shallow_fusion: float | None = Field(
        default=None, ge=0, le=1, description="The weight of an LM of the monolingual target text."
    )
    deep_fusion: bool | None = _switch("Let the output layer read the state of such an LM.")
    reconstruction: bool | None = _switch("Train on round trips of the monolingual text.")
    parent: str | None = Field(
        default=None,
        description="The folder of a network, of any languages, to start from.",
        json_schema_extra={"format": "path"},
    )
