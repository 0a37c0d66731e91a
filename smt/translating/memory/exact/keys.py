"""The keys under which source texts are found. Changing a key changes the stored format."""

import re

from xxhash import xxh3_64_intdigest

# A rough outline of tags, placeholders and digits. It only has to bring candidates together, since
# `adapting.py` compares them properly.
_VARIABLE_PART = re.compile(
    r"(?=[<{%$\d])(?:<[^<>]{0,999}>|[$%]?\{\{?[^{}]{0,99}\}\}?|\d+"
    r"|%(?:\([^()]{0,99}\))?[-+#.$\d]{0,9}(?:l?l|h)?[a-z@]?)"
)
# Most texts have no variable part, and this simpler pattern finds that out far sooner.
_START_OF_A_PART = re.compile(r"[<{%$\d]")


def text_key(single_spaced_text: str) -> int:
    return xxh3_64_intdigest(single_spaced_text.encode(errors="replace"))


def outline_key(single_spaced_text: str) -> int:
    """The same for texts that differ only in case, numbers, placeholders and tags."""
    text = single_spaced_text.casefold()
    return text_key(_VARIABLE_PART.sub("\0", text) if _START_OF_A_PART.search(text) else text)
