"""File access that notes what it relied on, so that whatever is derived from it can be cached."""

import os
import re

from stillgreen.cas import facts as f
from stillgreen.cas import scratch
from stillgreen.cas.digest import digest_of
from stillgreen.cas.errors import InputError
from stillgreen.cas.facts import Entries, Facts
from stillgreen.cas.resolve import resolve
from stillgreen.cas.tree import Tree

MOST_BYTES = 16 << 20
ANYWHERE = ""  # for `watch`: in every folder, by the name alone
KINDS = {"f": f.FILE, "d": f.DIRECTORY, None: f.ABSENT}  # by the letter in a listing
# A manifest can spell these in a path, and no file can have them in its name.
_IMPOSSIBLE = re.compile(r"[\0\ud800-\udc7f\udd00-\udfff]")


class Files:
    """Paths are relative to the root, or absolute. Links are followed."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.places = tree.places
        self.root = tree.places.root
        self.facts: Facts = {}
        # What graph.grounds needs, to tell which changes to these facts are of no account.
        self.loose: set[str] = set()  # the questions of whose answers only a part was used
        self.watched: dict[str, set[str]] = {}
        self.scanned: dict[str, dict[str, str]] = {}
        self._real: dict[str, str] = {}
        self._browsed: dict[str, tuple[Entries, str]] = {}  # each with its listing in lower case

    def ask(self, question: str) -> str:
        answer = self.facts[question] = self.tree.answer(question)
        self.loose.discard(question)
        return answer

    def ask_loosely(self, question: str) -> str:
        if question not in self.facts:
            self.loose.add(question)
        answer = self.facts[question] = self.tree.answer(question)
        return answer

    def watch(self, folder: str, pattern: str) -> None:
        """Note that paths below `folder` count, if the expression finds something in them."""
        self.watched.setdefault(pattern, set()).add(folder)

    def real(self, path: str) -> str:
        """The absolute, link-free path."""
        real = self._real.get(path)
        if real is None:
            possible = _IMPOSSIBLE.sub("\ufffd", path)
            folder, _, name = possible.rpartition("/")
            if not folder:
                start, name = self.root, possible
            elif (start := self._real.get(folder, "")) == "":
                start = self._real[folder] = resolve(self.root, folder, self._target_of)
            real = self._real[path] = resolve(start, name, self._target_of)
        return real

    def leads_out(self, path: str) -> bool:
        return not self.places.contains(self.real(path))

    def kind(self, path: str) -> str:
        return self._kind_at(self.real(path))

    def is_file(self, path: str) -> bool:
        return self.kind(path) == f.FILE

    def is_dir(self, path: str) -> bool:
        return self.kind(path) == f.DIRECTORY

    def is_link(self, path: str) -> bool:
        folder, name = os.path.split(_IMPOSSIBLE.sub("\ufffd", path))
        return self._target_of(os.path.join(self.real(folder), name)) is not None

    def content(self, path: str) -> str:
        """A file's digest and executable bit, or the kind of whatever else is there."""
        return self.ask(f.CONTENT + self.places.name(self.real(path)))

    def entries(self, path: str) -> Entries:
        return f.entries_of(self.ask(f.LISTING + self.places.name(self.real(path))))

    def browse(self, path: str) -> Entries:
        """Like `entries`, for a caller that says with `watch` which names count."""
        real = self.real(path)
        if real not in self._browsed:
            listing = self.ask_loosely(f.LISTING + self.places.name(real))
            if not listing.startswith("/"):
                return {}
            self._browsed[real] = f.entries_of(listing), listing.lower()
        return self._browsed[real][0]

    def entries_like(self, path: str, pattern: str) -> Entries:
        """The entries whose whole name fits. Others may come and go without renewing a plan."""
        self.watch(ANYWHERE, whole := rf"\A(?:{pattern})\Z")
        entries = self.browse(path)
        return {name: entries[name] for name in filter(re.compile(whole).match, entries)}

    def matches(self, path: str, pattern: bytes) -> list[bytes]:
        """What `findall` gives in a file, once each. Other edits to it do not renew a plan."""
        real = self.real(path)
        question = f.CONTENT + self.places.name(real)
        if not f.is_file(self.ask_loosely(question)):
            self.ask(question)
            return []
        try:
            found = sorted(set(re.findall(pattern, self.tree.read(real, MOST_BYTES))))
        except OSError as error:
            raise _unreadable(path, error) from error
        digest = digest_of(repr(found).encode())[:16]
        self.scanned.setdefault(question, {})[os.fsdecode(pattern)] = digest
        return found

    def read(self, path: str, most: int = MOST_BYTES) -> bytes | None:
        """The file's bytes, or None when there is no such file."""
        content = self.content(path)
        if content != f.DENIED and not f.is_file(content):
            return None
        try:
            data = self.tree.read(self.real(path), most + 1)
        except OSError as error:
            raise _unreadable(path, error) from error
        if len(data) > most:
            raise InputError(f"{path}: larger than the limit of {most >> 20} MiB. Make it smaller.")
        return data

    def which(self, program: str) -> str | None:
        """The absolute path of `program` on PATH."""
        found = self.ask(f.ON_PATH + program)
        return None if found == f.ABSENT else self.places.path(found)

    def _target_of(self, path: str) -> str | None:
        return self.tree.target_in(self._kind_at(path))

    def _kind_at(self, path: str) -> str:
        """A listing at hand spares a stat, unless a file system might take one name for another."""
        question = f.KIND + self.places.name(path)
        folder, _, name = path.rpartition("/")
        if folder not in self._browsed or not name:
            return self.ask(question)
        if question not in self.facts:
            entries, lowered = self._browsed[folder]
            kind = KINDS.get(entries.get(name))
            is_unsure = kind == f.ABSENT and (
                not name.isascii() or name.lower() in lowered or may_be_unlisted(name)
            )
            self.facts[question] = self.tree.answer(question) if is_unsure or not kind else kind
        return self.facts[question]


def may_be_unlisted(name: str) -> bool:
    return name == scratch.COVERAGE or scratch.is_scratch_name(name)


def _unreadable(path: str, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be read ({error.strerror}). Check its permissions.")
