"""What to train on: labelled recordings, and the bands file."""

from birdhmm.corpus.bands import format_bands, match_bands, read_bands
from birdhmm.corpus.read import read_corpus
from birdhmm.corpus.recording import Corpus, Recording, check_spans

__all__ = [
    "Corpus",
    "Recording",
    "check_spans",
    "format_bands",
    "match_bands",
    "read_bands",
    "read_corpus",
]
