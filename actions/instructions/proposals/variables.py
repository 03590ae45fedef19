"""Environment variables: which words are one, and which file answers for each."""

import re
from collections.abc import Collection

from stillgreen.actions.instructions.proposals.layout import Layout, joined, upwards
from stillgreen.actions.instructions.proposals.mentions import Mention
from stillgreen.actions.instructions.repository import UnverifiableError
from stillgreen.cas.codec import Json

_NAME = re.compile(
    r"(?:export |\$\{?|(?:process|import\.meta)\.env\.)?([A-Z][A-Z0-9_]{1,80}[A-Z0-9])\}?(?:=.*)?"
)
_IN_COMMAND = re.compile(r"(?<!\S)([A-Z][A-Z0-9_]{2,80})=|\$\{?([A-Z][A-Z0-9_]{2,80})\b")
_TEMPLATES = (".env.example", ".env.sample", ".env.template", "env.example", ".env.local.example")
_SAYS_SO = re.compile(r"(?i)\benv(?:ironment)?\b|\benvs?[ -]?vars?\b|环境变量")
_TYPICAL = re.compile(r".*_(?:URL|URI|KEY|TOKEN|SECRET|PASSWORD|DSN)")
# Other programs read these, so the repository need not.
_FOREIGN = re.compile(
    r"CI|PATH|HOME|USER|SHELL|LANG|TZ|DEBUG|EDITOR|TERM|TMPDIR|PWD|\w*_PROXY|\w*_COLOR|\w*_HOME"
    r"|(?:NODE|NPM|GITHUB|GH|GIT|XDG|LC|LD|RUST|CARGO|UV|PIP|DOCKER|AWS|CLAUDE|CGO|MY|YOUR|FOO)_\w*"
    r"|PYTHON\w*|GO[A-Z]*"
)
_PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt")
_READS = re.compile(
    r"""(?:\benv\.|(?:\benv(?:iron)?(?:\.get|\.fetch|::var)?|getenv|lookupenv)[\[(]\s*["'])"""
    r"(?-i:([A-Z][A-Z0-9_]+))\b",
    re.I,
)
_MOST_BYTES = 1 << 20


def names_in(mention: Mention) -> list[str]:
    """The one that a span is, or those that a command sets or expands."""
    if mention.form in ("link", "import"):
        return []
    if found := _NAME.fullmatch(mention.text):
        names = [found[1]] if mention.form != "shell" or "=" in mention.text else []
    else:
        names = [one or other for one, other in _IN_COMMAND.findall(mention.text[:2000])]
    return [name for name in names if not _FOREIGN.fullmatch(name)]


def is_one(mention: Mention) -> bool:
    """Whether the span is a variable and nothing more."""
    return (
        mention.form != "shell"
        and " " not in mention.text.removeprefix("export ")
        and bool(_NAME.fullmatch(mention.text))
    )


class Variables:
    def __init__(self, layout: Layout, names: Collection[str], contexts: Collection[str]) -> None:
        self._layout, self._contexts = layout, contexts
        self._holders: dict[str, list[str]] = {name: [] for name in names}
        self._readers: dict[str, list[str]] = {name: [] for name in names}
        words = re.compile(rf"\b(?:{'|'.join(names)})\b")
        for path in sorted(layout.files) if names else ():
            if path in contexts or path == layout.repository.file or path.endswith(_PROSE):
                continue
            try:
                text = (layout.repository.read(path, _MOST_BYTES) or b"").decode("latin-1")
            except UnverifiableError:
                continue
            if any(name in text for name in names):
                read = set(_READS.findall(text))
                for name in set(words.findall(text)):
                    self._holders[name].append(path)
                    self._readers[name] += [path] if name in read else []

    def present(self, name: str, mention: Mention, base: str, is_sure: bool) -> Json | None:
        """The args of text_present."""
        holders, templates = self._holders[name], self._templates(base)
        readers = [path for path in self._readers[name] if not re.search("test|spec", path)]
        others = [path for path in holders if path.endswith(_TEMPLATES)]
        homes = [path for path in templates if path in holders] or others or readers
        if not holders and is_sure and self._is_called_one(mention) and "_" in name:
            homes = templates
        homes.sort(key=lambda path: not path.startswith(f"{base}/"))
        return (
            {"pattern": rf"\b{name}\b", "patternType": "regex", "path": homes[0]} if homes else None
        )

    def absent(self, name: str, mention: Mention, base: str) -> tuple[str, Json] | None:
        files = self._templates(base)
        is_known = self._readers[name] or not set(files).isdisjoint(self._holders[name])
        if not (is_known or self._is_called_one(mention)):
            return None
        if files:
            return "env_var_absent", {"name": name, "files": files}
        args = {"pattern": rf"\b{name}\b", "patternType": "regex"}
        prose = [f"**/*{end}" for end in _PROSE]
        prose += [path for path in self._contexts if not path.endswith(_PROSE)]
        return "text_absent", args | ({} if base == "." else {"include": [f"{base}/**"]}) | {
            "exclude": prose
        }

    def _templates(self, base: str) -> list[str]:
        paths = (joined(at, name) for at in upwards(base) for name in (*_TEMPLATES, "turbo.json"))
        return [path for path in paths if path and path in self._layout.files]

    def _is_called_one(self, mention: Mention) -> bool:
        around = (mention.claim, mention.lead, *mention.headings[-1:])
        is_set = re.search(r"(?i)\b(?:set|export) $", mention.before)
        is_named_so = "_" in mention.text and re.match(r" variable\b", mention.after)
        is_spelled_so = _TYPICAL.fullmatch(mention.text) or re.search(
            r"\$|^export|env", mention.text
        )
        return any((is_set, is_named_so, is_spelled_so, *map(_SAYS_SO.search, around)))
