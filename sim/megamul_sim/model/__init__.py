"""The ``model`` back end: the command set in compiled code, with the chip's words and the chip's cycles."""

from megamul_sim.model.backend import ModelBackend

__all__ = ["ModelBackend"]
