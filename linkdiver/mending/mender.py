"""Works out the change to each file of a run, and says what it has to leave."""

import os
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from linkdiver.crawl.unchanged_files import digest_of
from linkdiver.detect.generator import names_a_generator
from linkdiver.errors import InputError
from linkdiver.mending.certainty import Certainty, differs_in_case, differs_in_scheme
from linkdiver.mending.edit import Changes, edited, safe_among, spelled
from linkdiver.mending.faults import Fault, faults_by_file
from linkdiver.mending.style import HAS_SCHEME, in_true_case, restyled
from linkdiver.model import urls
from linkdiver.options.work_tree import WorkTree, git_root
from linkdiver.source.file import PROSE, SourceFile
from linkdiver.source.readers.spelling import Spelling
from linkdiver.source.tree import is_build, name_of
from linkdiver.store.links import document_of, links_in
from linkdiver.store.run import Run

IS_BUILT = "it is a generator's output; check again with --source DIR, to mend what it is built from"


class Left(Exception):
    """A file must stay as it is. The message says why."""


@dataclass
class Change:
    name: str
    path: Path
    before: bytes
    after: bytes
    links: int


@dataclass
class Leftovers:
    files: dict[str, str] = field(default_factory=dict)  # why each was left
    by_hand: dict[tuple[str, str], None] = field(default_factory=dict)  # each place, with what to write there
    guesses: set[int] = field(default_factory=set)  # the links that only a near match would mend


class Mender:
    """`wanted` has the ids of the links to mend, unless all are."""

    def __init__(self, run: Run, wanted: Container[int] | None, guesses: bool) -> None:
        info = run.info
        if "list" in info.crawl:
            raise InputError("this run checked a list, whose addresses are mended by redirects on the site")
        if not (info.folder or info.source_folders):
            raise InputError("this run does not know the site's sources; check it again with --source DIR")
        self._run, self._wanted, self._guesses = run, wanted, guesses
        self._is_built = bool(info.source_folders)
        # A run of source files keeps the way from its folder to the repository's root.
        to_root = info.crawl.get("folder")
        checked = Path(info.folder or "", to_root if isinstance(to_root, str) else "")
        self._roots = [Path(root).resolve() for root in info.source_folders or [str(checked)]]
        self.left = Leftovers()

    def changes(self) -> Iterator[Change]:
        """Each file is read only when its turn comes, so little time passes before the caller writes it."""
        by_path: dict[Path, list[Fault]] = defaultdict(list)
        for name, faults in faults_by_file(self._run, self._wanted).items():
            self.left.guesses.update(fault.id for fault in faults if not self._is_wanted(fault))
            # Without its near match, the sources may still show for sure what a link meant.
            faults = [fault if self._is_wanted(fault) else fault._replace(cure=None) for fault in faults]
            faults = [fault for fault in faults if fault.may_be_mended]
            if name is None:
                self._leave(faults)
            elif faults:
                by_path[Path(os.path.realpath(name))] += faults  # Symbolic links may give one file several names.
        for path, faults in sorted(by_path.items()):
            try:
                if change := self._change(path, faults):
                    yield change
            except Left as why:
                if any(fault.cure for fault in faults):
                    self.left.files[faults[0].link.source_file or name_of(path)] = str(why)

    def _is_wanted(self, fault: Fault) -> bool:
        return self._guesses or not fault.cure or fault.cure.certainty is Certainty.SURE

    def _leave(self, faults: list[Fault]) -> None:
        self.left.by_hand |= {(fault.link.place, fault.cure.url): None for fault in faults if fault.cure}

    @cached_property
    def _tree(self) -> WorkTree | None:
        return WorkTree(root) if (root := git_root(self._roots[0])) else None

    @cached_property
    def _is_a_build(self) -> bool:
        return is_build(self._roots[0])

    def _is_output(self, path: Path, content: bytes) -> bool:
        """A fix there would be gone after the next build."""
        is_ignored = self._tree and self._tree.is_ignored(path.relative_to(self._tree.root).as_posix())
        return bool(is_ignored) or self._is_a_build or names_a_generator(content)

    def _open(self, path: Path, faults: list[Fault]) -> SourceFile:
        if not any(map(path.is_relative_to, self._roots)):
            raise Left("it lies outside the sources")
        if not path.is_file():
            raise Left("it is not here; run fix in the folder where the check ran")
        try:
            content = path.read_bytes()
        except OSError as error:
            raise Left(error.strerror) from None
        if {digest_of(content)} != {fault.digest for fault in faults}:
            raise Left("it has changed since the check; check again")
        if not self._is_built and path.suffix.lower() not in PROSE and self._is_output(path, content):
            raise Left(IS_BUILT)
        return SourceFile(name_of(path), content, self._is_built)

    def _change(self, path: Path, faults: list[Fault]) -> Change | None:
        file = self._open(path, faults)
        changes: Changes = {}
        placed = _traced(file, faults) if self._is_built else _checked(file, faults, self._run)
        for spelling, its_faults in placed.items():
            hrefs = {href for fault in its_faults if (href := _new_href(spelling, fault, path))}
            href = hrefs.pop() if len(hrefs) == 1 else None
            if href and href != spelling.href and (text := spelled(file, spelling, href)):
                changes[spelling] = href, text
        if not (after := edited(file, changes) if changes else None):
            changes = safe_among(file, changes)
            after = edited(file, changes) if changes else None
        mended = {fault.id for spelling in changes if after for fault in placed[spelling]}
        self.left.guesses -= mended
        self._leave([fault for fault in faults if fault.id not in mended])
        return Change(file.name, path, file.content, after.content, len(changes)) if after else None


def _new_href(spelling: Spelling, fault: Fault, path: Path) -> str | None:
    link, href = fault.link, spelling.href
    if link.source_file and (named := in_true_case(href, path)):
        return named
    if not fault.cure:
        return None
    new = fault.cure.url
    # On another page that shows it, a relative link leads somewhere else, and may work there.
    is_relative = not (href.startswith("/") or HAS_SCHEME.match(href)) and urls.join(link.page, href) == link.url
    if fault.is_shared and is_relative and not (differs_in_case(link.url, new) or differs_in_scheme(href, new)):
        return None
    return restyled(href, link.page, link.url, new, path, spelling.is_part)


def _traced(file: SourceFile, faults: list[Fault]) -> dict[Spelling, list[Fault]]:
    at, placed = {file.position(each.start): each for each in file.spellings}, defaultdict(list)
    for fault in faults:
        if spelling := at.get((fault.link.source_line or 0, fault.column or 0)):
            placed[spelling].append(fault)
    return placed


def _checked(file: SourceFile, faults: list[Fault], run: Run) -> dict[Spelling, list[Fault]]:
    """The file was itself checked. Its links with one href go with their spellings in order, or else by line."""
    spellings, ids, placed = defaultdict(list), defaultdict(list), defaultdict(list)
    for spelling in file.spellings:
        spellings[spelling.href].append(spelling)
    for document in {document_of(fault.id) for fault in faults}:
        for link in links_in(run.db, document):
            ids[document, link.href.strip()].append(link.id)
    of_link: dict[int, Spelling] = {}
    for (_, href), its_ids in ids.items():
        if len(its_ids) == len(spellings[href]):
            of_link |= zip(its_ids, spellings[href], strict=True)
    on_line = defaultdict(list)
    for spelling in file.spellings:
        on_line[spelling.href, file.position(spelling.start)[0]].append(spelling)
    for fault in faults:
        found = [of_link[fault.id]] if fault.id in of_link else on_line[fault.link.href.strip(), fault.link.line or 0]
        for spelling in found:
            placed[spelling].append(fault)
    return placed
