// Prints, as a line of JSON each, the help of the shell's own functions, and then what each says of
// an argument that suits none. ES5.
/* global print */
// eslint-disable-next-line no-unused-vars
function reportFunctions(global, helpOf, avoided) {
  var names = Object.getOwnPropertyNames(global).sort().filter(function (name) {
    return typeof global[name] === "function" && helpOf(global[name]);
  });
  names.forEach(function (name, number) {
    print(JSON.stringify({function: number, name: name, help: helpOf(global[name])}));
  });
  names.forEach(function (name, number) {
    var f = global[name], usage = helpOf(f).split("\n")[0];
    var required = /\(([^[)]+)/.exec(usage);
    if (!required || avoided[name] === 1) return;
    try {
      f.apply(null, required[1].split(",").map(function () { return null; }));
    } catch (error) {
      var complaint = String(error.message).split(usage).join("");
      print(JSON.stringify({function: number, error: complaint}));
    }
  });
}
