// Spends nearly all its time on a line of scramble.js. Tests name its line numbers.
const { scramble } = require('./scramble.js');

function spin(turns) {
  let state = 1;
  for (let turn = 1; turn < turns; turn++) {
    state = scramble(state, turn);
  }
  return state;
}

// Not a loop, which would inline spin as well, and in Node 24 stay long in Maglev's code, which has no lines.
let rounds = Number(process.argv[2] ?? 4000);
setImmediate(function next() {
  spin(20000);
  if (--rounds > 0) setImmediate(next);
});
