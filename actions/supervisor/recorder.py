"""Turn a finished attempt into a record, and store it with all that it names."""

import time
from dataclasses import replace

from stillgreen.actions import glances, outputs
from stillgreen.actions.environment import masked, variable_words
from stillgreen.actions.observer.conclusion import Conclusion
from stillgreen.actions.records import Evidence, Record
from stillgreen.actions.supervisor import judge
from stillgreen.actions.supervisor.capture import shortened
from stillgreen.actions.supervisor.messages import Execution, Job, Setup
from stillgreen.actions.supervisor.process import Exit
from stillgreen.actions.verdict import Verdict
from stillgreen.cas import facts as f
from stillgreen.cas.atomic import DamagedError
from stillgreen.cas.digest import Digest, digest_of

# A shorter value, such as "production", or a path is in files' names for ordinary reasons.
SHORTEST_TOKEN = 16


class Recorder:
    def __init__(
        self, job: Job, setup: Setup, bench: outputs.Workbench, warnings: list[str]
    ) -> None:
        self.job = job
        self.action = job.action
        self.setup = setup
        self.bench = bench
        self.tree = bench.tree
        self.store = bench.store
        self.warnings = warnings

    def record(
        self,
        ended: Exit,
        verdict: Verdict,
        conclusion: Conclusion,
        obstacles: list[str],
        is_whole: bool,
    ) -> Execution:
        secrets = self.setup.secrets
        _hide_secrets(conclusion, secrets, obstacles)
        skip_words = variable_words(c.message for c in verdict.cases if c.status == "skipped")
        verdict = judge.without_secrets(verdict, secrets)
        evidence = self._evidence(ended, verdict).encode()
        sets = [(facts, f.encode(facts)) for facts in f.in_sets(conclusion.facts)]
        made = self._save_outputs(conclusion.outputs, obstacles)
        record = Record(
            address=self.action.address,
            key=self.job.key.digest,
            parts=self.job.key.fingerprints(self.job.key.digest),
            basis=self.job.key.basis,
            verdict=replace(verdict, findings=(), waived=(), cases=(), runtime=None, details=None),
            fact_sets=tuple(digest_of(data) for _, data in sets),
            evidence=digest_of(evidence),
            outputs=made,
            obstacles=tuple(masked(text, secrets) for text in obstacles),
            skip_words=tuple(word for word in skip_words if masked(word, secrets) == word),
            notes=tuple(_notes(ended)),
            run_id=self.setup.run_id,
            commit=self.setup.commit,
            finished_at=round(time.time(), 3),
            duration_ms=ended.duration_ms,
            glances=glances.packed(conclusion.glanced, conclusion.facts),
        )
        stored = None
        try:  # blobs first, so that a crash leaves only orphans
            for data in (evidence, *(data for _, data in sets)):
                self.store.put(data)
            stored = self.store.put(record.encode())
        except OSError as error:
            self.warnings.append(self.store.warning(error))
        return Execution(
            record=record,
            evidence=evidence,
            fact_sets=dict(zip(record.fact_sets, (facts for facts, _ in sets), strict=True)),
            stored=stored,
            is_whole=is_whole,
            printed=0 if ended.stop else ended.printed,
            written=(*conclusion.outputs, *self.bench.changed),
            changed_sources=tuple(conclusion.changed_sources),
            moved=tuple(conclusion.moved),
            disturbed_by=tuple(sorted(conclusion.disturbed_by)),
            stamps=self.tree.stamps.take_fresh(),
            warnings=(*self.bench.notes, *self.warnings),
        )

    def _evidence(self, ended: Exit, verdict: Verdict) -> Evidence:
        kept = self.job.kept_output
        return Evidence(
            argv=self.action.command.argv,
            native=self.action.command.native,
            variables=tuple(sorted(self.job.env)),
            scope=self.action.scope,
            exit_code=ended.code,
            signal=ended.signal,
            stopped=ended.stop.code if ended.stop else None,
            stdout=shortened(masked(ended.stdout, self.setup.secrets), kept),
            stderr=shortened(masked(ended.stderr, self.setup.secrets), kept),
            truncated=ended.truncated or max(len(ended.stdout), len(ended.stderr)) > kept,
            findings=verdict.findings,
            waived=verdict.waived,
            cases=verdict.cases,
            runtime=verdict.runtime.to_json() if verdict.runtime else None,
            details=verdict.details,
        )

    def _save_outputs(self, names: list[str], obstacles: list[str]) -> Digest | None:
        made = outputs.describe(set(names), self.tree)
        telling = outputs.holding(made, self.setup.secrets, self.tree)
        if telling:
            obstacles.append(
                f"Its output {telling[0].name} holds a granted value, which is never stored."
            )
        try:
            kept = [one for one in made if one not in telling]
            return outputs.save(kept, self.tree, self.store) if kept else None
        except (OSError, DamagedError) as error:
            obstacles.append(f"Its outputs could not be stored ({error}).")
            return None


def _notes(ended: Exit) -> list[str]:
    notes = []
    if ended.left_behind:
        notes.append(f"It left {', '.join(ended.left_behind)} running, which we ended.")
    if ended.truncated:
        notes.append(f"It printed {ended.printed:,} bytes; only the start and the end are kept.")
    return notes


def _hide_secrets(conclusion: Conclusion, secrets: tuple[str, ...], obstacles: list[str]) -> None:
    """Drop the facts and outputs whose names hold a granted token. The rest prove too little."""
    tokens = [one for one in secrets if len(one) >= SHORTEST_TOKEN and not one.startswith("/")]
    if not tokens:
        return
    facts = {q: a for q, a in conclusion.facts.items() if masked(q + a, tokens) == q + a}
    names = [name for name in conclusion.outputs if masked(name, tokens) == name]
    if (len(facts), len(names)) != (len(conclusion.facts), len(conclusion.outputs)):
        conclusion.facts, conclusion.outputs = facts, names
        obstacles.append("It used a path that holds a granted value, which is never stored.")
