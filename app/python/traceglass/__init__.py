"""Record what a PyTorch program computes, and find the outputs that are wrong.

Opening and checking a trace needs no PyTorch; it is imported when recording starts.
"""

from traceglass._native import Error
from traceglass._recording import Recording, record, recording
from traceglass._results import Cause, Finding, Output, Replay
from traceglass._steps import Frame, Step, Value
from traceglass._trace import Trace, open

__all__ = [
    "Cause",
    "Error",
    "Finding",
    "Frame",
    "Output",
    "Recording",
    "Replay",
    "Step",
    "Trace",
    "Value",
    "open",
    "record",
    "recording",
]
