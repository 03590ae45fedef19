"""A stand-in for the services that audits ask, and tools that can reach nothing else."""

import gzip
import json
import os
import shlex
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from support import managers, npm, pypi
from support.tools import need

PIP_AUDIT = "pip-audit==2.10.1"
SEVERITIES = ("info", "low", "moderate", "high", "critical")


class Planted(NamedTuple):
    package: str
    version: str
    id: str = "GHSA-aaaa-bbbb-cccc"
    severity: str = "high"
    fixed: str = "99.0.0"


class Service(ThreadingHTTPServer):
    """npm's and pnpm's audit endpoints, and OSV's. Use it in a `with`.

    `fault` is None, "hang", "cut-off" or (status, body). `asked` gets a set for each request.
    """

    daemon_threads = True

    def __init__(self, *planted):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.planted, self.fault = list(planted), None
        self.asked, self.tokens, self.strays = [], [], []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.osv_url = f"{self.url}/v1/query"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        assert not self.strays, f"A tool tried to reach {self.strays}."

    @property
    def table(self):
        return f'[quality.audit]\nregistry = "{self.url}"\nosv-url = "{self.osv_url}"\n'

    def tools(self, folder, *names):
        """Put npm, pnpm or pip-audit into `folder`, which must come first on PATH.

        Whatever they are told, they ask us by default, and reach other hosts only through us,
        which refuses.
        """
        env = dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), self.url)
        env |= dict.fromkeys(("npm_config_proxy", "npm_config_https_proxy"), self.url)
        env |= dict.fromkeys(("no_proxy", "NO_PROXY", "npm_config_noproxy"), "127.0.0.1")
        env |= {
            "npm_config_update_notifier": "false",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_AUDIT_VULNERABILITY_SERVICE": "osv",
            "PIP_AUDIT_OSV_URL": self.osv_url,
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "npmrc").write_text(f"registry={self.url}\n")
        env["npm_config_globalconfig"] = str(folder / "npmrc")
        for name in names:
            if name == "pip-audit":
                words = [
                    f"PYTHONPATH={pypi.installed(PIP_AUDIT)}",
                    sys.executable,
                    "-m",
                    "pip_audit",
                ]
            elif name == "pnpm":
                words = [str(npm.installed(managers.PINNED[name]) / ".bin/pnpm")]
            else:
                words = [need(name)]
            line = shlex.join(["env", *map("=".join, env.items()), *words])
            (folder / name).write_text(f'#!/bin/sh\nexec {line} "$@"\n')
            (folder / name).chmod(0o755)
        return f"{folder}{os.pathsep}{os.environ['PATH']}"

    def answer(self, path, body):
        if path.endswith("/advisories/bulk"):
            asked, shape = {(n, one) for n, some in body.items() for one in some}, _bulk
        elif "/security/audits" in path:
            asked, shape = set(_within(body)), _quick
        else:
            asked, shape = {(body["package"]["name"], body["version"])}, _osv
        self.asked.append(asked)
        return shape({n: p for n, p in enumerate(self.planted, 1000) if p[:2] in asked}, asked)


def _within(node):
    for name, one in node.get("dependencies", {}).items():
        yield name, one.get("version")
        yield from _within(one)


def _common(number, one):
    return {
        "id": number,
        "url": f"https://example.com/advisories/{one.id}",
        "title": f"A flaw in {one.package}",
        "severity": one.severity,
        "vulnerable_versions": one.version,
    }


def _bulk(found, _):
    answer = {}
    for number, one in found.items():
        answer.setdefault(one.package, []).append(_common(number, one))
    return answer


def _quick(found, asked):
    advisories = {
        number: _common(number, one)
        | {"module_name": one.package, "github_advisory_id": one.id, "cves": []}
        | {"patched_versions": f">={one.fixed}"}
        | {"findings": [{"version": one.version, "paths": [f".>{one.package}"]}]}
        for number, one in found.items()
    }
    counts = {name: sum(one.severity == name for one in found.values()) for name in SEVERITIES}
    metadata = {"vulnerabilities": counts, "totalDependencies": len(asked)}
    return {"actions": [], "advisories": advisories, "muted": [], "metadata": metadata}


def _osv(found, _):
    vulns = [
        {
            "id": one.id,
            "aliases": [f"CVE-2000-{number}"],
            "summary": f"A flaw in {one.package}",
            "affected": [
                {
                    "package": {"name": one.package, "ecosystem": "PyPI"},
                    "ranges": [{"type": "ECOSYSTEM", "events": [{"fixed": one.fixed}]}],
                }
            ],
        }
        for number, one in found.items()
    ]
    return {"vulns": vulns} if vulns else {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        if not self.path.startswith("/"):
            return self.do_CONNECT()
        body = self.rfile.read(int(self.headers["Content-Length"]))
        body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
        self.server.tokens.append(self.headers["Authorization"])
        text, fault = json.dumps(self.server.answer(self.path, json.loads(body))), self.server.fault
        if fault == "hang":
            return self.server.closing.wait()
        return self._send(*((200, text[:-1]) if fault == "cut-off" else fault or (200, text)))

    def do_GET(self):
        """npm asks for a vulnerable package's versions, to look for a fix."""
        if not self.path.startswith("/"):
            return self.do_CONNECT()
        name = self.path[1:].replace("%2f", "/")
        known = [v for p in self.server.planted if p.package == name for v in (p.version, p.fixed)]
        versions = {one: {"name": name, "version": one} for one in known}
        return self._send(200 if known else 404, json.dumps({"name": name, "versions": versions}))

    def do_CONNECT(self):
        self.server.strays.append(self.path)
        self._send(403, "{}")

    def _send(self, status, text):
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if text[:1] == "<" else "application/json")
        self.send_header("Cache-Control", "public, max-age=86400")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def install(site, name, version, source=None):
    """What an installer notes of a Python package. With `source`, it is an editable one."""
    folder = site / f"{name.replace('-', '_')}-{version}.dist-info"
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    if source:
        origin = {"url": source.as_uri(), "dir_info": {"editable": True}}
        (folder / "direct_url.json").write_text(json.dumps(origin))
