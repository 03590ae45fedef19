"""A baseline in Checktrail's format, from a report."""

from stillgreen.actions.baseline import checktrail
from stillgreen.baselines.reported import checks_in, is_source_verified
from stillgreen.cas.codec import Json
from stillgreen.cas.errors import InputError
from stillgreen.graph.checktrail import strict_json as js


def drafted(report: Json, name: str, owner: str, reason: str) -> Json:
    """Raises InputError unless the baseline would account for the whole report."""

    def refusal(cause: str, step: str) -> InputError:
        return InputError(f"--input: {js.shown(name)}: {cause}. {step}")

    terms = {
        "kind": "baseline",
        "owner": argument(checktrail.OWNER, owner, "--owner"),
        "reason": argument(checktrail.REASON, reason, "--reason"),
    }
    if not is_source_verified(report):
        raise refusal("`sourceChanged` or `sourceError` is true", "Run the checks again.")
    if "policyFingerprint" not in report:
        raise refusal("`policyFingerprint` is missing", "Give the report as it was printed.")
    entries: dict[str, Json] = {}
    for index, check in enumerate(checks_in(report)):
        subject = f"`checks[{index}]`, {js.shown(check.address)},"
        if not check.matters:
            continue
        if check.is_in_doubt or check.status == "unaffected":
            step = "Have it pass or fail with a known tool, or leave it out of the run."
            raise refusal(f"{subject} is not conclusive ({check.status})", step)
        if check.obstacle:
            step = "Fix it, or leave it out of the run."
            raise refusal(f"{subject} failed, and {check.obstacle}", step)
        for finding in check.findings:
            if (key := checktrail.key_of(check.id, check.project, finding)) is None:
                step = "This format needs all three; `stillgreen baseline create` does not."
                raise refusal(f"{subject} has a finding without a file, line or rule", step)
            known = checktrail.id_of(key)
            entry = entries.setdefault(known, key | {"id": known, "occurrences": 0} | terms)
            entry["occurrences"] += 1
    if report["outcome"] not in ("passed", "failed"):
        raise refusal(f"`outcome` is `{report['outcome']}`", "Give a run that passed or failed.")
    if len(entries) > checktrail.MOST_ENTRIES:
        cause = f"its `checks` have {len(entries):,} findings, and this format holds 10,000"
        raise refusal(cause, "Use `stillgreen baseline create`.")
    return {
        "schemaVersion": js.VERSION,
        "createdFrom": {name: report[name] for name in checktrail.ORIGIN},
        "limits": checktrail.limits_of(entries.values()),
        "entries": list(entries.values()),
    }


def argument(rule: js.Rule, value: str, flag: str) -> str:
    try:
        return str(rule(value, flag))
    except js.FieldError as error:
        raise InputError(f"{error.cause}.") from None
