"""Species names as people and their tools spell them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

_NOISE = {"noise", "background", "other", "silence"}
_UNDERSCORED_BINOMIAL = re.compile(r"[A-Z][a-z]+(_[a-z]{2,}){1,2}")
_BIRDNET_NAME = re.compile(r"([A-Za-z]{2,}(?: [A-Za-z]{2,}){1,2}) ?_ ?([^_\d]{2,})")
# After an underscore, these tell sounds of one species apart: they are not its common name.
_SOUND_TYPE = re.compile(
    r"(\W*(song|call|alarm|flight|contact|begging|drum|drumming|duet|male|female|juvenile)s?)+",
    re.IGNORECASE,
)
_NEARLY_THE_SAME = 0.88  # One slip in a binomial, but not Corvus corax and Corvus corone.


def species_name(label: str) -> str:
    """The form to show: `Parus_major` and `Parus major_Great Tit` are `Parus major`."""
    name = " ".join(unicodedata.normalize("NFC", label).split())
    first, _, second = name.partition("_")
    if first == second and first.replace(" ", "").isalpha():  # BirdNET's `Noise_Noise`.
        return first
    if _UNDERSCORED_BINOMIAL.fullmatch(name):
        return name.replace("_", " ")
    match = _BIRDNET_NAME.fullmatch(name)
    return match[1] if match and not _SOUND_TYPE.fullmatch(match[2]) else name


def species_key(label: str) -> str:
    """What all spellings of one species have in common."""
    name = species_name(label)
    return " ".join(name.replace("_", " ").split()).casefold() or name


def is_noise(label: str) -> bool:
    return species_key(label) in _NOISE


def near_match(name: str, others: Iterable[str]) -> str | None:
    """The one of `others` that `name` may be a slip for. Numbered names are meant to differ."""
    key = species_key(name)
    keys = {species_key(other): other for other in others}
    candidates = [other for other in keys if _unnumbered(other) != _unnumbered(key)]
    close = difflib.get_close_matches(key, candidates, n=1, cutoff=_NEARLY_THE_SAME)
    return keys[close[0]] if close else None


def _unnumbered(key: str) -> str:
    return re.sub(r"\d+|\b\w$", "", key)
