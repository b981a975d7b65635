// Inlined into its caller in another file. Tests name its line numbers.
exports.scramble = function scramble(state, turn) {
  return (((((state + 1000003) % turn) + 7919) % turn) + 104729) % turn;
};
