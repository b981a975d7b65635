// Turns on V8's log, whose flags NODE_OPTIONS refuses. Use it with --perf-prof, which opens the file:
//   NODE_OPTIONS='--perf-prof --interpreted-frames-native-stack --require /path/to/log-code.cjs'
"use strict";
const fs = require("node:fs");
const { setFlagsFromString } = require("node:v8");
const { isMainThread } = require("node:worker_threads");

const OWNER_ONLY = 0o600;
// The sticky bit tells Hotline that nobody else wants a file, so that it may shrink and delete it.
const MARK = 0o1000;
const LOG = new RegExp(`/isolate-[^/-]*-${process.pid}-[^/]*$`);
const DUMP = new RegExp(`/jit-${process.pid}\\.dump( \\(deleted\\))?$`);
// Set by `hotline record`.
const capture = process.env.HOTLINE_CAPTURE;
// Set by private-files, which starts Node.js elsewhere.
const ownFolder = process.env.HOTLINE_NODE_FOLDER;

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function openFiles(pattern) {
  return (attempt(() => fs.readdirSync("/proc/self/fd")) ?? [])
    .map((fd) => ({ link: `/proc/self/fd/${fd}`, path: attempt(() => fs.readlinkSync(`/proc/self/fd/${fd}`)) ?? "" }))
    .filter((file) => pattern.test(file.path));
}

const [mainLog] = isMainThread ? openFiles(LOG) : [];

function hasOutlivedRecording() {
  // Another user is refused, and takes the recording to run on.
  return capture !== undefined && attempt(() => !fs.statSync(`${capture}/running`, { throwIfNoEntry: false }));
}

// The log has the program's source, and the dump its machine code.
function claim(pattern, isOurs) {
  for (const { link, path } of openFiles(pattern)) {
    attempt(() => fs.chmodSync(link, OWNER_ONLY | (isOurs ? MARK : 0)));
    if (isOurs && hasOutlivedRecording()) attempt(() => fs.unlinkSync(path));
  }
}

// Each worker has a log of its own, which is ours if the main thread's is.
function claimWorkersLogs() {
  claim(
    LOG,
    openFiles(LOG).some(({ link }) => attempt(() => fs.statSync(link).mode & MARK)),
  );
}

// V8 refuses /dev/null, so they go to the main thread's log, which has no name by now.
function discardWorkersLogs() {
  if (mainLog === undefined) return;
  setFlagsFromString("--no-logfile-per-isolate");
  setFlagsFromString(`--logfile=${mainLog.link}`);
}

function placeWorkersLogs() {
  // V8 splits flags at spaces. Without the time in its name, a worker's log would overwrite that of the worker before.
  const folder = [capture, attempt(() => process.cwd())].find(
    (path) => /^\S+$/.test(path ?? "") && attempt(() => fs.accessSync(path, fs.constants.W_OK) ?? true),
  );
  setFlagsFromString(`--logfile=${(folder ?? ".").replaceAll("%", "%%")}/v8-%t.log`);
  // The capture's folder may be deleted, and V8 cannot start a worker with nowhere to log.
  if (capture === undefined) return;
  const timer = setInterval(() => {
    if (!hasOutlivedRecording()) return;
    discardWorkersLogs();
    clearInterval(timer);
  }, 200).unref();
}

function start() {
  const flags = [...(process.env.NODE_OPTIONS ?? "").split(/\s+/), ...process.execArgv];
  const count = (pattern) => flags.filter((flag) => pattern.test(flag)).length;
  // One --perf-prof comes with this preload. A second one, or a flag for the log, is the user's own.
  const isDumpOurs = count(/^--perf[-_]prof$/) <= 1;
  const isLogOurs = isDumpOurs && count(/^--(prof$|log)/) === 0;
  claim(DUMP, isDumpOurs);
  claim(LOG, isLogOurs);
  if (hasOutlivedRecording()) {
    if (isLogOurs) discardWorkersLogs();
  } else if (mainLog !== undefined) {
    // With no file, V8 would log to standard output.
    for (const flag of ["--log-code", "--log-source-position", "--log-source-code"]) setFlagsFromString(flag);
    if (isLogOurs) placeWorkersLogs();
    else if (count(/^--logfile=/) + count(/^--prof$/) === 0) setFlagsFromString("--logfile=v8-%t.log");
  }
}

// Node.js has already taken the script's path, and the folders of preloads, from where it started.
function returnToOwnFolder() {
  const Module = require("node:module");
  const path = require("node:path");
  const started = process.cwd();
  process.chdir(ownFolder);
  delete process.env.HOTLINE_NODE_FOLDER;
  // A child must not take the flags to a folder that it cannot write to.
  process.execArgv.splice(0, 2);
  if (module.parent) module.parent.paths = Module._nodeModulePaths(ownFolder);
  const given = process.env.HOTLINE_NODE_ARGUMENTS.split("\x1f").at(1 - process.argv.length);
  delete process.env.HOTLINE_NODE_ARGUMENTS;
  if (process.argv.length < 2 || process.argv[1] !== path.resolve(started, given)) return;
  const script = (process.argv[1] = path.resolve(given));
  const { runMain } = Module;
  Module.runMain = () => runMain(script);
}

if (isMainThread) start();
else claimWorkersLogs();
if (isMainThread && ownFolder !== undefined) returnToOwnFolder();
// For a worker that is given variables of its own, and so does not load this.
process.on("worker", (worker) => worker.once("online", claimWorkersLogs));
