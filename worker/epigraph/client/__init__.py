"""The Python client."""

from epigraph.client.curation import CurationMethods
from epigraph.client.intake import IntakeMethods
from epigraph.client.review import ReviewMethods
from epigraph.client.search import SearchMethods


class Client(IntakeMethods, SearchMethods, CurationMethods, ReviewMethods):
    """Adds episodes and reads the graph. It connects on first use, and threads can share it."""
