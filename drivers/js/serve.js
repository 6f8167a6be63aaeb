// Runs cases in a persistent shell. ES5. quarrel wraps this file in a function, with a `host` made
// from the [driver] group of the shell's profile.
//
// A request is a line: a letter, then the source as a JSON string.
//   +  more source follows          s  share a realm with other cases
//   l  the last case in its realm   o  a realm of its own
//   b  a realm of its own, which need not have the shell's functions
//   m  in a shell without realms: mend the built-ins afterwards, or else ask for a new process
// The reply is the token and a colon, what the case printed, then the token and a status letter.
/* global host, global */
"use strict"; // else a case could reach these functions as its `caller`
var CASES_A_REALM = 500, OUTPUT_LIMIT = 1 << 20, QUIT = {};
var LAST_WORDS = {c: "C", t: "T", s: "S", x: "X"}; // these ask for a new process

// In a shell without realms, cases can replace any built-in.
var parse = JSON.parse, toText = String, Compile = Function;
var exhaustion = RegExp("^(?:" + host.limits.join("|") + ")"), isOver = false;
var namesOf = Object.getOwnPropertyNames, isExtensible = Object.isExtensible;
var realm = null, shared, evaluate, uses = 0;
var source = "", output = "", original = Object.create(null);

// Not strict, so that a refusal does not throw. False if the next case could not use the name.
var remove = Compile("o, k", "return delete o[k] || (o[k] = k, o[k] === k && !(o[k] = undefined))");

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

// It outlives the cases that need a realm of their own, since warming one up costs several cases.
function sharedRealm() {
  if (uses++ % CASES_A_REALM === 0) {
    shared = newRealm(false);
    evaluate = host.run(shared, "eval");
  }
  return shared;
}

// The next best thing to a new realm. False if a global is stuck.
function tidy() {
  var names = namesOf(global); // for-in would miss what MuJS declares
  for (var i = 0; i < names.length; i++)
    if (!(names[i] in original) && !remove(global, names[i])) return false;
  return true;
}

// The built-ins' writable properties, noted before the first case that is to be mended after.
var builtIns;

function noteBuiltIn(object) {
  if (Object(object) !== object) return;
  var all = namesOf(object), names = all.filter(function (name) {
    return (Object.getOwnPropertyDescriptor(object, name) || {}).writable;
  });
  var values = names.map(function (name) { return object[name]; });
  builtIns.push({object: object, count: all.length, names: names, values: values});
}

function noteBuiltIns() {
  builtIns = [];
  noteBuiltIn(global);
  builtIns[0].names.forEach(function (name) {
    if (!/^[A-Z]/.test(name) || !global[name]) return;
    noteBuiltIn(global[name]);
    noteBuiltIn(global[name].prototype);
  });
}

// Puts back what was replaced. False if a built-in was changed in any other way.
function mend() {
  for (var i = 0; i < builtIns.length; i++) {
    var noted = builtIns[i], object = noted.object, names = noted.names, values = noted.values;
    for (var j = 0; j < names.length; j++)
      if (object[names[j]] !== values[j]) object[names[j]] = values[j];
    if (!isExtensible(object) || (i && namesOf(object).length !== noted.count)) return false;
  }
  return true;
}

function servesAgain(mode) {
  try {
    return mode === "s" ? host.realm || tidy() : mode === "m" && mend() && tidy();
  } catch (refused) {
    return false;
  }
}

function statusOf(error) {
  try {
    if (error === QUIT) return "c";
    // The case may have replaced Error.prototype.toString.
    var isError = typeof error != "string", message = isError ? error.message : error;
    var text = isError ? error.name + ": " + message : error;
    if (exhaustion.test(text) && source.indexOf(message) < 0) return "x";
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
  var shares = mode === "s" && host.realm, status = "c";
  if (shares) realm = sharedRealm();
  else if (!realm || host.realm) realm = newRealm(mode === "b");
  if (mode === "m" && !builtIns) noteBuiltIns();
  try {
    // Through eval, top-level let and class do not clash with those of the next case.
    if (shares) evaluate(source);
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
  if (!servesAgain(mode)) realm = null;
  isOver = !host.realm && !realm;
  if (isOver) status = LAST_WORDS[status];
  host.write(host.token + ":" + output + host.token + status);
  source = output = "";
}

// Returns false if the reply has to wait for the shell to run its jobs.
function serve(mode, piece) {
  if (isOver) return false;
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
  for (var line; !isOver && (line = host.read()); )
    if (!serve(line.charAt(0), parse(line.slice(1)))) return;
}

if (!host.read) Object.defineProperty(global, "quarrel", {value: serve});
if (!host.realm) namesOf(global).concat("print").forEach(function (name) { original[name] = true; });
if (host.read && !host.guard) loop();
// A case may be terminated in a way that no catch block sees, and the driver along with it.
if (host.guard) while (host.guard(loop)) {
  uses = 0;
  reply("l", "t");
}
