import json

import pytest

from support.audits import Planted, Service


@pytest.mark.slow
def test_each_round_audits_anew(space, watch):
    manifest = {"name": "web", "dependencies": {"pad": "1.0.0"}}
    packages = {"": manifest, "node_modules/pad": {"version": "1.0.0"}}
    space.write("web/package.json", json.dumps(manifest))
    space.write("web/package-lock.json", json.dumps({"lockfileVersion": 3, "packages": packages}))
    with Service() as service:
        space.env["PATH"] = service.tools(space.outside / "bin", "npm")
        space.save("stillgreen.toml", (space.root / "stillgreen.toml").read_text() + service.table)
        watching = watch()
        assert watching.ran() == {"web#quality": "passed", "z#test": "passed"}
        service.planted.append(Planted("pad", "1.0.0"))
        space.save("z/input", "other")
        assert watching.ran() == {"web#quality": "failed", "z#test": "passed"}
        watching.end()
        assert len(service.asked) == 2
