"""Whether a sentence says that the thing it mentions is there, is gone, or neither.

The rules are for English. A denial counts only when it touches the mention or the list that
holds it: "never edit `x`" says that x is there, and "no tests in `x`" says nothing against it.
"""

import re
from typing import Literal

from stillgreen.actions.instructions.proposals.mentions import MARK, Mention

# `possible`: worth an assertion if it is there, but no fault of the text if it is not.
Stance = Literal["present", "absent", "possible", "none"]


def _rule(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("@", MARK).replace("'", "['\u2019]"), re.I)


_NOUN = (
    r"(?: (?:files?|folders?|director(?:y|ies)|dirs?|scripts?|modules?|packages?|workflows?"
    r"|config|(?:env(?:ironment)? )?var(?:iable)?s?))?"
)
_JOIN = r"(?:,? (?:and|or|nor)(?: an?| the| no)? |, | ?/ ?)"
_ARTICLES = r"(?: (?:an?|the|any|our|old|legacy|root|top-level|separate|new))*"
_UP_TO = rf"{_ARTICLES}{_NOUN}:? (?:@{_NOUN}{_JOIN})*$"
_ON_FROM = rf"^(?:{_NOUN}{_JOIN}@)*{_NOUN}"
_NEVER = r"(?:never|do not|don't|must not|should not|shouldn't)(?: ever)?"
_ENDED = r"(?:removed|deleted|dropped|retired|gone|decommissioned)"
_CREATE = r"(?:re-?)?(?:create|add|introduce)|restore|bring back"

_LACKS = r"(?:has|have) no|(?:no longer|do not|don't|does not|doesn't) (?:has|have)"
_QUIT = r"no longer (?:uses?|reads?|needs?)"
_DENIED_BEFORE = _rule(
    rf"(?:\bthere(?: is|'s| are) no(?: longer| more)?|\bno more|^no|\b{_NEVER} (?:{_CREATE})"
    rf"(?: or \w+)?|\b(?:we|repo|repository|project|codebase) (?:{_LACKS}|{_QUIT})"
    rf"|(?:^|\b(?:we|i|have|has|and) )(?:removed|deleted|dropped|retired)){_UP_TO}"
)
# "The worker has no `x`" is about the worker.
_DENIED_OF_A_PART = _rule(rf"\b(?:{_LACKS}|{_QUIT}){_UP_TO}")
_MOVED = _rule(rf"(?:^|\b(?:we|i|have) )(?:renamed|moved|replaced){_ARTICLES} $")
_ENDED_EARLIER = _rule(rf"\b(?:{_ENDED}|no longer)\b[^@,;]*$")
_PRONOUN = r"(?:(?:[,;:]| ?[-\u2013\u2014]|,? (?:because|since)) (?:it|they|which))?"
_DENIED_AFTER = _rule(
    rf"{_ON_FROM}{_PRONOUN}"
    r"(?: (?:(?:was|were|is|are|has been|have been|got) (?:now |since |all |both )?"
    rf"(?:{_ENDED}|(?:renamed|moved) to|(?:replaced|superseded) (?:by|with))"
    rf"|(?:has )?moved to|no longer exists?"
    r"|(?:does not|doesn't|do not|don't|must not|should not) exist"
    rf"|(?:is|are) no longer (?:used|read|present|there|here))\b| \({_ENDED}\b"
    rf"| ?[-\u2013\u2014:|] {_ENDED}(?:$|[.,;]| in\b))"
)
# "is removed" is as often what a program does each time it runs.
_HABIT = _rule(rf"{_ON_FROM} (?:is|are) (?:removed|deleted|dropped|replaced|moved|renamed) \w")
_DENYING_LEAD = _rule(
    rf"^\W*(?:{_ENDED}{_NOUN}|{_NEVER} (?:{_CREATE})(?: any of)?(?: these| the following)?{_NOUN}"
    rf"|(?:these|the following){_NOUN} (?:(?:were|are|have been) {_ENDED}|no longer exist))\W*$"
)
# What narrows a denial to a place, a time or a use.
_NARROWED = _rule(
    rf"{_ON_FROM}(?: (?!(?:here|anymore|any|again|anywhere|and|but|so|because|since|as|or|back|now"
    r"|either|(?:in|at|to|from) (?:this|the) (?:repo|repository|project|root|codebase)"
    r"|in (?:favou?r|v?\d)|(?:last|on \d))\b)[a-z@])"
)
_REMOVED_FROM = _rule(
    r"^ (?:from|in|for|under|inside) (?!(?:this|the) (?:repo|project|codebase|environment))"
    r"(?:@|the|each|every|any|some|all|older|production)"
)
_CONDITION = _rule(
    r"\b(?:if|when|whenever|unless|until|once|whether|in case|after|before)\b(?![^,;:]*[,;:] )"
)
_ANY_CONDITION = _rule(r"\b(?:if|when|whenever|unless|until|once|whether|yet|will)\b")
_EXAMPLE = _rule(
    r"\b(?:e\.?g\b|for (?:example|instance)|examples?\b|such as|like\b|say\b|suppose|imagine"
    r"|hypothetical|samples?:)|例如|比如|예:"
)
_NOT_NOW = _rule(
    r"\b(?:instead of|rather than|formerly|previously|used to be|was|were|legacy|old|not|never"
    rf"|no|don't|avoid|without)(?: (?:use|run|call|set|in|at|from|under))?{_UP_TO}"
)
_UNSURE = _rule(
    r"\b(?:creat(?:e|es|ed|ing)|generat(?:e|es|ed|ing)|writ(?:e|es|ten)|outputs?|emit(?:s|ted)?"
    r"|produc(?:es?|ed)|saved?|saves|git-?ignored?|ignored|untracked|optional(?:ly)?|planned|future"
    r"|todo|will|would|could|may|might|propos\w+|upstream|external|sibling|deprecated|legacy"
    r"|removed|deleted|renamed|no longer|not yet|previously|formerly|if (?:it|present|any|missing)"
    r"|exists?|(?:an)?other repo\w*|(?:user|consumer|target)'?s? (?:project|repo\w*|app))\b"
    r"|\b(?:add|put|place|new|make|copy @ to|into|an?)(?: new| the| to| in| under)? $"
)
_HEDGE = _rule(r"generated|ignored|optional|planned|\bif (?:present|any|available|it exists)")
_UNSURE_HEADING = _rule(
    r"\b(?:examples?|todo|roadmap|planned|future|proposed|history|changelog|outputs?|generated"
    r"|removed|deprecated|legacy|migration)\b"
)


def stance_of(mention: Mention) -> Stance:
    before, after = (re.sub(r"\s+", " ", part) for part in (mention.before, mention.after))
    before = before.lstrip()
    if mention.form == "shell":
        remarks = f"{before} {after}"
        if re.search(r"(?i)\b(?:wrong|bad|don't|do not|never|removed|old|no longer)\b|❌", remarks):
            return "none"
        if re.search(r"(?i)\b(?:wrong|bad|don't|do not|never|avoid)\b|❌", mention.lead):
            return "none"
        is_sure = not _EXAMPLE.search(f"{remarks} {mention.lead}")
        return "present" if is_sure and not _under_doubt(mention) else "possible"
    if denial := _denial(mention, before, after):
        return denial
    if _NOT_NOW.search(before) or _ENDED_EARLIER.search(before):
        return "none"
    if _EXAMPLE.search(before) or _EXAMPLE.search(mention.lead):
        return "none" if mention.form in ("code", "word") else "possible"
    if mention.form in ("link", "import"):
        return "present"
    if _CONDITION.search(before) or _under_doubt(mention):
        return "possible"
    # What follows a dash or a colon describes the thing: "`a.py`: writes the report".
    told = re.split(r"[:|\u2013\u2014]| - ", after)[0]
    if _UNSURE.search(before) or _UNSURE.search(f"{told}.") or _UNSURE.search(f"{mention.lead}."):
        return "possible"
    return "possible" if _HEDGE.search(after) else "present"


def _denial(mention: Mention, before: str, after: str) -> Stance | None:
    is_conditional = _ANY_CONDITION.search(before + after) or _EXAMPLE.search(before)
    if said := _DENIED_AFTER.search(after):
        # In "the flag in `a.ts` was removed", the file is not what went.
        is_subject = not re.search(
            rf"(?i)\b(?:in|of|from|under|inside|for|to|at|with|by|on)(?: the)? (?:{MARK}{_JOIN})*$",
            before,
        )
        is_whole = not _REMOVED_FROM.search(after[said.end() :]) and not _HABIT.search(after)
        return "absent" if is_subject and is_whole and not is_conditional else "none"
    if _DENIED_BEFORE.search(before):
        rest = re.sub(rf"(?i){_ON_FROM.replace('@', MARK)}", "", after, count=1)
        is_placed = re.search(rf"(?i)\b(?:in|under|inside|for) {MARK}", before)
        return "none" if is_conditional or is_placed or _NARROWED.search(rest) else "absent"
    if _MOVED.search(before) and re.match(rf"(?: \w+)? (?:to|with) {MARK}", after):
        return "none" if is_conditional else "absent"
    if _DENIED_OF_A_PART.search(before):
        is_variable = mention.text.isupper() and MARK not in before and not _NARROWED.search(after)
        return "absent" if is_variable and not is_conditional else "none"
    if _DENYING_LEAD.search(mention.lead) and re.fullmatch(rf"(?:{MARK}{_JOIN})*", before):
        return "none" if is_conditional else "absent"
    return None


def _under_doubt(mention: Mention) -> bool:
    return any(_UNSURE_HEADING.search(heading) for heading in mention.headings[-2:])
