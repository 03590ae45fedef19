"""What the scans share: the text that their tools get, and an account of every selected file."""

import codecs
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from stillgreen.actions.quality.inventory import Inventory, sifted
from stillgreen.actions.verdict import Finding, Tool, Verdict, plural
from stillgreen.cas.codec import Json

TOO_SHORT = "too-short"  # to hold a clone: the one way to go unmeasured that hides nothing
MOST_LISTED = 200  # of the clones or functions in the details


@dataclass(slots=True)
class Scan:
    table: str
    settings: Json
    inventory: Inventory
    texts: dict[str, str]  # each selected file, as it was read once; tools never see the original
    unmeasured: dict[str, str]  # each with a word for why

    @classmethod
    def of(cls, table: str, root: str, data: Json) -> "Scan":
        texts, unmeasured = {}, {}

        def read(path: str) -> bytes:
            try:
                with open(f"{root}/{path}", "rb") as file:
                    texts[path] = text_of(file.read())
            except OSError:
                unmeasured[path] = "unreadable"
            return texts.get(path, "").encode()

        settings = data["settings"]
        inventory = sifted(Inventory.from_json(data["inventory"]), read, settings["exclude"])
        texts = {path: texts[path] for path in inventory.selected if path in texts}
        return cls(table, settings, inventory, texts, unmeasured)

    @property
    def measured(self) -> list[str]:
        return [path for path in self.inventory.selected if path not in self.unmeasured]

    def verdict(self, tool: Tool, figures: Json, summary: str, more: Json) -> Verdict:
        """With no regard to a gate. `summary` is a sentence without its end."""
        measured, selected = self.measured, len(self.inventory.selected)
        files = {
            "measured": measured,
            "unmeasured": dict(sorted(self.unmeasured.items())),
            "excluded": self.inventory.excluded,
        }
        details = {
            "figures": figures if measured else dict.fromkeys(figures),
            "scope": self.inventory.scope(measured),
            "settings": self.settings,
            "files": files,
        }
        share = f"{len(measured)} of " if self.unmeasured else ""
        reason = f"{summary}, in {share}{plural(selected, 'file')}{self._gaps()}."
        found = Verdict(status="passed", reason=reason, tools=(tool,), details=details | more)
        if measured:
            return found
        if selected:
            reason = f"{tool.name} measured none of {plural(selected, 'file')}{self._gaps()}."
        else:
            reason = f"No production source was found ({len(self.inventory.excluded)} excluded)."
        step = f"Its settings go under [{self.table}] in stillgreen.toml."
        return found.instead("inconclusive", "nothing-measured", f"{reason} {step}")

    def gated(self, found: Verdict, findings: Iterable[Finding], breach: str) -> Verdict:
        """A gate speaks for every selected file, so one that was passed over leaves it open."""
        if found.status != "passed":
            return found
        hidden = sorted(path for path, why in self.unmeasured.items() if why != TOO_SHORT)
        found = replace(found, findings=tuple(findings), findings_complete=not hidden)
        if breach:
            return found.instead("failed", "findings", f"{breach} {found.reason}")
        if not hidden:
            return found
        others = f" and {len(hidden) - 1} more" if len(hidden) > 1 else ""
        reason = (
            f"{hidden[0]}{others} could not be measured, so the limit is unproven. "
            f"See `exclude` in [{self.table}]. {found.reason}"
        )
        return found.instead("inconclusive", "partly-measured", reason)

    def _gaps(self) -> str:
        counts = sorted(Counter(self.unmeasured.values()).items())
        said = ", ".join(f"{count} {why.replace('-', ' ')}" for why, count in counts)
        return said and f" ({said})"


def text_of(content: bytes) -> str:
    """jscpd passes over a file that is not UTF-8 without a word, and lizard misreads UTF-16."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if is_wide else "utf-8", "replace")
    return text if "\n" in text else text.replace("\r", "\n")  # or jscpd sees one long line
