"""For tests of `[quality.coverage]`."""

from support.schemas import hold

GATE, CHANGED = "quality.coverage", "quality.changed-coverage"


def checks(shell, **options):
    """By address, and the run's outcome under "outcome"."""
    report = shell.report(**options).to_json(detailed=True)
    hold("report", report)
    return {check["address"]: check for check in report["checks"]} | {"outcome": report["outcome"]}


def state(check):
    return check["status"], check.get("reasonCode") or check.get("origin")


def counts(check, *kinds):
    assert "details" in check, check
    figures = check["details"]["figures"]
    return [(figures[f"{one}Covered"], figures[f"{one}Total"]) for one in kinds or ("lines",)]


def places(check):
    return [(one["ruleId"], one["file"], one.get("line")) for one in check.get("findings", ())]


def lcov(**files):
    """Each file, named without its `.js`, has a digit for the hits of each line, or a dot."""
    records = (
        [f"SF:{name}.js", *(f"DA:{n},{h}" for n, h in enumerate(hits, 1) if h != ".")]
        for name, hits in files.items()
    )
    return "".join("\n".join([*record, "end_of_record\n"]) for record in records)
