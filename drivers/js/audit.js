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

if (host.engines) {
  var LOCALE = ["toLocaleString", "toLocaleDateString", "toLocaleTimeString", "localeCompare"];
  var INEXACT = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p " +
                "log2 pow sin sinh tan tanh";
  pin(Math, INEXACT.split(" "), "uses a function that the standard lets an engine approximate",
      function (real, self, values) {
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

function descend(depth) {
  return depth && 1 + descend(depth - 1);
}

// Near the end of the stack, where built-ins may fail silently, this throws to the next block out.
function caught(error) {
  descend(30);
  var isError = error instanceof Error;
  var text = isError ? error.name + ": " + error.message : typeof error == "string" ? error : "";
  if (host.exhaustion.test(text)) tell(host.exhausted);
  if (isError && Object.isExtensible(error)) {
    hide(error, "message");
    try {
      hide(error, "stack");
    } catch (fixed) {
      // Some engines do not let it be replaced.
    }
  }
}

var promises = global.Promise && global.Promise.prototype, realThen = promises && promises.then;
if (realThen) promises.then = function then(fulfilled, rejected) {
  return realThen.call(this, fulfilled, typeof rejected != "function" ? rejected : function (error) {
    caught(error);
    return rejected(error);
  });
};

return caught;
