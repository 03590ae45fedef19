"""Parse with tree-sitter. The grammars are wheels, so nothing is fetched."""

from dataclasses import dataclass, field
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser


@dataclass(slots=True)
class Names:
    offered: dict[str, int] = field(default_factory=dict)  # with the line that declares each
    private: set[str] = field(default_factory=set)  # declared, but out of other files' reach
    borrowed: set[str] = field(default_factory=set)  # imported or re-exported
    broken_at: int | None = None

    def offer(self, name: Node | None, owner: str = "") -> None:
        if name is not None:
            self.offered.setdefault(f"{owner}.{text(name)}" if owner else text(name), line(name))


def parse(grammar: str, code: bytes) -> Node:
    return Parser(_language(grammar)).parse(code).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node is not None else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def children(node: Node | None) -> list[Node]:
    return node.named_children if node is not None else []


def first_error(root: Node) -> int | None:
    if not root.has_error:
        return None
    node = root
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return line(node)


@cache
def _language(grammar: str) -> Language:
    if grammar in ("typescript", "tsx"):
        return Language(getattr(import_module("tree_sitter_typescript"), f"language_{grammar}")())
    return Language(import_module(f"tree_sitter_{grammar}").language())
