"""The names that a JavaScript or TypeScript file both declares and exports."""

from collections.abc import Iterator

from tree_sitter import Node

from stillgreen.actions.instructions.declarations.syntax import Names, children, line, text

_NAMED = {
    *("function_declaration", "generator_function_declaration", "function_signature"),
    *("class_declaration", "abstract_class_declaration", "interface_declaration"),
    *("type_alias_declaration", "enum_declaration", "internal_module", "module"),
    *("function_expression", "generator_function", "class"),
}
_WRAPPERS = ("as_expression", "satisfies_expression", "parenthesized_expression")
_PATTERN_PARTS = {
    "pair_pattern": "value",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
}


def names_in(root: Node) -> Names:
    module = _Module()
    statements = list(_statements(root))
    for node in statements:  # first, since an export may come before its declaration
        module.declare(node)
    for node in statements:
        if node.type == "export_statement":
            module.export(node)
        elif node.type == "assignment_expression":
            module.assign(node)
        elif node.type == "variable_declarator":  # const app = module.exports = {...}
            module.assign(node.child_by_field_name("value"))
    module.names.private = set(module.local)
    return module.names


class _Module:
    def __init__(self) -> None:
        self.names = Names()
        self.local: dict[str, Node] = {}

    def declare(self, statement: Node) -> None:
        if statement.type == "import_statement":
            self.names.borrowed.update(_imported(statement))
            return
        for name, node in _declared(statement.child_by_field_name("declaration") or statement):
            if _is_loaded(node.child_by_field_name("value")):
                self.names.borrowed.add(text(name))
            else:
                self.local.setdefault(text(name), node)

    def export(self, statement: Node) -> None:
        for name, node in _declared(statement.child_by_field_name("declaration")):
            self._offer(text(name), node)
        for child in children(statement):
            if child.type == "namespace_export":
                self.names.borrowed.update(map(text, children(child)))
            for each in children(child) if child.type == "export_clause" else ():
                own = text(each.child_by_field_name("name"))
                public = text(each.child_by_field_name("alias")).strip("\"'") or own
                if statement.child_by_field_name("source") or own not in self.local:
                    self.names.borrowed.add(public)
                else:
                    self._offer(own if public == "default" else public, self.local[own])
        if value := statement.child_by_field_name("value"):
            self._offer_whole(value)
        elif any(child.type == "=" for child in statement.children):  # export = thing
            self._offer_whole(children(statement)[0], with_keys=True)

    def assign(self, node: Node | None) -> None:
        """CommonJS."""
        targets = []
        while node is not None and node.type == "assignment_expression":
            targets.append(text(node.child_by_field_name("left")))
            node = _unwrapped(node.child_by_field_name("right"))
        for target in targets if node is not None else ():
            assert node is not None
            owner, _, key = target.replace("[", ".").rstrip("]").rpartition(".")
            if target == "module.exports":
                self._offer_whole(node, with_keys=True)
            elif owner in ("exports", "module.exports") and (
                "[" not in target or key[:1] in ("'", '"')
            ):
                if key == "default":
                    self._offer_whole(node)
                self._offer_value(key.strip("\"'"), node)

    def _offer_whole(self, given: Node, *, with_keys: bool = False) -> None:
        """What a file exports as its one value goes by the name that it has inside."""
        pending = [given]
        while pending and (value := _unwrapped(pending.pop())):
            if value.type == "identifier" and text(value) in self.local:
                node = self.local[text(value)]
                self._offer(text(value), node)
                inner = _unwrapped(node.child_by_field_name("value"))
                pending += [inner] if inner and inner.type == "object" else []
            elif value.type in _NAMED and (name := value.child_by_field_name("name")):
                self._offer(text(name), value)
            elif value.type == "call_expression":  # memo(Button), fp(plugin, options)
                pending += children(value.child_by_field_name("arguments"))[:1]
            elif value.type == "object" and with_keys:
                for entry in children(value):
                    if key := _key(entry):
                        self._offer_value(key, entry.child_by_field_name("value") or entry)

    def _offer_value(self, name: str, value: Node) -> None:
        head = text(value).partition(".")[0]
        if _is_loaded(value) or (head in self.names.borrowed and _is_reference(value)):
            self.names.borrowed.add(name)
        elif text(value) != "void 0":  # how compilers announce a name that may be re-exported
            self._offer(name, self.local.get(text(value), value))

    def _offer(self, name: str, node: Node) -> None:
        self.names.offered.setdefault(name, line(node))
        holder = _unwrapped(node.child_by_field_name("value")) or node
        body = holder if holder.type == "object" else holder.child_by_field_name("body")
        if body is None or body.type == "statement_block":
            return
        for member in children(body):
            if key := _key(member):
                self.names.offered.setdefault(f"{name}.{key}", line(member))


def _statements(root: Node) -> Iterator[Node]:
    """Top-level statements, and those of `declare module` and of namespaces."""
    pending = children(root)[::-1]
    while pending:
        node = pending.pop()
        yield node
        if node.type in ("module", "internal_module"):
            pending += [
                inner
                for inner in children(node.child_by_field_name("body"))[::-1]
                if inner.type == "export_statement"
            ]
        elif node.type in (
            *("ERROR", "expression_statement", "ambient_declaration", "sequence_expression"),
            *("lexical_declaration", "variable_declaration"),
        ):
            pending += children(node)[::-1]
        elif node.type == "export_statement":
            pending += [inner for inner in children(node) if inner.type == "internal_module"]


def _declared(node: Node | None) -> Iterator[tuple[Node, Node]]:
    """Each name that a declaration binds, with the node that defines it."""
    if node is None:
        return
    if node.type == "ambient_declaration":
        for inner in children(node):
            yield from _declared(inner)
    elif node.type in ("lexical_declaration", "variable_declaration"):
        for declarator in children(node):
            for bound in _bound(declarator.child_by_field_name("name")):
                yield bound, declarator
    elif node.type in _NAMED and (name := node.child_by_field_name("name")):
        yield name, node


def _bound(pattern: Node | None) -> Iterator[Node]:
    pending = [pattern]
    while pending:
        if (node := pending.pop()) is None:
            continue
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            yield node
        elif node.type in _PATTERN_PARTS:
            pending.append(node.child_by_field_name(_PATTERN_PARTS[node.type]))
        else:
            pending += children(node)


def _imported(statement: Node) -> Iterator[str]:
    pending = [statement]
    while pending:
        node = pending.pop()
        if node.type == "identifier":
            yield text(node)
        elif alias := node.child_by_field_name("alias"):
            yield text(alias)
        else:
            pending += children(node)


def _key(member: Node) -> str:
    if member.type in ("shorthand_property_identifier", "property_identifier"):
        return text(member)
    found = (member.child_by_field_name(field) for field in ("key", "name", "property"))
    return text(next(filter(None, found), None)).strip("\"'")


def _unwrapped(node: Node | None) -> Node | None:
    while node is not None and node.type in _WRAPPERS and children(node):
        node = children(node)[0]
    return node


def _is_reference(node: Node) -> bool:
    return node.type in ("identifier", "shorthand_property_identifier", "member_expression")


def _is_loaded(value: Node | None) -> bool:
    """Whether this is `require("x")`, `await import("x")` or a member of one."""
    while (value := _unwrapped(value)) and value.type in ("member_expression", "await_expression"):
        value = children(value)[0]
    return (
        value is not None
        and value.type == "call_expression"
        and text(value.child_by_field_name("function")) in ("require", "import")
    )
