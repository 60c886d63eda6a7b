"""The words that all other packages use: URLs, documents, outcomes, verdicts and coverage. Nothing here does I/O."""

from linkdiver.model.coverage import Cause, Coverage
from linkdiver.model.document import Document, Element, Kind, Likeness, Links, Need, Role
from linkdiver.model.exit_status import ExitStatus
from linkdiver.model.link_type import HTML_TYPES, LinkType, media_type_of_path, type_of_media, type_of_target
from linkdiver.model.outcome import REFUSALS, TRANSIENT, Detail, FetchError, Outcome, reason_for
from linkdiver.model.placement import Capture, PlacedLink, Placement, links_of, with_links
from linkdiver.model.plural import counted
from linkdiver.model.reading import Reading
from linkdiver.model.urls import Rewrites
from linkdiver.model.verdict import Finding, Reason, State, Verdict
