"""One name for each species, however its labels are spelt."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable

from birdhmm.names import is_noise, near_match, species_key, species_name

_NEIGHBOURS = 50  # Names to compare each with: all pairs would take too long for many species.

logger = logging.getLogger(__name__)


def agreed_names(labels: Iterable[str]) -> dict[str, str]:
    """Map each label to the name of its species, and point out names that nearly match."""
    by_species: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in Counter(labels).items():
        by_species[species_key(label)][label] = count
    names: dict[str, str] = {}
    for spellings in by_species.values():
        name = species_name(max(spellings, key=lambda label: _merit(label, spellings[label])))
        names |= _told_apart(name, list(spellings))
    ordered = sorted(set(names.values()))
    for index, name in enumerate(ordered):
        if similar := near_match(name, ordered[max(index - _NEIGHBOURS, 0) : index]):
            logger.warning("%r and %r are learnt as two species; is one a slip?", similar, name)
    return names


def _merit(label: str, count: int) -> tuple[bool, int]:
    name = species_name(label)
    return " " in name and name == name.capitalize(), count


def _told_apart(name: str, labels: list[str]) -> dict[str, str]:
    """What follows `Parus major_` is a common name, unless it varies: then it tells kinds apart."""
    tails = {
        label: label.partition("_")[2].strip()
        for label in labels
        if "_" in label and species_key(label.partition("_")[0]) == species_key(name)
    }
    kinds = {species_key(tail): tail for tail in tails.values()}
    names = dict.fromkeys(labels, name)
    if len(kinds) > 1 and not is_noise(name):
        logger.warning(
            "%s are learnt separately; if they are one species, give them one name",
            " and ".join(map(repr, tails)),
        )
        names |= {label: f"{name} ({kinds[species_key(tail)]})" for label, tail in tails.items()}
    return names
