"""The types that the client's methods return."""

from epigraph.corrections.about import ForgottenAbout
from epigraph.corrections.correction import Correction
from epigraph.curation.audit import AuditEntry
from epigraph.curation.capacity import Capacity
from epigraph.curation.forget import Forgotten, Restored
from epigraph.curation.links import CrossReference, Link
from epigraph.curation.redaction import Redacted
from epigraph.curation.traversal import Traversal
from epigraph.curation.update import Updated
from epigraph.domains.catalog import DeletedDomain, DomainView
from epigraph.domains.keys import Key, NewKey
from epigraph.domains.reprocess import Reembedding, Reextraction
from epigraph.domains.templates import Template
from epigraph.feed.changes import Change, Changes
from epigraph.graph.verification import Rebuilt
from epigraph.intake.failures import Failures
from epigraph.intake.imports import ImportView
from epigraph.intake.progress import Progress
from epigraph.intake.records import RecordReceipt
from epigraph.pipeline.status import Status
from epigraph.profile.profile import UserProfile
from epigraph.review.candidates import Candidates
from epigraph.review.comparison import Comparison
from epigraph.review.correction import EntityCorrection
from epigraph.review.explain import Explanation
from epigraph.review.history import MergeEvent
from epigraph.review.preview import Preview
from epigraph.review.sweep import SweepReport
from epigraph.search.browse import EpisodeDetail, EpisodeView, Page
from epigraph.search.context import Context
from epigraph.search.facts import EntityFacts, FactView
from epigraph.search.lists import EntityPage, FactPage
from epigraph.search.profiles import Profile
from epigraph.search.search import Results
from epigraph.search.summaries import Summary
from epigraph.storage.episodes import Receipt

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
