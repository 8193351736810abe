"""What the scripts, the tests and the benchmarks share."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Failure(Exception):
    """Something did not build or run as it should. The message is complete without a traceback."""
