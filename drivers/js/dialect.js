// Prints what an engine has, a word a line: the features whose code runs, every global, and
// the members of the capitalised globals. Each function is marked with "()", once.
/* global print, Promise, Symbol */
// eslint-disable-next-line no-unused-vars
function reportDialect(self, features, knownGlobals) {
  var global = Function("return this")() || self;
  var words = [], functions = Object.create(null);

  function isObject(value) {
    return Object(value) === value;
  }

  function memberNames(object) {
    var names = [];
    do {
      names = names.concat(Object.getOwnPropertyNames(object));
      object = Object.getPrototypeOf(object);
    } while (object && object !== Object.prototype && object !== Function.prototype);
    return names.filter(function (name) {
      return /^[A-Za-z_$][\w$]*$/.test(name);
    });
  }

  // Some shells hide their own functions from getOwnPropertyNames.
  function namesIn(object, prefix) {
    var names = memberNames(object);
    if (prefix && prefix.charAt(0) !== "$") return names;
    return names.concat(knownGlobals.map(function (path) {
      return path.indexOf(prefix) ? "" : path.slice(prefix.length);
    }).filter(function (name) {
      return name in object && names.indexOf(name) < 0;
    }));
  }

  // A getter that wants an instance throws, or else returns a rejected promise.
  function valueOf(object, name) {
    try {
      var value = object[name];
      if (typeof Promise === "function" && value instanceof Promise) value.then(null, Boolean);
      return value;
    } catch (error) {
      return undefined;
    }
  }

  // Each typed array has the same functions, for one.
  function isFirstSight(f) {
    var namesakes = functions[f.name] || (functions[f.name] = []);
    return namesakes.indexOf(f) < 0 && namesakes.push(f) > 0;
  }

  function list(object, prefix, depth) {
    namesIn(object, prefix).forEach(function (name) {
      var capitalised = /^[A-Z$]/.test(name);
      var value = capitalised || depth ? valueOf(object, name) : undefined;
      var callable = typeof value === "function" && (capitalised || depth > 0);
      var isNew = callable && name !== "constructor" && isFirstSight(value);
      words.push(prefix + name + (isNew ? "()" : ""));
      if (isObject(value) && (name === "prototype" ? depth < 3 : capitalised && depth < 2))
        list(value, prefix + name + ".", name === "prototype" ? 3 : depth + 1);
    });
    if (depth === 3) listSymbolMethods(object, prefix.slice(0, -1));
  }

  function listSymbolMethods(prototype, path) {
    if (typeof Symbol !== "function") return;
    Object.getOwnPropertyNames(Symbol).forEach(function (name) {
      var key = Symbol[name];
      var property = typeof key === "symbol" && Object.getOwnPropertyDescriptor(prototype, key);
      if (property && typeof property.value === "function")
        words.push(path + "[Symbol." + name + "]()");
    });
  }

  list(global, "", 0);
  Object.keys(features).forEach(function (name) {
    try {
      Function(features[name])();
      words.push(name);
    } catch (error) {
      // The engine lacks it.
    }
  });
  // Some shells cut a long line short.
  ["quarrel-dialect"].concat(words, "end-of-dialect").forEach(function (word) {
    print(word);
  });
}
