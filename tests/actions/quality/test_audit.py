"""Dependency audits on the real tools. They can reach only a mock: see support/audits.py."""

import json
import re
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

import stillgreen
from stillgreen.actions.quality.audit import locks, npm, pip, pnpm
from stillgreen.actions.quality.audit.calling import Called, FaultError, files_at
from stillgreen.actions.quality.audit.judging import Advisory, Audit, judged
from stillgreen.actions.verdict import Tool
from support.audits import Planted, Service, install
from support.repos import COMMAND, Repo

NPM, PIP = "quality.npm-audit", "quality.pip-audit"
DATA = {"severity": "low", "ignore": [], "exclude": [], "service": None, "timeout": 60}
MANIFEST = {"name": "app", "dependencies": {"pad": "^1.0.0"}, "devDependencies": {"lint": "2.0.0"}}
PNPM_LOCK = """\
lockfileVersion: '9.0'

importers:

  .:
    devDependencies:
      '@acme/lint':
        specifier: 2.0.0
        version: 2.0.0

  packages/app:
    dependencies:
      pad:
        specifier: ^1.0.0
        version: 1.0.0

packages:

  '@acme/lint@2.0.0':
    resolution: {integrity: sha512-AA==}

  pad@1.0.0:
    resolution: {integrity: sha512-AA==}

snapshots:

  '@acme/lint@2.0.0': {}

  pad@1.0.0: {}
"""
BROKEN_ANSWERS = [(500, "{}"), (404, "{}"), (401, "{}"), (200, "<html>Sign in</html>"), "cut-off"]


class Audited(Repo):
    def lay_out(self):
        self.write(".gitignore", "node_modules/\n.venv/\n")

    def use(self, service, *tools, settings=""):
        self.env["PATH"] = service.tools(self.outside / "bin", *tools)
        self.write("stillgreen.toml", f"version = 1\n{service.table}{settings}")

    def with_npm(self, folder="."):
        packages = {
            "": MANIFEST,
            "node_modules/lint": {
                "version": "2.0.0",
                "dev": True,
                "dependencies": {"pad": "0.1.0"},
            },
            "node_modules/lint/node_modules/pad": {"version": "0.1.0", "dev": True},
            "node_modules/pad": {"version": "1.0.0"},
        }
        lock = {"name": "app", "lockfileVersion": 3, "packages": packages}
        self.write(f"{folder}/package.json", json.dumps(MANIFEST))
        self.write(f"{folder}/package-lock.json", json.dumps(lock, indent=2))

    def with_pnpm(self):
        root = {"packageManager": "pnpm@9.0.0", "devDependencies": {"@acme/lint": "2.0.0"}}
        self.write("package.json", json.dumps(root))
        self.write("packages/app/package.json", '{"name": "app", "dependencies": {"pad": "^1"}}')
        self.write("pnpm-workspace.yaml", "packages: [packages/*]\n")
        self.write("pnpm-lock.yaml", PNPM_LOCK)

    def with_python(self):
        self.write("pyproject.toml", '[tool.uv.workspace]\nmembers = ["packages/*"]\n')
        needs = 'dependencies = [\n  "Pad_Left>=1",\n  "blog",\n  "win; os_name == \'nt\'",\n]'
        self.write("packages/shop/pyproject.toml", f'[project]\nname = "shop"\n{needs}\n')
        self.write("packages/blog/pyproject.toml", '[project]\nname = "blog"\n')
        venv.create(self.root / ".venv", symlinks=True)
        (site,) = self.root.glob(".venv/lib/*/site-packages")
        install(site, "shop", "1.0", self.root / "packages/shop")
        install(site, "Pad-Left", "1.0")
        install(site, "sound", "2.0")
        return site

    def ask(self, function, **more):
        return function(self.root, cache_dir=self.cache, env=self.env, **more)

    def audit(self, check=NPM, **more):
        report = self.ask(stillgreen.run, trust_project=True, checks=[check], **more)
        (found,) = report.to_json(detailed=True)["checks"]
        return found | {"exit": report.exit_code}

    def planned(self):
        checks = self.ask(stillgreen.plan).to_json(detailed=True)["checks"]
        return {f"{one['project']}#{one['id']}": one for one in checks if "audit" in one["id"]}

    def line_of(self, finding):
        return (self.root / finding["file"]).read_text().split("\n")[finding["line"] - 1].strip()


@pytest.fixture
def repo(tmp_path):
    return Audited(tmp_path)


@pytest.fixture
def service():
    with Service() as service:
        yield service


def directly(module, repo, service, monkeypatch, name, /, **data):
    """Without the engine, which would only add time."""
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("HOME", repo.env["HOME"])
    monkeypatch.setattr("tempfile.tempdir", str(repo.outside))
    service.tools(repo.outside / "bin", name)
    usual = {
        "tool": name,
        "program": str(repo.outside / "bin" / name),
        "service": service.osv_url if module is pip else service.url,
        "lock": "pnpm-lock.yaml" if module is pnpm else "package-lock.json",
        "importers": ["."],
        "flags": [],
        "mentions": [],
        "required": [],
    }
    return module.check(str(repo.root), DATA | usual | data)


@pytest.mark.slow
def test_npm_asks_anew_each_time_whatever_the_settings(repo, service):
    repo.with_npm()
    repo.write(
        ".npmrc", "offline=true\nprefer-offline=true\naudit=false\nomit=dev\npackage-lock=false\n"
    )
    settings = f'advisory = false\n[checks."{NPM}"]\ncache = "ignore-services"\n'
    repo.use(service, "npm", settings=settings)
    repo.commit()
    clean = repo.audit()
    assert (clean["status"], clean["exit"]) == ("passed", 0), clean
    assert clean["tools"][0]["name"] == "npm" and clean["tools"][0]["version"]
    assert service.asked == [{("pad", "1.0.0"), ("pad", "0.1.0"), ("lint", "2.0.0")}]
    status = repo.ask(stillgreen.status, checks=[NPM])
    assert (status.checks[0].state, status.exit_code) == ("stale", 2)
    assert repo.audit(base="HEAD")["status"] == "unaffected"

    service.planted += [Planted("pad", "0.1.0"), Planted("pad", "1.0.0", "GHSA-low", "low")]
    found = repo.audit()
    assert (found["status"], found["reasonCode"], found["exit"]) == ("failed", "vulnerable", 1)
    first, second = found["findings"]
    assert (first["ruleId"], second["ruleId"]) == ("GHSA-aaaa-bbbb-cccc", "GHSA-low")
    assert first["message"].startswith("pad 0.1.0 (high): A flaw in pad.")
    assert repo.line_of(first) == '"node_modules/lint/node_modules/pad": {'
    argv = ["npm", "audit", "--json", "--offline=false", "--include=dev", "--package-lock"]
    native = subprocess.run(argv, cwd=repo.root, env=repo.env, capture_output=True)
    counts = json.loads(native.stdout)["metadata"]["vulnerabilities"]
    counts["vulnerabilities"] = counts.pop("total")
    ours = {"packages": 3, "skipped": 0, "advisories": 2, "ignored": 0}
    assert found["details"]["figures"] == counts | ours


@pytest.mark.slow
def test_npm_takes_the_users_registry_and_token(repo, service):
    repo.with_npm()
    repo.use(service, "npm")
    repo.write("stillgreen.toml", "version = 1\n[quality.audit]\n")
    with Service(Planted("pad", "1.0.0")) as private:
        repo.write(".npmrc", f"registry={private.url}\n{private.url[5:]}/:_authToken=${{TOKEN}}\n")
        repo.env["TOKEN"] = "open-sesame"
        found = repo.audit(allow_env=["TOKEN"], observe=False)
    assert (found["status"], found["advisory"]) == ("failed", True)
    assert (private.tokens, service.asked) == (["Bearer open-sesame"], [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault", [*BROKEN_ANSWERS, (200, "null"), (200, "[]"), (200, '{"errors": [{"status": 403}]}')]
)
def test_npm_meets_a_fault(repo, service, monkeypatch, fault):
    repo.with_npm()
    service.fault = fault
    found = directly(npm, repo, service, monkeypatch, "npm")
    assert (found.status, found.code, bool(service.asked)) == ("error", "service-fault", True)


@pytest.mark.slow
def test_npm_meets_a_closed_port_and_a_hang(repo, service, monkeypatch):
    repo.with_npm()
    with Service() as gone:
        pass
    found = directly(npm, repo, service, monkeypatch, "npm", service=gone.url)
    assert (found.status, "ECONNREFUSED" in found.reason) == ("error", True)
    service.fault = "hang"
    found = directly(npm, repo, service, monkeypatch, "npm", timeout=1)
    assert (found.status, "no answer came within 1s" in found.reason) == ("error", True)


@pytest.mark.slow
def test_pnpm(repo, service, monkeypatch):
    repo.with_pnpm()
    hiding = "offline=true\nproduction=true\naudit-level=critical\nignore-registry-errors=true\n"
    repo.write(".npmrc", hiding)
    repo.use(service, "pnpm")
    service.planted.append(Planted("@acme/lint", "2.0.0", fixed="2.0.1"))
    found = repo.audit()
    assert found["status"] == "failed", found
    (finding,) = found["findings"]
    assert finding["message"] == "@acme/lint 2.0.0 (high): A flaw in @acme/lint. Fixed in >=2.0.1."
    assert repo.line_of(finding) == "'@acme/lint@2.0.0':"
    figures = found["details"]["figures"]
    assert (figures["packages"], figures["high"], found["tools"][0]["name"]) == (2, 1, "pnpm")
    service.fault = (500, "{}")
    assert directly(pnpm, repo, service, monkeypatch, "pnpm").code == "service-fault"


@pytest.mark.slow
def test_pip_audit(repo, service):
    repo.with_python()
    repo.use(service, "pip-audit")
    assert repo.audit(PIP, observe=False)["status"] == "passed"
    assert service.asked == [{("pad-left", "1.0")}, {("sound", "2.0")}]
    service.planted.append(Planted("pad-left", "1.0", "PYSEC-1", fixed="1.1"))
    found = repo.audit(PIP, observe=False)
    (finding,) = found["findings"]
    assert (found["status"], finding["ruleId"]) == ("failed", "PYSEC-1")
    assert "Fixed in 1.1." in finding["message"]
    assert repo.line_of(finding) == '"Pad_Left>=1",'
    assert (found["details"]["figures"]["packages"], found["details"]["excluded"]) == (2, ["shop"])


@pytest.mark.slow
@pytest.mark.parametrize("fault", [(404, "{}"), (200, '{"vulns": [{"id": "PYSEC-1"}]}')])
def test_pip_audit_meets_a_fault(repo, service, monkeypatch, fault):
    service.fault, sites = fault, [str(repo.with_python())]
    monkeypatch.setattr(pip, "_version", lambda *_: None)
    found = directly(pip, repo, service, monkeypatch, "pip-audit", sites=sites)
    assert (found.status, found.code, bool(service.asked)) == ("error", "service-fault", True)


def test_what_gets_an_audit(repo, service):
    repo.with_python()
    repo.with_npm("web")
    repo.write("yarned/package.json", json.dumps(MANIFEST | {"name": "yarned"}))
    repo.write("yarned/yarn.lock", "")
    repo.write("unlocked/package.json", json.dumps(MANIFEST | {"name": "unlocked"}))
    repo.write("bare/package.json", '{"name": "bare"}')
    repo.use(service, "npm")
    found = repo.planned()
    assert found.keys() == {f".#{PIP}", *(f"{n}#{NPM}" for n in ("web", "yarned", "unlocked"))}
    assert "Only npm and pnpm" in str(found[f"yarned#{NPM}"])
    assert "Run `npm install`" in str(found[f"unlocked#{NPM}"])


def test_a_members_manifest_selects_the_audit_of_its_workspace(repo, service):
    repo.with_python()
    repo.use(service)
    repo.write("../outside/bin/pip-audit", "#!/bin/sh\nexit 9\n", 0o755)
    repo.commit()
    repo.write("packages/blog/blog.py", "")
    assert repo.audit(PIP, base="HEAD")["status"] == "unaffected"
    repo.replace("packages/blog/pyproject.toml", '"blog"', '"blog"\nversion = "2"')
    assert repo.audit(PIP, base="HEAD")["status"] == "error"


def test_an_empty_lock_file_is_no_pass_and_asks_nobody(repo, service):
    repo.write("package.json", '{"name": "app"}')
    repo.write("package-lock.json", '{"lockfileVersion": 3, "packages": {"": {}}}')
    repo.use(service, "npm")
    found = repo.audit()
    assert (found["status"], found["reasonCode"]) == ("error", "audit-incomplete")
    assert not service.asked


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('severity = "grave"', "`severity` must be one of"),
        ('registry = "--fix"', "`registry` must be an address"),
        ('osv-url = "http://[x"', "`osv-url` must be an address"),
        ('registry = "http://me:pw@127.0.0.1"', "`registry` must hold no password"),
        ('ignore = "CVE-1"', "`ignore` must be a list"),
        ("timeout = 0", "`timeout` must be a duration"),
    ],
)
def test_bad_settings(repo, line, words):
    repo.write("stillgreen.toml", f"version = 1\n[quality.audit]\n{line}\n")
    with pytest.raises(stillgreen.InputError, match=f"stillgreen.toml:3.*{words}"):
        repo.planned()


@pytest.mark.parametrize(
    ("severity", "settings", "status", "level"),
    [
        ("high", {"severity": "high"}, "failed", "error"),
        ("moderate", {"severity": "high"}, "passed", "warning"),
        (None, {"severity": "critical"}, "failed", "error"),
        ("high", {"ignore": ["cve-1"]}, "passed", "note"),
        ("high", {"ignore": ["CVE-10"]}, "failed", "error"),
    ],
)
def test_threshold_and_ignore(severity, settings, status, level):
    advisory = Advisory("pad", "1", ("GHSA-1", "CVE-1"), severity, "A flaw", "No fix is known.")
    found = judged(Audit(audited={"pad@1"}, advisories=[advisory]), Tool("x", "1"), DATA | settings)
    assert (found.status, found.findings[0].level) == (status, level)


def test_python_packages_that_are_not_audited_stay_visible(tmp_path):
    site = tmp_path / "root/site"
    install(site, "own", "1", tmp_path / "root/own")
    install(site, "beside", "1", tmp_path / "beside")
    for name, version in {"odd": "one", "Acme_Pay": "1", "unknown": "1", "known": "1"}.items():
        install(site, name, version)
    data = DATA | {"exclude": ["acme_*"], "required": ["known", "absent"], "install": "uv sync"}
    audit, pins = pip.installed([str(site)], str(tmp_path / "root"), data)
    assert (pins, audit.excluded) == ({"unknown": "1", "known": "1"}, {"own", "acme-pay"})
    # What pip-audit prints, with exit code 0, when PyPI answers 404.
    entries = [{"name": "unknown", "skip_reason": "Not found"}, {"name": "known", "vulns": []}]
    called = Called(0, json.dumps({"dependencies": entries}), "")
    found = judged(pip.read(called, pins, audit, {}), Tool("pip-audit", "2"), data)
    assert (found.status, found.code) == ("error", "audit-incomplete")
    named = [one.message.split()[0] for one in found.findings]
    assert named == ["absent", "beside", "odd", "unknown@1"]


def test_a_report_without_a_question_is_no_audit(repo):
    repo.with_npm()
    lock = locks.of_npm(files_at(str(repo.root)), "package-lock.json", ["."])
    counts = dict.fromkeys(("info", "low", "moderate", "high", "critical", "total"), 0)
    report = {
        "auditReportVersion": 2,
        "vulnerabilities": {},
        "metadata": {"vulnerabilities": counts},
    }
    audit = npm.read(Called(0, json.dumps(report), ""), lock, lock.audit(DATA | {"tool": "npm"}))
    assert (audit.audited, len(audit.skipped)) == (set(), 3)
    report = {"advisories": {}, "metadata": {"vulnerabilities": counts, "totalDependencies": 0}}
    with pytest.raises(FaultError, match="saw no package"):
        pnpm.read(Called(0, json.dumps(report), ""), lock, audit)


def test_an_old_lock_file_that_lags_behind_its_manifest(repo):
    repo.write("package.json", json.dumps(MANIFEST))
    pad = {"version": "npm:@acme/pad@1.0.0", "dependencies": {"deep": {"version": "3.0.0"}}}
    lock = {"lockfileVersion": 1, "dependencies": {"pad": pad, "own": {"version": "file:own"}}}
    repo.write("package-lock.json", json.dumps(lock))
    read = locks.of_npm(files_at(str(repo.root)), "package-lock.json", ["."])
    audit = read.audit(DATA | {"tool": "npm"})
    assert (audit.audited, audit.excluded) == ({"@acme/pad@1.0.0", "deep@3.0.0"}, {"own"})
    assert list(audit.skipped) == ["lint"]


@pytest.mark.slow
def test_the_example(repo, service):
    shutil.copytree(Path(__file__).parents[3] / "examples/quality", repo.root, dirs_exist_ok=True)
    venv.create(repo.root / ".venv", symlinks=True)
    install(next(repo.root.glob(".venv/lib/*/site-packages")), "pad", "1.0")
    service.planted.append(Planted("pad", "1.0", "PYSEC-1"))
    repo.env["PATH"] = service.tools(repo.outside / "bin", "npm", "pip-audit")
    (line,) = re.findall(r"`stillgreen (quality .*audit)`", (repo.root / "README.md").read_text())
    argv = [*COMMAND, *line.split(), "--cache-dir", repo.cache]
    done = subprocess.run(argv, cwd=repo.root, env=repo.env, capture_output=True, text=True)
    assert service.asked == [{("pad", "1.0")}], done.stdout + done.stderr
    (measure,) = json.loads(done.stdout)["measures"]
    assert (measure["status"], measure["figures"]["advisories"]) == ("failed", 1)
