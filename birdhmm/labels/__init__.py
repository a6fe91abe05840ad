"""Label files: one module per format, to and from `Span`."""

from birdhmm.labels.read import read_labels, read_labels_by_recording
from birdhmm.labels.span import Span

__all__ = ["Span", "read_labels", "read_labels_by_recording"]
