"""The types that the client's methods return."""

from epigraph.corrections.results import Correction, ForgottenAbout
from epigraph.curation.results import (
    AuditEntry,
    Capacity,
    CrossReference,
    Forgotten,
    Link,
    Redacted,
    Restored,
    Traversal,
    Updated,
)
from epigraph.domains.results import (
    DeletedDomain,
    DomainView,
    Key,
    NewKey,
    Reembedding,
    Reextraction,
    Template,
)
from epigraph.feed.results import Change, Changes
from epigraph.graph.results import Rebuilt
from epigraph.intake.results import Failures, ImportView, Progress, RecordReceipt
from epigraph.pipeline.results import Status
from epigraph.profile.results import UserProfile
from epigraph.review.results import (
    Candidates,
    Comparison,
    EntityCorrection,
    Explanation,
    MergeEvent,
    Preview,
    SweepReport,
)
from epigraph.search.results import (
    Context,
    EntityFacts,
    EntityPage,
    EpisodeDetail,
    EpisodeView,
    FactPage,
    FactView,
    Page,
    Profile,
    Results,
    Summary,
)
from epigraph.storage.results import Receipt

__all__ = [
    "AuditEntry",
    "Candidates",
    "Capacity",
    "Change",
    "Changes",
    "Comparison",
    "Context",
    "Correction",
    "CrossReference",
    "DeletedDomain",
    "DomainView",
    "EntityCorrection",
    "EntityFacts",
    "EntityPage",
    "EpisodeDetail",
    "EpisodeView",
    "Explanation",
    "FactPage",
    "FactView",
    "Failures",
    "Forgotten",
    "ForgottenAbout",
    "ImportView",
    "Key",
    "Link",
    "MergeEvent",
    "NewKey",
    "Page",
    "Preview",
    "Profile",
    "Progress",
    "Rebuilt",
    "Receipt",
    "RecordReceipt",
    "Redacted",
    "Reembedding",
    "Reextraction",
    "Restored",
    "Results",
    "Status",
    "Summary",
    "SweepReport",
    "Template",
    "Traversal",
    "Updated",
    "UserProfile",
]
