// Runs cases in a persistent shell. ES5. quarrel wraps this file in a function, with a `host` made
// from the [driver] group of the shell's profile.
//
// A request is a line: a letter, then the source as a JSON string.
//   +  more source follows          s  share a realm with other cases
//   l  the last case in its realm   o  a realm of its own
//   b  a realm of its own, which need not have the shell's functions
// The reply is the token and a colon, what the case printed, then the token and a status letter.
/* global host, global */
"use strict"; // else a case could reach these functions as its `caller`
var CASES_A_REALM = 500, OUTPUT_LIMIT = 1 << 20, QUIT = {};

// In a shell without realms, cases can replace any built-in.
var parse = JSON.parse, toText = String, Compile = Function, exhaustion = host.exhaustion;
var realm = null, evaluate, uses = 0, source = "", output = "", original = Object.create(null);

var remove = Compile("o, k", "if (!delete o[k]) o[k] = undefined"); // not strict, so it cannot throw

function record(first) {
  if (output.length > OUTPUT_LIMIT) return;
  output += arguments.length ? toText(first) : "";
  for (var i = 1; i < arguments.length; i++) output += " " + toText(arguments[i]);
  output += "\n";
}

function quit() {
  throw QUIT;
}

function newRealm(bare) {
  var made = host.realm ? host.realm(bare) : global;
  made.print = record;
  if ("quit" in made) made.quit = quit;
  if (host.realm && "readline" in made) made.readline = undefined;
  return made;
}

// The next best thing to a new realm.
function tidy() {
  for (var name in global) if (!(name in original)) remove(global, name);
}

function statusOf(error) {
  try {
    if (error === QUIT) return "c";
    if (exhaustion.test(toText(error))) return "x";
    if (error.name !== "SyntaxError") return "t";
  } catch (unprintable) {
    return "t";
  }
  try {
    Compile(source);
    return "t";
  } catch (invalid) {
    return "s";
  }
}

function run(mode) {
  var shares = mode === "s" || mode === "l", status = "c";
  if (!realm || (host.realm && (!shares || uses >= CASES_A_REALM))) {
    realm = newRealm(mode === "b");
    evaluate = shares && host.realm && host.run(realm, "eval");
    uses = 0;
  }
  uses++;
  try {
    // Through eval, top-level let and class do not clash with those of the next case.
    if (shares && host.realm) evaluate(source);
    else host.run(realm, source);
  } catch (error) {
    status = statusOf(error);
  }
  try {
    if (host.drain) host.drain(realm);
  } catch (error) {
    status = statusOf(error);
  }
  return status;
}

function reply(mode, status) {
  if (output.length > OUTPUT_LIMIT) status = "x";
  if (host.realm) output = output.replace(/\0/g, "\\0"); // SpiderMonkey prints up to the first
  if (mode !== "s") realm = null;
  if (!host.realm && realm) tidy();
  if (!host.realm && !realm) status = {c: "C", t: "T", s: "S", x: "X"}[status];
  host.write(host.token + ":" + output + host.token + status);
  source = output = "";
}

// Returns false if the reply has to wait for the shell to run its jobs.
function serve(mode, piece) {
  source += piece;
  if (mode === "+") return true;
  var status = run(mode);
  if (!host.later) {
    reply(mode, status);
    return true;
  }
  host.later(function () {
    reply(mode, status);
    loop();
  });
  return false;
}

function loop() {
  for (var line; (line = host.read()); )
    if (!serve(line.charAt(0), parse(line.slice(1)))) return;
}

for (var name in global) original[name] = true;
if (host.read) loop();
else Object.defineProperty(global, "quarrel", {value: serve});
