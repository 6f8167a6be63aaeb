// A fixed piece of work, to measure how fast a build is. ES5.
for (var turn = 0; turn < 150; turn++) {
  var make = Function("a", "return [a, {b: a + " + turn + "}, 'c' + a, [3, 1, 2].sort()]");
  JSON.parse(JSON.stringify(make(turn))).join().replace(RegExp("c(" + turn + ")"), "$1");
}
