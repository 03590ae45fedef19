"""Which words are paths, and of what. To be called missing, one needs more than a slash."""

import posixpath
import re
from collections.abc import Sequence
from urllib.parse import unquote

from stillgreen.actions.instructions.proposals.layout import Layout, joined
from stillgreen.actions.instructions.proposals.mentions import Mention

_SPELLING = re.compile(r"[\w.@+/\[\]()$-]{2,300}")
_SUFFIX = re.compile(
    r"[\w\])]\.(?:[cm]?[jt]sx?|py[i]?|go|rs|rb|java|kts?|cs|php|swift|c|h|cc|[ch]pp|sh|ps1|sql|mdx?|mdc"
    r"|rst|txt|json[c5]?|ya?ml|toml|ini|cfg|xml|html|s?css|vue|svelte|astro|proto|prisma|graphql"
    r"|tf|lock|mod|gradle|example)$"
)
_WITHOUT_SUFFIX = re.compile(r"(?:[A-Z][a-z]+file|justfile|LICENSE|CODEOWNERS|\.[a-z][\w.-]+)")
_PLACEHOLDER = re.compile(
    r"(?i:(?<![a-z])(?:foo|bar|baz|xx+|xyz|your|my|some|example|sample|placeholder)(?![a-z]))"
    r"|(?i:path/to|(?:file|feature|module|component|package|project|service|app)[-_]?name)"
    r"|(?:My|Your|Foo|Some|New|Example)[A-Z]|YYYY|NNN|\.\.\.|\$|(?:^|/)(?:X|N|name|file)\b|/new[-_]"
)
_OUTPUTS = {
    *("dist", "build", "out", "output", ".output", "target", "obj", "generated", ".next", ".nuxt"),
    *("coverage", "htmlcov", "logs", "tmp", "temp", ".cache", ".turbo", "__pycache__", ".git"),
    *("node_modules", ".venv", "venv", "vendor"),
}
_USUAL_FOLDERS = {
    *("src", "lib", "packages", "apps", "cmd", "internal", "test", "tests"),
    *("doc", "docs", "scripts", "tools", "config", ".github"),
}
_POINTING = re.compile(r"(?i)\b(?:see|read|(?:defined|configured|documented|lives?|is|are) in):? $")
_NOT_A_PATH = re.compile(
    r"(?i)\b(?:branch(?:es)?|routes?|endpoints?|urls?|imports?|alias|image|labels?|rules?|repo)"
    r"(?: named| called| from)?:? $"
)


def cleaned(text: str) -> str | None:
    """Without a line, an anchor or a test's name. None if it is not spelled like a path."""
    text = re.sub(r"(?:#[\w-]+|::[\w:]+|:\d+(?:[-:]\d+)?|(?<=\.\w\w):\w+)$", "", text)
    return text if _SPELLING.fullmatch(text) and text.strip("./") and "//" not in text else None


def linked(layout: Layout, mention: Mention, file: str) -> str | None:
    """A link or an import is a path by its nature, from the file's own folder."""
    text = mention.text
    if mention.form == "link":
        text = unquote(re.split("[#?]", text.removeprefix("mdc:"))[0])
        if re.match(r"[a-zA-Z][\w+.-]*:|//|www\.|~", text) or re.search(r"[\0-\x1f*<>{}]", text):
            return None
    from_root = joined(".", text.lstrip("/"))
    path = from_root if text.startswith("/") else joined(posixpath.dirname(file), text)
    found = next((one for one in (path, from_root) if one and layout.has(one)), None)
    if found or not path:
        is_bare = mention.form == "import" and not re.search("[./]", text)  # a person, perhaps
        return None if found == "." or (is_bare and found in layout.folders) else found
    if mention.form == "import" and not (text.startswith("./") or _SUFFIX.search(text)):
        return None  # @scope/package
    if text.startswith("/") and path.partition("/")[0] not in layout.folders:
        return None  # a route, or a path on the author's machine
    is_named = _SUFFIX.search(path) or text.endswith("/") or text.startswith("./")
    return path if is_named and _could_be_missing(layout, path) else None


def present(layout: Layout, mention: Mention, bases: Sequence[str]) -> str | None:
    """The path that a code span names, if there is one."""
    text = cleaned(mention.text)
    if not text or _NOT_A_PATH.search(mention.before):
        return None
    is_bare = "/" not in text
    if text.startswith("/"):
        path = joined(".", text.lstrip("/"))
        is_file = path in layout.files and "/" in text[1:]
        return path if is_file or (path in layout.folders and text.endswith("/")) else None
    if is_bare and "." not in text and not _WITHOUT_SUFFIX.fullmatch(text):
        is_called_one = re.match(r" (?:folder|directory)", mention.after)
        paths = (joined(base, text) for base in bases)
        return next((path for path in paths if is_called_one and path in layout.folders), None)
    for base in bases:
        if (path := joined(base, text)) and path != "." and layout.has(path):
            return None if path in layout.folders and posixpath.basename(path) in _OUTPUTS else path
    if is_bare and mention.form == "word":
        return None
    # Authors shorten a path to its end. That is safe to follow when it can mean one thing.
    found = layout.ending_in(text.removeprefix("./").rstrip("/"))
    is_inside = len(found) == 1 and (bases[-1] == "." or found[0].startswith(f"{bases[-1]}/"))
    return found[0] if is_inside and not layout.is_sample(found[0]) else None


def missing(layout: Layout, mention: Mention, text: str, bases: Sequence[str]) -> str | None:
    """The path that `text` would name, if all says that it should be there and it is not."""
    if not (path := cleaned(text)) or path.startswith(("/", "@")):
        return None
    tail = path.removeprefix("./").rstrip("/")
    if layout.ending_in(tail) or _PLACEHOLDER.search(path) or _NOT_A_PATH.search(mention.before):
        return None
    is_file, is_run = bool(_SUFFIX.search(path)), mention.form == "shell"
    if not is_file and not path.endswith("/"):
        return None  # a branch, a package, a route, an import or a MIME type is spelled so too
    if path.startswith(("./", "../")) and not is_run and not path.endswith((".md", ".sh", "/")):
        return None  # an import, as written in some source file
    if any(layout.ending_in(re.sub(r"\.js$", ending, tail)) for ending in (".ts", ".tsx")):
        return None
    first = tail.partition("/")[0]
    known = [base for base in bases if "/" in tail and joined(base, first) in layout.folders]
    is_usual = first in _USUAL_FOLDERS
    if not (known or is_usual or is_run or _is_pointed_at(layout, mention, tail)):
        return None
    bases = known or bases
    found = joined(bases[0], path)
    return found if found and _could_be_missing(layout, found) else None


def denied(layout: Layout, mention: Mention, bases: Sequence[str]) -> str | None:
    """The path that a sentence says is not there."""
    text = cleaned(mention.text)
    if not text or text.startswith(("/", "@")) or _PLACEHOLDER.search(text) or _is_a_name(text):
        return None
    paths = [path for base in bases if (path := joined(base, text))]
    first = text.removeprefix("./").partition("/")[0]
    is_path = (
        _SUFFIX.search(text)
        or text.endswith("/")
        or _WITHOUT_SUFFIX.fullmatch(text)
        or re.match(r" (?:folder|directory|file)\b", mention.after)
        or ("/" in text and any(joined(base, first) in layout.folders for base in bases))
    )
    if not is_path or not paths or (text.startswith(".") and _SUFFIX.fullmatch(f"a{text}")):
        return None
    # A bare name in a nested file speaks of that folder, and never of the root's file.
    path = next(filter(layout.has, paths if "/" in text.rstrip("/") else paths[:1]), paths[0])
    is_elsewhere = (
        not layout.has(path) and "/" in text.rstrip("/") and layout.ending_in(text.rstrip("/"))
    )
    return None if layout.is_private(path) or is_elsewhere else path


def _is_pointed_at(layout: Layout, mention: Mention, path: str) -> bool:
    """As in "see `x.md`", or in a list of "`x/`: what it is for". Nothing else vouches for it."""
    first, is_nested = path.partition("/")[0], "/" in path
    if _is_a_name(path) or (is_nested and ("." in first[1:] or first in layout.dependencies)):
        return False
    if any("/" in span and not layout.ending_in(span.strip("./")) for span in mention.nearby):
        return False  # the section is about some other place
    if mention.form == "word":
        return path.endswith(".md") and bool(_POINTING.search(mention.before))
    is_entry = not mention.before.strip() and re.match(r" ?[-:|\u2013\u2014] ", mention.after)
    return bool(is_entry or _POINTING.search(mention.before))


def _is_a_name(text: str) -> bool:
    """Node.js, and its like."""
    return bool(re.fullmatch(r"[A-Z]\w+\.js|(?:node|next|vue|nuxt|three|chart)\.js", text))


def _could_be_missing(layout: Layout, path: str) -> bool:
    is_local = re.search(r"\.local\b|\.env$|\.generated\.|\.gen\.", path)
    if is_local or _PLACEHOLDER.search(path) or not _OUTPUTS.isdisjoint(path.split("/")):
        return False
    return not layout.is_private(path)
