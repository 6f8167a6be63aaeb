// Goes before a script whose runs disagree, and takes away all that may differ without a bug. The
// first use of each such thing prints the token and a reason. ES5. quarrel wraps this file in a
// function with `host`, and makes every catch and finally block call the function returned.
/* global host, global, print, WeakRef */
var say = print, told = {}, toText = String, define = Object.defineProperty;

function tell(reason) {
  if (!told[reason]) say(host.token + reason);
  told[reason] = true;
}

function pin(owner, names, reason, result) {
  names.forEach(function (name) {
    var real = owner && owner[name];
    if (typeof real != "function") return;
    define(owner, name, {configurable: true, writable: true, value: function () {
      tell(reason);
      return result(real, this, arguments);
    }});
  });
}

var ticks = 0, RealDate = Date, CLOCK = "reads the clock", MESSAGE = "prints the text of an error";

function tick() {
  return ++ticks;
}

function nothing() {}

function name(real, self) {
  return toText(self.name);
}

pin(Date, ["now"], CLOCK, tick);
pin(global.performance, ["now"], CLOCK, tick);
pin(global, host.clocks, CLOCK, tick);
global.Date = function Date() {
  var parts = [null].concat([].slice.call(arguments));
  if (!arguments.length || !(this instanceof Date)) parts = [null, Date.now()];
  var date = new (Function.prototype.bind.apply(RealDate, parts))();
  return this instanceof Date ? date : toText(date);
};
["prototype", "now", "parse", "UTC"].forEach(function (key) {
  Date[key] = RealDate[key];
});

pin(Math, ["random"], "uses Math.random", function () {
  return tick() * 0.6180339887 % 1;
});
pin(global, host.tells, "asks how the engine runs it", nothing);
pin(global.WeakRef && WeakRef.prototype, ["deref"], "depends on garbage collection", nothing);
pin(Error.prototype, ["toString"], MESSAGE, name);

// A shell's own strings and lists hold its path and arguments, which differ between two builds.
Object.getOwnPropertyNames(global).forEach(function (key) {
  var property = /^[a-z]/.test(key) && Object.getOwnPropertyDescriptor(global, key) || {};
  var value = property.value;
  if (!property.configurable || (typeof value != "string" && !Array.isArray(value))) return;
  value = value.slice(0, 0);
  define(global, key, {set: function (other) { value = other; }, get: function () {
    tell("prints how its shell was started");
    return value;
  }});
});

var APPROXIMATE = "uses a function that the standard lets an engine approximate";

function round(value) {
  if (typeof value != "number" || !isFinite(value)) return value;
  if (value % 1 === 0 && Math.abs(value) <= 9007199254740992) return value;
  tell(APPROXIMATE);
  return +value.toPrecision(9);
}

// Shells agree on how to print a string, a number or a constant, and on nothing else.
function pinPrinter(owner, key) {
  var real = owner && owner[key];
  if (typeof real == "function") owner[key] = function () {
    var texts = [], isPlain = arguments.length > 0;
    for (var i = 0; i < arguments.length; i++) {
      var value = arguments[i];
      if (value !== null && !/^(string|number|boolean|undefined)$/.test(typeof value)) isPlain = false;
      if (value === 0 && 1 / value < 0 || arguments.length > 1 && /%/.test(texts[0])) isPlain = false;
      texts[i] = toText(value);
    }
    if (!isPlain) tell("leaves it to the shell to format what it prints");
    say(texts.join(" "));
  };
}

// The comparator is asked about every pair, in one order, and the engine's sort gets its answers.
// If those contradict each other, the standard leaves the result open.
function pinSort(owner, key) {
  var real = owner && owner[key];
  if (real) define(owner, key, {configurable: true, writable: true, value: function (compare) {
    if (typeof compare != "function") return real.apply(this, arguments);
    tell("depends on how a sort calls its comparator");
    var values = [], i, j;
    if (this.length > 500) return this;
    for (i = 0; i < this.length; i++) if (this[i] !== undefined) values.push(this[i]);
    var answers = values.map(function (one) {
      return values.map(function (other) { return +compare(one, other); });
    });
    for (i = 0; i < values.length; i++)
      for (j = 0; j < values.length; j++) if (answers[i][j] > 0 !== answers[j][i] < 0) return this;
    function place(value) {
      for (var at = 0; at < values.length - 1; at++)
        if (values[at] === value || values[at] !== values[at] && value !== value) break;
      return at;
    }
    return real.call(this, function (one, other) { return answers[place(one)][place(other)]; });
  }});
}

if (host.engines) {
  pinPrinter(global, "print");
  pinPrinter(global.console, "log");
  [Array.prototype, global.Int8Array && Object.getPrototypeOf(global.Int8Array.prototype)].forEach(function (owner) {
    pinSort(owner, "sort");
    pinSort(owner, "toSorted");
  });
  var LOCALE = ["toLocaleString", "toLocaleDateString", "toLocaleTimeString", "localeCompare"];
  var INEXACT = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p " +
                "log2 pow sin sinh tan tanh";
  pin(Math, INEXACT.split(" "), APPROXIMATE, function (real, self, values) {
    return +real.apply(self, values).toPrecision(9);
  });
  [Date, Number, String].forEach(function (type) {
    pin(type.prototype, LOCALE, "depends on the locale", name);
  });
  pin(Date.prototype, ["toString", "toTimeString", "toDateString"], "prints a date as text", name);
  pin(Function.prototype, ["toString"], "prints the text of a function", function () {
    return "function";
  });
}

function hide(error, key) {
  define(error, key, {configurable: true, set: nothing, get: function () {
    tell(MESSAGE);
    return "";
  }});
}

// quarrel makes the script say error.quarrel$stack for error.stack, which covers errors never thrown.
"stack fileName lineNumber columnNumber sourceURL line column".split(" ").forEach(function (key) {
  define(Object.prototype, "quarrel$" + key, {
    get: function () {
      var isTrace = this instanceof Error || key == "stack" && typeof this.stack == "string";
      if (!isTrace) return this[key];
      tell(MESSAGE);
      return "";
    },
    set: function (value) { this[key] = value; }
  });
});

var limits = host.limits.map(function (pattern) { return RegExp("^" + pattern); }), raised = [];

// The number of the limit that the error tells of, or -1.
function limitOf(error) {
  var text = error instanceof Error ? error.name + ": " + error.message : error;
  for (var kind = 0; typeof text == "string" && kind < limits.length; kind++)
    if (limits[kind].test(text)) return kind;
  return -1;
}

function descend(depth) {
  return depth && 1 + descend(depth - 1);
}

// Near the end of the stack, where built-ins may fail silently, this throws to the next block out.
function caught(error) {
  descend(30);
  var isError = error instanceof Error;
  if (limitOf(error) >= 0 && raised.indexOf(error) < 0) tell(limitOf(error));
  if (isError && Object.isExtensible(error)) {
    hide(error, "message");
    try {
      hide(error, "stack");
    } catch (fixed) {
      // Some engines do not let it be replaced.
    }
  }
}

// The script's own throw statements. An engine's error that it passes on has been seen by then.
caught.raise = function (error) {
  if (limitOf(error) < 0) return error;
  tell("imitates");
  raised.push(error);
  return error;
};
caught.round = round;

// The result of **= cannot be reached, so an exponent that would make it inexact is replaced.
caught.exponent = function (value) {
  if (typeof value != "number" || value === 0 || value === 1 || value === 2) return value;
  tell(APPROXIMATE);
  return 1;
};

var promises = global.Promise && global.Promise.prototype, realThen = promises && promises.then;
if (realThen) promises.then = function then(fulfilled, rejected) {
  return realThen.call(this, fulfilled, typeof rejected != "function" ? rejected : function (error) {
    caught(error);
    return rejected(error);
  });
};

return caught;
