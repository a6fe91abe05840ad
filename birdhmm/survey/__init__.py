"""Running a detector over many recordings: workers, resuming, clusters and result files."""

from birdhmm.survey.formats import FORMATS
from birdhmm.survey.outcome import Outcome
from birdhmm.survey.run import run_survey
from birdhmm.survey.summary import Survey

__all__ = ["FORMATS", "Outcome", "Survey", "run_survey"]
