"""retone changes how a message feels and keeps what it says."""

from retone.emotions import EKMAN, EMOTIONS
from retone.errors import InputError, ModelError, RetoneError
from retone.graph import Graph
from retone.pipeline.api import Retone
from retone.results import Detection, Rewrite
from retone.text.edits import Edit, apply_edits

__all__ = [
    "EKMAN",
    "EMOTIONS",
    "Detection",
    "Edit",
    "Graph",
    "InputError",
    "ModelError",
    "Retone",
    "RetoneError",
    "Rewrite",
    "apply_edits",
]
