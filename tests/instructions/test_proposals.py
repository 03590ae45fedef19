import json
import shutil
from pathlib import Path

import pygit2
import pytest

from stillgreen.actions.instructions.kinds import evaluate
from stillgreen.actions.instructions.proposals.proposing import draw
from stillgreen.actions.instructions.repository import Repository
from support.instructions import FILE, assertions, claim
from support.schemas import hold


def manifest(name, *scripts, **more):
    return json.dumps({"name": name, "scripts": dict.fromkeys(scripts, "true"), **more})


FILES = {
    ".gitignore": ".env\nreports/\n",
    ".env.example": "DATABASE_URL=\nOLD_TOKEN=\n",
    "package.json": manifest("top", "test", "lint", devDependencies={"prettier": "3"}),
    "Makefile": "",
    "tsconfig.json": "",
    "docs/guide.md": "",
    "docs/two words.md": "",
    "reports/latest.json": "",
    "scripts/release.sh": "",
    "src/index.ts": "const MAX_SIZE = process.env.CACHE_DIR",
    "src/app/[id]/page.tsx": "",
    "apps/web/package.json": manifest("@acme/web", "dev", "e2e"),
    "apps/web/src/only.ts": "",
    "apps/api/package.json": manifest("@acme/api", "dev"),
}


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """Each proposal in a few words. `-` marks an absence, and `!` one that fails."""
    root = tmp_path_factory.mktemp("proposals")
    pygit2.init_repository(str(root))
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)

    def told(repository, one):
        args = one.args
        name = (args.get("name") or args.get("pattern", "")).replace(r"\b", "")
        place = args.get("path") or args.get("packageJson", "").removesuffix("/package.json")
        marks = "!" * (evaluate(repository, one).status != "passing") + "-" * ("absent" in one.kind)
        return marks + "@".join(filter(None, (name, place)))

    def call(text, file="AGENTS.md"):
        (root / file).write_text(text)
        try:
            repository = Repository(str(root))
            return " ".join(told(repository, one) for one in draw(repository).assertions)
        finally:
            (root / file).unlink()

    return call


PATHS = {
    "Start at `src/index.ts:12`, `./docs/`, `Makefile`.": "src/index.ts docs Makefile",
    "Pages: `src/app/[id]/page.tsx`. Helpers: `only.ts`.": (
        "src/app/[id]/page.tsx apps/web/src/only.ts"
    ),
    "Read docs/guide.md and docs/gone.md, and/or ask.": "docs/guide.md !docs/gone.md",
    "Logic is in `src/gone.ts` and `lib/`. See `DESIGN.md`.": "!src/gone.ts !lib !DESIGN.md",
    "- `server/routes.ts`: the routes": "!server/routes.ts",
    "[a](docs/two%20words.md#top), [b][c], ![d](/docs/guide.md)\n\n[c]: gone.md": (
        "docs/two words.md !gone.md docs/guide.md"
    ),
    "@docs/guide.md and @docs/gone.md, by @src for @acme/web": "docs/guide.md !docs/gone.md",
    "## `apps/web`\n- `src/`\n  - `only.ts`\n- `src/gone.ts`": (
        "apps/web apps/web/src apps/web/src/only.ts !apps/web/src/gone.ts"
    ),
    "| `src/gone.ts` | what it is |\n|---|---|\n| `docs/` | more |": "!src/gone.ts docs",
    "Never edit `src/index.ts`. Put no tests in `docs/`.": "src/index.ts docs",
    "```sh\n./scripts/release.sh\npython scripts/gone.py x.txt\n```": (
        "scripts/release.sh !scripts/gone.py"
    ),
}
NOT_PATHS = [
    "`https://a.dev/src/x.ts` [a](https://a.dev/x.md) [b](#top) [c](mailto:a@b.c) [d](/login)",
    "`application/json`, `text/html`, `and/or`, `CI/CD`, `src/index`, `Node.js`, see `Next.js`",
    "`@acme/ui/button.ts`, `next/image`, `./util.js`, `src/index.js`; see `prettier/index.js`",
    "`/api/users`, `/docs`, `GET /src/a.json`, `origin/main`, `docs/fix-typo`",
    "Push to the branch `docs/a.md`.",
    "`src/<name>.ts`, `src/{a,b}.ts`, `src/**/*.ts`, `path/to/a.ts`",
    "`src/MyThing.tsx`, `src/foo.ts`",
    "`dist/index.js`, `src/build/a.js`, `reports/latest.json`, `.env`, `~/a.json`, `../a.md`",
    "Name tests after their subject, e.g. `src/user.test.ts`. Create `src/fresh.ts` for it.",
    "The build writes `src/schema.ts`. Read `docs/local.md` if it exists.",
    "~~`src/gone.ts`~~\n\n<!-- `src/gone.ts` -->\n\n```ts\nimport 'src/gone.ts'\n```",
    "## Planned\n\n`src/later.ts` holds the queue.",
    "## In `~/.tool/`\n\n- `settings.json`: its options",
]
SCRIPTS = {
    "`npm test`, `pnpm lint --fix`, `yarn run test`, `npm run gone`": "test lint !gone",
    "`pnpm install`, `npm ci`, `bun test`, `yarn add x`, `pnpm vitest`, `npm run <name>`": "",
    "`pnpm -r gone:x`, `npm run gone --if-present`, `pnpm -F './apps/*' build`": "",
    "`pnpm build`, `bun run db:seed`; the `lint` script": "!build !db:seed lint",
    "`pnpm --filter web dev`, `pnpm -F=@acme/api run e2e`": "dev@apps/web !e2e@apps/api",
    "`npm run dev -w apps/api`, `yarn workspace @acme/web e2e`": "dev@apps/api e2e@apps/web",
    "`npm --prefix apps/web run dev`, `pnpm -w lint`": "dev@apps/web lint",
    "`pnpm dev` starts one of them": "",
    "```bash\ncd apps/web\nCI=1 pnpm e2e # slow\ncd apps/api && npm test\n```": (
        "e2e@apps/web !test@apps/api"
    ),
    "```sh\n(cd apps/api; yarn dev)\nnpm run \\\n  lint\ncd elsewhere\nnpm run gone\n```": (
        "dev@apps/api lint"
    ),
    "```console\n$ npm test\nnpm run printed\n```": "test",
    "```sh\n# Wrong\nnpm run gone\n```\n\nUse `npm test`, not `npm run jest`.": "test",
    "`npm run deploy` was removed. There is no `lint` script.": '-"deploy": !-"lint":',
    "There is no `prettier` script.": "",
}
VARIABLES = {
    "Set `DATABASE_URL` and `$CACHE_DIR`.": "DATABASE_URL@.env.example CACHE_DIR@src/index.ts",
    "Set `QUEUE_NAME` first.": "!QUEUE_NAME@.env.example",
    "```sh\nexport DATABASE_URL=x OTHER_FLAG=1\n```": "DATABASE_URL@.env.example",
    "Use `UPPER_SNAKE`, as `MAX_SIZE` does. Set `NODE_ENV` and `GITHUB_TOKEN`.": "",
    "`OLD_TOKEN` is no longer used. The API no longer reads STRIPE_KEY.": "!-OLD_TOKEN -STRIPE_KEY",
    "`LEGACY_MODE` is gone from the environment.": "-LEGACY_MODE",
}
DENIALS = {
    "There is no `.mcp.json` or `yarn.lock` in this repo.": "-.mcp.json -yarn.lock",
    "Never create a `Makefile`; use `scripts/`.": "!-Makefile scripts",
    "`src/a.ts` and `src/b.ts` were removed in v2.": "-src/a.ts -src/b.ts",
    "The `legacy/` folder no longer exists, and `docs/` does.": "-legacy docs",
    "`src/main.ts` was renamed to `src/index.ts`.": "-src/main.ts src/index.ts",
    "We moved `guide.md` to `docs/guide.md`.": "-guide.md docs/guide.md",
    "We no longer use `tsconfig.json`.": "!-tsconfig.json",
    "## Removed\n\n- `src/a.ts`\n- `docs/`: see `Makefile`": "-src/a.ts !-docs Makefile",
    "Never use `OLD_TOKEN`, it was removed. The `OLD_MODE` variable is gone.": (
        "!-OLD_TOKEN -OLD_MODE"
    ),
    "`src/index.ts` replaces `src/a.ts`, which was deleted.": "src/index.ts -src/a.ts",
    "Do not run `npm run deploy`; it no longer exists.": '-"deploy":',
    "The flag in `src/index.ts` was removed.": "",
    "Do not pass the flag to `src/index.ts`, it was removed.": "",
    "`tsconfig.json` was removed from the image.": "",
    "The worker has no `tsconfig.json`. Never create `Makefile` in a package.": "",
    "In `apps/web` there is no `tsconfig.json`.": "apps/web",
    "If there is no `Makefile`, stop. `docs/` is deleted on each build.": "",
    "Never commit `.env`. Do not add `tsconfig.json` to the bundle.": "",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [*(PATHS | dict.fromkeys(NOT_PATHS, "") | SCRIPTS | VARIABLES | DENIALS).items()],
)
def test_what_a_text_gives(drawn, text, expected):
    assert drawn(text) == expected


def test_a_nested_file_speaks_from_its_folder(drawn):
    text = "`src/only.ts`, `src/gone.ts`, `docs/guide.md`, `pnpm dev`. There is no `Makefile`."
    assert drawn(text, "apps/web/CLAUDE.md") == (
        "apps/web/src/only.ts !apps/web/src/gone.ts docs/guide.md dev@apps/web -apps/web/Makefile"
    )


def test_written_proposals_are_checked_and_not_proposed_again(writing):
    text = "# Notes\r\n\r\nFirst. Logic is\r\nin `src/a.py`. Run `npm test`.\r\n\r\nSee `src/b.py`."
    writing.track(
        {
            "AGENTS.md": text,
            "src/a.py": "",
            "package.json": manifest("a", "test"),
            FILE: "// mine\n" + assertions(claim("script_exists", name="test")),
        }
    )
    (writing.root / "CLAUDE.md").symlink_to("AGENTS.md")
    before = (writing.root / FILE).read_text()
    found = writing.json("propose")
    hold("instructions-propose", found)
    assert (found["contextFiles"], found["known"]) == (["AGENTS.md"], 1)
    assert [
        (one["assertion"]["claim"], one["assertion"]["source"], one["status"])
        for one in found["results"]
    ] == [
        ("Logic is in `src/a.py`.", "AGENTS.md#L3-4", "passing"),
        ("See `src/b.py`.", "AGENTS.md#L6", "failing"),
    ]
    assert (writing.root / FILE).read_text() == before

    code, summary, _ = writing.call("propose", "--write")
    hold("instructions-propose", json.loads(summary))
    assert (code, json.loads(summary)["written"]) == (0, 2)
    assert "src/" not in summary
    assert writing.json("propose", "--write")["results"] == []
    checked = writing.json("check")
    assert (checked["passing"], checked["failing"], checked["sourceWarnings"]) == (2, 1, [])


def test_context_files_that_disagree_are_both_named(writing):
    writing.track(
        {
            ".env.example": "API_TOKEN=",
            "AGENTS.md": "There is no `legacy/` folder.\n\nSet `API_TOKEN`.",
            ".cursor/rules/a.mdc": "---\nglobs: `src/x.ts`\n---\nThe CLI is in `legacy/cli.py`.",
            ".github/copilot-instructions.md": "`API_TOKEN` was removed.",
            "tests/fixtures/AGENTS.md": "See `docs/gone.md`.",
        }
    )
    found = writing.json("propose")
    assert [[one["source"] for one in pair["assertions"]] for pair in found["contradictions"]] == [
        [".cursor/rules/a.mdc#L4", "AGENTS.md#L1"],
        ["AGENTS.md#L3", ".github/copilot-instructions.md#L1"],
    ]
    assert len(found["results"]) == 4
    assert writing.call("propose", "--format", "text")[1].count("Contradiction: ") == 2


def test_nothing_is_written_when_nothing_is_proposed(writing):
    code, out, _ = writing.call("propose", "--write", "--format", "text")
    assert (code, "Write an AGENTS.md" in out) == (0, True)
    assert not (writing.root / FILE).exists()


def test_an_imported_file_is_read_too_and_speaks_from_its_importer(writing):
    writing.track({"CLAUDE.md": "@docs/more.md", "docs/more.md": "@more.md\nSee `src/gone.py`."})
    found = writing.json("propose")
    assert found["contextFiles"] == ["CLAUDE.md", "docs/more.md"]
    assert found["results"][-1]["assertion"]["args"] == {"path": "src/gone.py"}


def test_the_example(writing):
    example = Path(__file__).parents[2] / "examples/instructions"
    shutil.copytree(example, writing.root, dirs_exist_ok=True)
    more = "- Deploy with `npm run deploy`. There is no `src/` folder.\n"
    writing.track({"AGENTS.md": (example / "AGENTS.md").read_text() + more})
    found = writing.json("propose")
    assert (found["passing"], found["failing"], found["contradictionCount"]) == (2, 2, 1)
    code, out, _ = writing.call("evict", "--write", "--source", "docs/money.md", stdin="floats\n")
    assert (code, "AGENTS.md#L9" in out, "docs/money.md#L" in out) == (1, True, True)
    assert writing.json("check")["contradictionCount"] == 1
