"""What a Markdown file marks out: code spans, links, imports and shell commands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

Form = Literal["code", "link", "import", "word", "shell"]
MARK = "\ufffc"  # stands for a mention in `before` and `after`, whatever its own words are
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "shell-session", "terminal", "powershell")
_BARE = re.compile(
    r"(?<![^\s(])(?:@(?P<import>[\w.][\w./-]{0,300}\w)"
    r"|(?P<word>[\w.][\w.-]{0,99}(?:/[\w.-]{1,99}){1,20}\.[a-z]{1,5}|\.[\w-]{2,40}\.[a-z]{2,5}"
    r"|\w[\w.-]{0,99}\.(?:md|json|ya?ml|toml|[cm]?[jt]sx?|py|go|rs|sh)"
    r"|[A-Z][A-Z0-9]{0,40}(?:_[A-Z0-9]{1,40}){1,9}))(?=[.,;:!?)]{0,3}(?:\s|$))"
)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\betc)(?<!\bvs)[.!?](?=\s)|。")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:.*\n){0,50}?---\n")
_REACH = 300


@dataclass(frozen=True, slots=True)
class Mention:
    form: Form
    text: str
    claim: str
    lines: tuple[int, int]
    before: str = ""  # the sentence around it
    after: str = ""
    lead: str = ""  # what introduces its list, table or block
    headings: tuple[str, ...] = ()
    nearby: tuple[str, ...] = ()  # spans of its headings, lead and parent items; the nearest last
    block: int | None = None  # commands of one block share a working folder


@dataclass(frozen=True, slots=True)
class _Piece:
    shown: str
    line: int
    form: Form | None = None
    text: str = ""


@dataclass(frozen=True, slots=True)
class _Intro:
    words: str = ""
    spans: tuple[str, ...] = ()


def mentions_in(markdown: str) -> Iterator[Mention]:
    markdown = re.sub(r"\r\n?", "\n", markdown).replace(MARK, " ")
    markdown = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    raw = markdown.split("\n")
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    headings: dict[str, _Intro] = {}
    leads: list[_Intro] = []
    last = _Intro()
    row: list[_Piece] = []
    for at, token in enumerate(tokens):
        found: list[Mention] = []
        if token.type in ("bullet_list_open", "ordered_list_open", "table_open"):
            leads.append(last)
        elif token.type in ("bullet_list_close", "ordered_list_close", "table_close"):
            leads.pop()
            last = _Intro()
        elif token.type == "list_item_open":
            last = _Intro()
        elif token.type == "tr_close":
            found, row = list(_sentences(row[:-1])), []
        elif token.type == "inline":
            pieces, opener = list(_pieces(token, raw)), tokens[at - 1]
            if opener.type in ("td_open", "th_open"):
                row += [*pieces, _Piece(" | ", _start(token))]
                continue
            found = list(_sentences(pieces))
            words = "".join(MARK if piece.form else piece.shown for piece in pieces)
            spans = tuple(piece.text for piece in pieces if piece.form)
            last = _Intro(_SENTENCE_END.split(words)[-1][-_REACH:], spans[:8])
            if opener.type == "heading_open":
                headings = {tag: one for tag, one in headings.items() if tag < opener.tag}
                named = re.findall(r"[\w.-]*/[\w./-]*", words[:_REACH])
                headings[opener.tag] = replace(last, spans=(*named, *last.spans))
        is_block = token.type == "fence"
        if is_block and token.info.strip().lower().partition(" ")[0] in _SHELLS:
            found = list(_commands(token))
        intros = [*leads, last] if is_block else leads
        for mention in found:
            yield replace(
                mention,
                lead=intros[-1].words if intros else "",
                headings=tuple(one.words for one in headings.values()),
                nearby=tuple(span for one in (*headings.values(), *intros) for span in one.spans),
            )
        if is_block:
            last = _Intro()


def _start(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def _pieces(inline: Token, raw: list[str]) -> Iterator[_Piece]:
    line, struck = _start(inline), False
    end = inline.map[1] if inline.map else line
    link: list[str] = []  # its target, then its words
    for child in inline.children or ():
        if child.type in ("softbreak", "hardbreak"):
            line = min(line + 1, end)
            link += [" "] if link else []
            yield _Piece(" ", line)
        elif child.type in ("s_open", "s_close"):
            struck = child.type == "s_open"
        elif child.type == "html_inline":
            line += child.content.count("\n")
        elif struck:
            continue
        elif child.type == "link_open":
            link = [str(child.attrGet("href") or "")]
        elif child.type == "link_close" and link:
            yield _Piece(f"[{''.join(link[1:])}]({link[0]})", line, "link", link[0])
            link = []
        elif link:
            link.append(child.content)
        elif child.type == "image":
            source = str(child.attrGet("src") or "")
            yield _Piece(f"![{child.content}]({source})", line, "link", source)
        elif child.type == "code_inline":
            yield _Piece(f"`{child.content}`", line, "code", child.content.strip())
            if line < end and child.content not in raw[line - 1]:  # the parser drops its break
                line += 1
        elif child.type == "text":
            done = 0
            for found in _BARE.finditer(child.content):
                yield _Piece(child.content[done : found.start()], line)
                form: Form = "import" if found["import"] else "word"
                yield _Piece(found[0], line, form, found[form])
                done = found.end()
            yield _Piece(child.content[done:], line)


def _sentences(pieces: list[_Piece]) -> Iterator[Mention]:
    sentence: list[_Piece] = []
    for at, piece in enumerate(pieces):
        done = 0
        following = pieces[at + 1].shown[:1] if at + 1 < len(pieces) else ""
        for end in () if piece.form else _SENTENCE_END.finditer(piece.shown + following):
            sentence.append(replace(piece, shown=piece.shown[done : end.end()]))
            yield from _mentions(sentence)
            sentence, done = [], end.end()
        sentence.append(replace(piece, shown=piece.shown[done:]))
    yield from _mentions(sentence)


def _mentions(sentence: list[_Piece]) -> Iterator[Mention]:
    whole = " ".join("".join(piece.shown for piece in sentence).split())
    lines = [piece.line for piece in sentence if piece.shown.strip()]
    masked = [MARK if piece.form else piece.shown for piece in sentence]
    for at, piece in enumerate(sentence):
        if not piece.form:
            continue
        claim, cited = whole, (lines[0], lines[-1])
        if len(whole) > _REACH:
            near = (
                one.shown for one in sentence[max(at - 1, 0) : at + 2] if one.line == piece.line
            )
            claim, cited = " ".join("".join(near).split())[: 2 * _REACH], (piece.line, piece.line)
        before = "".join(masked[max(at - 60, 0) : at])[-_REACH:]
        after = "".join(masked[at + 1 : at + 60])[:_REACH]
        yield Mention(piece.form, piece.text, claim, cited, before, after)


def _commands(fence: Token) -> Iterator[Mention]:
    lines = fence.content.split("\n")
    has_prompts = any(line.startswith("$ ") for line in lines)  # then the rest is output
    remark, command, first, terminator = "", "", 0, ""
    for number, line in enumerate(map(str.strip, lines), _start(fence) + 1):
        if terminator:
            terminator = "" if line == terminator else terminator
        elif not command and (not line or line.startswith("#")):
            remark = line.lstrip("# ")[:_REACH]
        elif command or line.startswith("$ ") or not has_prompts:
            first = first if command else number
            command += line.removeprefix("$ ").removesuffix("\\")
            if line.endswith("\\"):
                continue
            text, _, comment = command.partition(" #")
            claim = " ".join(command.split())[: 2 * _REACH]
            yield Mention(
                "shell", text, claim, (first, number), remark, comment[:_REACH], block=_start(fence)
            )
            document = re.search(r"<<-? ?['\"]?(\w+)", text)
            command, terminator = "", document[1] if document else ""
