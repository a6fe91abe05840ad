"""Finding recordings, reading them in blocks, and telling when they started."""

from birdhmm.audio.clock import recording_start
from birdhmm.audio.find import find_recordings
from birdhmm.audio.reader import ArrayReader, AudioReader, read_excerpt

__all__ = ["ArrayReader", "AudioReader", "find_recordings", "read_excerpt", "recording_start"]
