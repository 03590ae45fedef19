"""The files outside its project that a check only asked about, and never opened.

They are facts like any other, but show no dependency: a reloader stats all that is on sys.path.
A name that ends in a slash stands for each file directly in that folder.
"""

from collections.abc import Collection, Container, Iterable

from stillgreen.cas import facts as f


def packed(glanced: Collection[str], facts: Iterable[str]) -> tuple[str, ...]:
    """`facts` are all the questions of the check."""
    if not glanced:
        return ()
    files = {question[1:] for question in facts if question[0] == f.CONTENT}
    opened = {_folder(name) for name in files.difference(glanced)}
    kept = files.intersection(glanced)
    return tuple(sorted({name if _folder(name) in opened else _folder(name) for name in kept}))


def is_glanced(name: str, glances: Container[str]) -> bool:
    return name in glances or _folder(name) in glances


def joined(parts: Iterable[tuple[Container[str], Iterable[str]]]) -> tuple[str, ...]:
    """Of a whole, from each part's glances and questions: what none of them opened."""
    every, opened = set[str](), set[str]()
    for glances, facts in parts:
        files = {question for question in facts if question[0] == f.CONTENT}
        every |= files
        opened |= {question for question in files if not is_glanced(question[1:], glances)}
    return packed({question[1:] for question in every - opened}, every)


def _folder(name: str) -> str:
    return f"{name.rpartition('/')[0]}/"
