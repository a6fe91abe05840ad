"""Label files: one module per format, to and from `Span`."""

from birdhmm.labels.read import read_labels_by_recording

__all__ = ["read_labels_by_recording"]
