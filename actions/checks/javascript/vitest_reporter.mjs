// Logs a Vitest run as lines of JSON. It also adjusts the settings that only a loaded
// configuration can show, before any test starts.
import { appendFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const { argv, env, pid } = process;
const report = argv.map((word) => /vitest_reporter\.mjs\?(run-\d+)$/.exec(word)).find(Boolean)[1];
const log = `${env.STILLGREEN_REPORTS}/${report}.vitest.${pid}`;
const record = (event) => appendFileSync(log, `${JSON.stringify(event)}\n`);
const plain = (text) => String(text).replace(/\x1b\[[\d;]*m/g, "").replace(/\p{Cs}/gu, "\ufffd");
const FRAME = /^\s+at (?:.*? \(|async )?(?:file:\/\/)?(\/.*?):(\d+):\d+\)?$/gm;
const LOADER = /^\s+at .*\b(_?runInlinedModule|runModule|ModuleJob\.run|Module\._compile) /m;

function ofError(error, file) {
  const frames = [...String(error?.stack ?? "").matchAll(FRAME)];
  const places = [
    ...(error?.loc?.line ? [{ file: error.loc.file ?? error.id, line: error.loc.line }] : []),
    ...(error?.stacks ?? frames.map((match) => ({ file: match[1], line: Number(match[2]) }))),
  ].filter((one) => one.file?.startsWith("/") && !one.file.includes("/node_modules/"));
  const place = places.find((one) => one.file === file) ?? places[0];
  const message = plain(error?.message ?? error ?? "");
  const cause = LOADER.test(error?.stack ?? "") ? "LoadError" : "";
  return { file: place?.file ?? file ?? null, line: place?.line ?? null, message, cause };
}

// Returns whether every test below `task` came to an end.
function recordTask(task, file, titles) {
  const { state, errors = [], duration: ms = 0, note = "" } = task.result ?? {};
  const name = plain(titles.join(" > ") || relative(".", file));
  const place = { name, file, line: task.location?.line ?? null, ms };
  if (task.tasks) {
    // A file that does not load is one failed test, as it is for the other runners.
    const event = titles.length || task.tasks.length ? "suite-failed" : "case";
    if (state === "fail" && errors.length) {
      record({ event, ...place, status: "failed", ...ofError(errors[0], file) });
    }
    const ended = task.tasks.map((inner) => recordTask(inner, file, [...titles, inner.name]));
    return ["fail", "skip", "todo"].includes(state) || ended.every(Boolean);
  }
  const status = { pass: "passed", fail: "failed" }[state] ?? "skipped";
  const why = state === "fail" ? ofError(errors[0], file) : { message: plain(note) };
  record({ event: "case", ...place, status, ...why, line: why.line ?? place.line });
  return ["pass", "fail", "skip", "todo"].includes(state ?? task.mode);
}

async function builtIn(vitest, name) {
  for (const entry of ["node.js", "reporters.js"]) {
    const { ReportersMap } = await import(pathToFileURL(`${vitest.distPath}/${entry}`).href);
    if (ReportersMap) return ReportersMap[name];
  }
}

// `--reporter` displaces the configured reporters, and one of those may decide the exit code.
async function restoreReporters(vitest) {
  const configured = (vitest.vite ?? vitest.server).config.test?.reporters ?? [];
  const entries = Array.isArray(configured) ? configured : [configured];
  const added = [];
  for (const entry of entries.length ? entries : ["default"]) {
    const [name, options = {}] = Array.isArray(entry) ? entry : [entry];
    if (typeof name !== "string") {
      added.push(name);
      continue;
    }
    const id = name.startsWith(".") ? resolve(vitest.config.root, name) : name;
    const load = async () => (await vitest.import(id === "html" ? "@vitest/ui/reporter" : id)).default;
    const Reporter = (await builtIn(vitest, name)) ?? (await load());
    added.push(new Reporter(options));
  }
  vitest.reporters.push(...added);
  await Promise.all(added.map((reporter) => reporter.onInit?.(vitest)));
}

function adjust(vitest) {
  const { config } = vitest;
  for (const one of [config, ...vitest.projects.map((project) => project.config)]) {
    one.snapshotOptions.updateSnapshot = "none";
  }
  // This would write the measured coverage into the configuration file.
  if (config.coverage?.thresholds) config.coverage.thresholds.autoUpdate = false;
  if (env.STILLGREEN_COVERAGE) {
    // Its own reports and thresholds belong to the plain check.
    Object.assign(config.coverage, { reporter: [["lcovonly", {}]], thresholds: undefined });
  }
  if (!config.maxWorkers && !config.minWorkers) {
    config.maxWorkers = Number(env.STILLGREEN_WORKERS);
    config.minWorkers = 1;
  }
}

export default class {
  async onInit(vitest) {
    this.vitest = vitest;
    record({ event: "start", version: vitest.version ?? null, path: dirname(vitest.distPath) });
    adjust(vitest);
    if (env.STILLGREEN_SPLIT_LOG) this.split = createRequire(import.meta.url)("./split.cjs");
    this.split?.vitest(vitest);
    if (vitest.config.reporters.length === 1) await restoreReporters(vitest);
  }

  onTestRunEnd(_, errors) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    const { config, state } = this.vitest;
    const ended = state.getFiles().map((file) => recordTask(file, file.filepath, []));
    for (const error of config.dangerouslyIgnoreUnhandledErrors ? [] : (errors ?? [])) {
      const name = error?.type ?? "Unhandled Error";
      record({ event: "unhandled-error", name, ...ofError(error, error?.VITEST_TEST_PATH) });
    }
    this.split?.afterVitest(state.getFiles().map((file) => file.filepath));
    if (ended.every(Boolean)) record({ event: "end" });
  }

  // Its name before Vitest 3.
  onFinished(files, errors) {
    this.onTestRunEnd(files, errors);
  }
}
