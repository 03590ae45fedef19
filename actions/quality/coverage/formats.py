"""Reads a coverage report, whose content says which format it has. Raises InputError."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from stillgreen.actions.quality.coverage.model import Covered, Report, Share, mark
from stillgreen.graph import parse, xml

AGAIN = "Have its tool write it again."
MOST_BRANCHES, MOST_BLOCK_LINES = 10_000, 100_000  # on one line; in one of Go's blocks

# Real reports name a DTD. It is dropped unread, and one that declares anything is still refused.
_DOCTYPE = re.compile(rb"<!DOCTYPE\s[^\[<>]{0,500}>")
_BLOCK = re.compile(r"(.+):((\d{1,9})\.\d+,(\d{1,9})\.\d+) (\d{1,9}) (\d{1,20})")
_CONDITIONS = re.compile(r"\((\d{1,9})\s*/\s*(\d{1,9})\)")


def parsed(data: bytes, name: str) -> Report:
    start = data[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith((b"<", b"\xff\xfe", b"\xfe\xff")):
        return _xml(data, name)
    lines = re.split(r"\r\n?|\n", data.decode("utf-8-sig", "replace"))
    if start.startswith(b"mode: "):
        return _go(lines, name)
    if not start or start.startswith((b"TN:", b"SF:", b"#")):
        return _lcov(lines, name)
    raise _unknown(name)


def _unknown(name: str) -> Exception:
    cause = "not a Cobertura, LCOV, JaCoCo or Go coverage report"
    return parse.broken(name, 1, cause, "Have its tool write one of those.")


def _count(text: str | None) -> int:
    """Counts past 2^53 are printed with an exponent by some tools."""
    number = float(text or "")
    if not 0 <= number < 1e30 or number % 1:
        raise ValueError
    return int(number)


def _line(text: str | None) -> int:
    if (number := _count(text)) >= 1 << 31:
        raise ValueError
    return number


def _lcov(lines: list[str], name: str) -> Report:
    report, file, covered = Report(), None, Covered()
    sums: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        kind, _, rest = line.strip().partition(":")
        if (kind == "SF" and file) or (kind in ("DA", "BRDA") and not file):
            raise parse.broken(name, number, f"`{kind}` is out of place", AGAIN)
        try:
            if kind == "SF":
                file, covered, sums = rest, Covered(), {}
            elif kind == "DA":
                place, hits = rest.split(",")[:2]
                mark(covered.lines, _line(place), _count(hits) > 0)
            elif kind == "BRDA":
                branch, taken = rest.rsplit(",", 1)
                mark(covered.branches, branch, taken != "-" and _count(taken) > 0)
            elif kind in ("LF", "LH", "BRF"):
                sums[kind] = _count(rest)
        except ValueError as error:
            raise parse.broken(name, number, f"`{kind}` must hold counts", AGAIN) from error
        if kind == "end_of_record" and file:
            if sums.get("LF") and not covered.lines:
                raise parse.broken(name, number, "`LF` counts lines that no `DA` lists", AGAIN)
            if 0 <= sums.get("LH", -1) <= sums.get("LF", -1):
                covered.stated = Share(sums["LH"], sums["LF"])
            report.lacks_branches |= sums.get("BRF", 0) > len(covered.branches)
            report.add(file, covered)
            file = None
    if file:
        raise parse.broken(name, len(lines), "it is cut off: `end_of_record` is missing", AGAIN)
    return report


def _go(lines: list[str], name: str) -> Report:
    report = Report()
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("mode: "):
            continue
        block = _BLOCK.fullmatch(line)
        if not block or not 0 <= int(block[4]) - int(block[3]) < MOST_BLOCK_LINES:
            raise parse.broken(name, number, "not a block of a Go cover profile", AGAIN)
        covered, ran = report.files.setdefault(block[1], Covered()), int(block[6]) > 0
        if statements := int(block[5]):
            mark(covered.blocks, (block[2], statements), ran)
            for place in range(int(block[3]), int(block[4]) + 1):
                mark(covered.lines, place, ran)
    return report


def _xml(data: bytes, name: str) -> Report:
    top = xml.document(_DOCTYPE.sub(lambda found: b"\n" * found[0].count(b"\n"), data, 1), name)
    try:
        if top.tag == "coverage" and top.find("packages") is not None:
            return _cobertura(top)
        if top.tag == "report":
            return _jacoco(top)
    except ValueError as error:
        raise parse.broken(name, None, str(error), AGAIN) from error
    raise _unknown(name)


def _numbers(element: Element, *names: str, default: str | None = None) -> Iterator[int]:
    for name in names:
        try:
            yield (_line if name in ("number", "nr") else _count)(element.get(name, default))
        except ValueError as error:
            raise ValueError(f"`{name}` of a <{element.tag}> must be a count") from error


def _branches(covered: Covered, place: object, taken: int, total: int) -> None:
    if not taken <= total <= MOST_BRANCHES:
        raise ValueError(f"a <line> cannot have {taken} of {total} branches covered")
    covered.add_branches(place, taken, total)


def _cobertura(top: Element) -> Report:
    report = Report(roots=[xml.text(one) for one in top.iterfind("sources/source")])
    listed = 0
    for unit in top.iter("class"):
        if not (file := unit.get("filename")):
            raise ValueError("a <class> has no `filename`")
        covered = report.files.setdefault(file, Covered())
        # Methods repeat their class's lines.
        for line in unit.findall("lines/line") or unit.findall("methods/method/lines/line"):
            number, hits = _numbers(line, "number", "hits")
            mark(covered.lines, number, hits > 0)
            if counts := _CONDITIONS.search(line.get("condition-coverage", "")):
                _branches(covered, (unit.get("name"), number), int(counts[1]), int(counts[2]))
                listed += int(counts[2])
    report.lacks_branches = next(_numbers(top, "branches-valid", default="0")) > listed
    return report


def _jacoco(top: Element) -> Report:
    report = Report()
    for package in top.iter("package"):
        for source in package.iterfind("sourcefile"):
            file = f"{package.get('name', '')}/{source.get('name', '')}".lstrip("/")
            covered = report.files.setdefault(file, Covered())
            for line in source.iterfind("line"):
                number, ran = _numbers(line, "nr", "ci")  # gcovr's imitation has no `ci`
                taken, missed = _numbers(line, "cb", "mb", default="0")
                mark(covered.lines, number, ran > 0)
                _branches(covered, number, taken, taken + missed)
    return report
