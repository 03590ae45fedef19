"""`stillgreen adapters`."""

from stillgreen.api import listing
from stillgreen.cas.codec import Json
from stillgreen.cli import options, output
from stillgreen.reports.page import Page, column


def adapters(
    adapters: options.Adapters = None,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> None:
    """List the ecosystems, the files that mark their projects, and their checks."""
    found = listing.described(root, adapters or ())

    def write(page: Page) -> None:
        for adapter, kinds in found:
            page.gap()
            page.line((adapter.id, "bold"), (f"  {', '.join(adapter.markers)}", "dim"))
            for kind, name in zip(kinds, column([kind.id for kind in kinds]), strict=True):
                page.line("  ", (name, "cyan"), (f"{kind.task:<11}", "dim"), kind.when)
                if kind.unverified:
                    page.line("    ", ("unverified: ", "yellow"), kind.unverified)
            if not kinds:
                page.line("  No checks: its projects are listed as unchecked.")

    rows: list[Json] = [
        {"id": a.id, "markers": list(a.markers), "checks": list(a.checks)} for a, _ in found
    ]
    for row, (adapter, _) in zip(rows, found, strict=True):
        if unverified := listing.unverified(adapter.id):
            row["unverified"] = [{"check": id, "reason": why} for id, why in unverified.items()]
        if adapter.sha256:
            row |= {"version": adapter.version, "sha256": adapter.sha256}
    output.show(format, detailed, lambda: rows, write)
