"""A consumer's schema, made ready to judge payloads.

Every reference is resolved here, against the schemas that we have seen and checked, and becomes a
pointer into one private document. So the library is never given an address that it could fetch.
"""

import copy
import posixpath
import re
from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote

from referencing import Registry

from stillgreen.actions.contracts import dialect
from stillgreen.actions.contracts.dialect import SchemaError
from stillgreen.actions.contracts.keywords import REFERENCES, Link, Validator
from stillgreen.actions.contracts.model import Violation
from stillgreen.actions.contracts.values import pointer
from stillgreen.actions.contracts.wording import demand
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError

MOST_ERRORS = 20
_ADDRESS = re.compile(r"/|[A-Za-z][A-Za-z0-9+.-]*:")
# With `false`, these report an error themselves.
_CLOSERS = ("additionalProperties", "items", "unevaluatedItems", "unevaluatedProperties")
Place = tuple[str, str]  # a file, and a pointer into it
Read = Callable[[str], Any]


class Schema:
    def __init__(self, document: Any, file: str = "", read: Read | None = None) -> None:
        """With `read`, which takes a path from the root, it may refer to other files.

        Raises SchemaError.
        """
        self._file, self._read = file, read
        self._nodes: dict[Place, Any] = {}
        self._places: dict[int, Place] = {}
        self._falses: set[int] = set()
        self._anchors: dict[tuple[Place, str], Place] = {}  # by resource and name
        self._dynamic: dict[str, dict[Place, Place]] = {}  # by name and resource
        self._in_place: dict[Place, list[Place]] = {}
        self._references: list[tuple[Place, str, Place]] = []  # with its keyword and resource
        self._add(document, file)
        if not isinstance(document, dict) or "type" not in document:
            raise SchemaError("#", "has no `type`", "Add one, so that not everything fits.")
        targets = {"root": self._nodes[file, ""]} | self._link()
        self._refuse_rings()
        self._validator = Validator({"$defs": targets, "$ref": "#/$defs/root"}, registry=Registry())

    def violations(self, payload: Any) -> tuple[Violation, ...]:
        errors = islice(self._validator.iter_errors(payload), MOST_ERRORS)
        return tuple(dict.fromkeys(map(self._violation, errors)))

    def _violation(self, error: Any) -> Violation:
        file, path = self._places[id(error.schema)]
        keyword = "false schema" if id(error.schema) in self._falses else error.validator
        fragment = quote(path, safe="/$!'()*", errors="backslashreplace")
        at = pointer(error.absolute_path).encode(errors="backslashreplace").decode()
        place = f"{self._name((file, fragment))}/{keyword}"
        return Violation(keyword, at, place, demand(keyword, error.validator_value, error.message))

    def _name(self, place: Place) -> str:
        return f"{'' if place[0] == self._file else place[0]}#{place[1]}"

    def _add(self, document: Any, file: str) -> None:
        dialect.check_document(document, "" if file == self._file else file)
        self._visit(copy.deepcopy(document), (file, ""), (file, ""))

    def _visit(self, node: Any, place: Place, resource: Place) -> Any:
        if isinstance(node, bool):
            # The library tells neither where a `false` stands nor which value met it.
            node = {} if node else {"not": {}}
            self._falses.add(id(node))
        self._nodes[place], self._places[id(node)] = node, place
        dialect.check_node(node, self._name(place))
        node.pop("$schema", None)  # it would switch the library back to its own keywords
        if node.pop("$id", "").rstrip("#"):
            resource = place
        for keyword in ("$anchor", "$dynamicAnchor"):
            if name := node.pop(keyword, None):
                if self._anchors.setdefault((resource, name), place) != place:
                    raise SchemaError(f"{self._name(place)}/{keyword}", "repeats another's name")
                if keyword == "$dynamicAnchor":
                    self._dynamic.setdefault(name, {})[resource] = place
        self._references += ((place, word, resource) for word in REFERENCES if word in node)
        self._in_place[place] = []
        for holder, steps in list(dialect.slots(node)):
            inner = (place[0], place[1] + pointer(steps))
            child = self._visit(holder[steps[-1]], inner, resource)
            if holder[steps[-1]] is not False or steps[0] not in _CLOSERS:
                holder[steps[-1]] = child
            if steps[0] in dialect.IN_PLACE:
                self._in_place[place].append(inner)
        return node

    def _link(self) -> Json:
        # The list grows as files are read, and all must be known before a dynamic anchor is.
        found = [self._resolve(*reference) for reference in self._references]
        targets = {}
        for (place, keyword, _), (target, anchor) in zip(self._references, found, strict=True):
            final = self._outermost(anchor, target, place) if keyword == "$dynamicRef" else target
            name = str(id(self._nodes[final]))
            link = self._nodes[place][keyword] = Link(f"#/$defs/{name}")
            link.target = targets[name] = self._nodes[final]
            self._in_place[place].append(final)
        return targets

    def _resolve(self, place: Place, keyword: str, resource: Place) -> tuple[Place, str]:
        at = f"{self._name(place)}/{keyword}"
        address, _, fragment = self._nodes[place][keyword].partition("#")
        if address:
            resource = (self._sibling(address, place[0], at), "")
        fragment = unquote(fragment)
        target = self._anchors.get((resource, fragment))
        if fragment[:1] in ("", "/"):
            target = (resource[0], resource[1] + fragment)
        if target is None or target not in self._nodes:
            raise SchemaError(at, "leads to no schema", "Point it at one, such as in `$defs`.")
        return target, fragment

    def _sibling(self, address: str, origin: str, at: str) -> str:
        if not self._read or _ADDRESS.match(address):
            step = "Name a file by its relative path." if self._read else "Copy that into `$defs`."
            raise SchemaError(at, "is not a local reference, and nothing is fetched", step)
        file = posixpath.normpath(posixpath.join(posixpath.dirname(origin), unquote(address)))
        if (file, "") not in self._nodes:
            try:
                self._add(self._read(file), file)
            except InputError as error:
                raise SchemaError(at, "cannot be followed", str(error)) from error
        return file

    def _outermost(self, anchor: str, target: Place, place: Place) -> Place:
        """The root is in every dynamic scope, so its anchor wins wherever the search starts."""
        rivals = self._dynamic.get(anchor, {})
        if target not in rivals.values() or len(rivals) == 1:
            return target
        if (root := (self._file, "")) in rivals:
            return rivals[root]
        cause = "may lead to several schemas, and the root is none of them"
        raise SchemaError(f"{self._name(place)}/$dynamicRef", cause, "Use `$ref`.")

    def _refuse_rings(self) -> None:
        try:
            TopologicalSorter(self._in_place).prepare()
        except CycleError as error:
            cause = "refers to itself without going into the payload"
            raise SchemaError(self._name(error.args[1][0]), cause, "Break the ring.") from None
