// Logs each test of a `node --test` run as one line of JSON. It writes by itself, at once, as
// Node truncates a destination on each run and may exit before one is flushed.
"use strict";
const { appendFileSync, openSync } = require("node:fs");
const { relative, resolve } = require("node:path");
const { Transform } = require("node:stream");
const { fileURLToPath } = require("node:url");

// It names the log. Without isolation, Node loads reporters before it.
require("./node_preload.cjs");

const MOST_STDERR = 16384;
const PLACE = /(?:^|\(|at (?:async )?)((?:file:\/\/)?\/[^\n]*?):(\d+)(?::\d+)?\)?(?: \{)?$/gm;
const log = process.env.STILLGREEN_NODE_LOG;
let file; // opened once, since each opening to write waits for the observer
const record = (event) => appendFileSync((file ??= openSync(log, "a")), `${JSON.stringify(event)}\n`);
const plain = (text) => String(text).replace(/\x1b\[[\d;]*m/g, "").replace(/\p{Cs}/gu, "\ufffd");

function pathOf(place) {
  try {
    return place.startsWith("file:") ? fileURLToPath(place) : place;
  } catch {
    return place;
  }
}

// The project's own places that a stack, or a crash's output, names.
function placesIn(text) {
  return [...plain(text).matchAll(PLACE)]
    .map((match) => ({ file: pathOf(match[1]), line: Number(match[2]) }))
    .filter(({ file }) => !file.includes("/node_modules/"));
}

function ofError(error, file) {
  const cause = error?.cause ?? error;
  const frames = String(cause?.stack ?? "").split("\n").filter((line) => /^\s+at /.test(line));
  const places = placesIn(frames.join("\n"));
  const message = cause?.message ?? (typeof cause === "object" ? error?.message : cause);
  return { ...(places.find((one) => one.file === file) ?? places[0]), message: message ?? "" };
}

// Node's own word for a failure that is no exception, or else the exception's class.
function kindOf(error) {
  const { code, name, stack } = error?.cause ?? {};
  const inTest = String(stack).split("node:internal/test_runner/")[0];
  if (/^\s+at (ModuleJob\.run|Module\._compile) /m.test(inTest)) return "LoadError";
  if (code === "ERR_ASSERTION") return "AssertionError";
  const kind = name && code !== "ERR_TEST_FAILURE" ? name : error?.failureType;
  return /^\w{1,80}$/.test(kind ?? "") ? String(kind) : "";
}

// Of a file that does not load, Node says only "test failed".
function ofCrash(error, stderr) {
  const said = /^\w*Error\b.*/m.exec(plain(stderr))?.[0];
  const ending = error?.signal ? `ended by ${error.signal}` : `exited with ${error?.exitCode}`;
  return { ...placesIn(stderr)[0], message: said ?? `its process ${ending}` };
}

const stderr = new Map();
const titles = [];

function onEvent({ type, data }) {
  // The summary's last line. Under --test-force-exit, Node 20 never ends the stream itself.
  const isSummary = type === "test:diagnostic" && data.nesting === 0 && !data.file;
  if (isSummary && /^duration_ms /.test(data.message)) record({ event: "end" });
  if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
  if (type === "test:stderr") {
    const file = resolve(data.file ?? "");
    stderr.set(file, `${stderr.get(file) ?? ""}${data.message}`.slice(-MOST_STDERR));
  }
  if (type !== "test:pass" && type !== "test:fail") return;
  const passed = type === "test:pass";
  const file = pathOf(data.file ?? "");
  const { error, type: kind, duration_ms: ms = 0 } = data.details ?? {};
  const excuse = [data.skip, data.todo].find((one) => one !== undefined && one !== false);
  const isSuite = kind === "suite";
  // Node scores a file that holds no test as one pass.
  const isFile = data.nesting === 0 && resolve(data.name) === file;
  if (passed && (isFile || isSuite)) return;
  const isDerived = ["subtestsFailed", "cancelledByParent"].includes(error?.failureType);
  if (isSuite && (isDerived || excuse !== undefined)) return;
  let result = { status: "passed", message: "" };
  if (excuse !== undefined) result = { status: "skipped", message: excuse === true ? "" : excuse };
  else if (!passed) {
    const hasCrashed = isFile && error?.exitCode !== undefined;
    const why = hasCrashed ? ofCrash(error, stderr.get(file) ?? "") : ofError(error, file);
    result = { status: "failed", ...why, cause: kindOf(error) };
  }
  const name = isFile ? relative(".", file) : data.name;
  record({
    event: isSuite ? "suite-failed" : "case",
    name: plain([...titles.slice(0, data.nesting), name].join(" > ")),
    file,
    line: data.line ?? null,
    ms,
    ...result,
    message: plain(result.message),
  });
}

module.exports = new Transform({
  writableObjectMode: true,
  transform(event, _, done) {
    onEvent(event);
    done();
  },
});
