"""Go's package-level names. Lower-case ones count: the rest of the package uses them."""

from tree_sitter import Node

from stillgreen.actions.instructions.declarations.syntax import Names, children, text

_GROUPS = ("type_declaration", "const_declaration", "var_declaration", "var_spec_list", "ERROR")


def names_in(root: Node) -> Names:
    names = Names()
    pending = children(root)[::-1]
    while pending:
        node = pending.pop()
        name = node.child_by_field_name("name")
        if node.type in _GROUPS:
            pending += children(node)[::-1]
        elif node.type == "function_declaration":
            names.offer(name)
        elif node.type == "method_declaration":
            if owner := _receiver(node):
                names.offer(name, owner)
        elif node.type in ("const_spec", "var_spec"):
            for each in node.children_by_field_name("name"):
                names.offer(each if each.is_named else None)
        elif node.type in ("type_spec", "type_alias"):
            names.offer(name)
            for member in children(node.child_by_field_name("type")):
                if member.type == "method_elem":
                    names.offer(member.child_by_field_name("name"), text(name))
    return names


def _receiver(method: Node) -> str:
    """`Stack` of `(s *Stack[T])`."""
    for parameter in children(method.child_by_field_name("receiver")):
        if kind := parameter.child_by_field_name("type"):
            return text(kind).partition("[")[0].strip("*() \t")
    return ""
