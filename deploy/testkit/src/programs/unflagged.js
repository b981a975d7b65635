// Never returns to its event loop. Tests name its line numbers.
function mix(turns) {
  let state = 1;
  for (let turn = 1; turn < turns; turn++) {
    state = (((((state + 1000003) % turn) + 7919) % turn) + 104729) % turn;
  }
  return state;
}

function forever() {
  for (;;) mix(200);
}

console.error('running');
forever();
