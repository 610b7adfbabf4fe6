"""The Python client."""

from epigraph.client.curating import Curating
from epigraph.client.finding import Finding
from epigraph.client.producing import Producing
from epigraph.client.reviewing import Reviewing


class Client(Producing, Finding, Curating, Reviewing):
    """Adds episodes and reads the graph. It connects on first use, and threads can share it."""
