"""`stillgreen fetch-pack`."""

from typing import Annotated

from stillgreen.cas import codec
from stillgreen.cli import options, output
from stillgreen.cli.cancel import cancellation
from stillgreen.cli.parameters import Option
from stillgreen.graph.checktrail import fetch
from stillgreen.graph.root import checked_root
from stillgreen.reports.document import HEADER
from stillgreen.reports.page import Page

Url = Annotated[str, Option("--url", metavar="URL", help="Where the pack is. HTTPS only.")]
Sha256 = Annotated[str, Option("--sha256", metavar="DIGEST", help="Of the pack's exact bytes.")]
Output = Annotated[
    str, Option("--output", metavar="FILE", help="A new .json file, relative to the root.")
]
TimeoutMs = Annotated[
    int, Option("--timeout-ms", min=1, metavar="MS", help="Limit for the download. Default: 30000.")
]


def fetch_pack(
    url: Url,
    sha256: Sha256,
    file: Output,
    timeout_ms: TimeoutMs = 30000,
    root: options.Root = None,
    cache_dir: options.CacheDir = None,
    format: options.Format = None,
    detailed: options.Detailed = False,
) -> None:
    """Download a pack of required checks, verify it, and save it as a new file.

    It takes effect once you add the printed reference to a project's `packs` in checktrail.json.
    """
    seconds = min(timeout_ms, 10**12) / 1000
    with cancellation() as cancelled:
        pack, path = fetch.fetch_pack(checked_root(root), url, sha256, file, seconds, cancelled)
    reference = {"path": path, "sha256": pack.sha256}

    def write(page: Page) -> None:
        page.line("Saved ", (f"{pack.id} {pack.version}", "bold"), f" as {path}.")
        page.line("Add this to a project's `packs` in checktrail.json:")
        page.line("  ", (codec.dumps(reference).decode(), "cyan"))

    about = {"id": pack.id, "version": pack.version, "bytes": pack.size}
    document = HEADER | about | {"reference": reference}
    output.show(format, detailed, lambda: document, write)
