"""Sources of a known complexity or likeness, and a run of one scan."""

from support.schemas import hold


def branchy(name="f", complexity=3):
    tests = "".join(f"    if x == {n}:\n        return {n}\n" for n in range(complexity - 1))
    return f"def {name}(x):\n{tests}    return x\n"


def script(word):
    """Twelve lines of JavaScript that share nothing with those for another word."""
    one = "function {0}{1}({0}) {{\n  if ({0} > {1}) {{ return {0} * {1}; }}\n  return {0};\n}}\n"
    return "".join(one.format(word, n) for n in range(3))


def configure(shell, scan, settings=""):
    shell.write("stillgreen.toml", f"[quality.{scan}]\n{settings}\n")


def scanned(shell, **options):
    report = shell.report(checks=["quality"], **options).to_json(detailed=True)
    hold("report", report)
    (check,) = (one for one in report["checks"] if one["id"].startswith("quality."))
    return check


def state(shell, **options):
    check = scanned(shell, **options)
    return check["status"], check.get("origin")


def places(check):
    return [(one["file"], one["line"]) for one in check["findings"]]
