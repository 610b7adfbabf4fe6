"""The Python client. Each method calls its operation here, or its route over HTTP."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from epigraph.client.admin import AdminMethods
from epigraph.client.corrections import CorrectionMethods
from epigraph.client.curation import CurationMethods
from epigraph.client.feed import FeedMethods
from epigraph.client.intake import IntakeMethods
from epigraph.client.profile import ProfileMethods
from epigraph.client.review import ReviewMethods
from epigraph.client.routes import ROUTES
from epigraph.client.search import SearchMethods

# These take more than one request, or do something in the client. `calls` has their remote form.
COMPOSITE = ("add", "add_many", "wait", "select_domain")


class Client(
    IntakeMethods,
    SearchMethods,
    ProfileMethods,
    FeedMethods,
    CurationMethods,
    CorrectionMethods,
    ReviewMethods,
    AdminMethods,
):
    """Adds episodes and reads the graph. It connects on first use, and threads can share it."""


def _over_either_transport(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(self: Client, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(method, args, kwargs)

    return call


for _name in (*ROUTES, *COMPOSITE):
    setattr(Client, _name, _over_either_transport(getattr(Client, _name)))
