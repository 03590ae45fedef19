"""Python's module-level names. Those with an underscore count: they can be imported."""

from collections.abc import Iterator

from tree_sitter import Node

from stillgreen.actions.instructions.declarations.syntax import Names, children, text

# Statements whose bodies run in the scope around them.
_SAME_SCOPE = {
    *("block", "decorated_definition", "expression_statement", "ERROR"),
    *(f"{word}_statement" for word in ("if", "try", "with", "for", "while", "match")),
    *(f"{word}_clause" for word in ("elif", "else", "except", "except_group", "finally", "case")),
}
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern")


def names_in(root: Node) -> Names:
    names = Names()
    pending = [(node, "") for node in children(root)[::-1]]
    while pending:
        node, owner = pending.pop()
        name = node.child_by_field_name("name")
        if node.type in _SAME_SCOPE:
            pending += [(child, owner) for child in children(node)[::-1]]
        elif node.type == "function_definition":
            names.offer(name, owner)
        elif node.type == "class_definition":
            names.offer(name, owner)
            if body := node.child_by_field_name("body"):
                pending.append((body, f"{owner}.{text(name)}" if owner else text(name)))
        elif node.type == "assignment":
            for target in _targets(node.child_by_field_name("left")):
                names.offer(target, owner)
            if right := node.child_by_field_name("right"):  # a = b = 1
                pending.append((right, owner))
        elif node.type == "type_alias_statement":
            alias = children(node)[0]
            while alias.type != "identifier" and children(alias):
                alias = children(alias)[0]
            names.offer(alias, owner)
        elif node.type in ("import_statement", "import_from_statement") and not owner:
            for each in node.children_by_field_name("name"):
                names.borrowed.add(text(each.child_by_field_name("alias") or each))
    return names


def _targets(left: Node | None) -> Iterator[Node]:
    pending = [left] if left else []
    while pending:
        node = pending.pop()
        if node.type == "identifier":
            yield node
        elif node.type in _PATTERNS:
            pending += children(node)
