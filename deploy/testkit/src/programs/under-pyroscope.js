// Runs under Pyroscope's client, whose folder is the argument. It prints the nanoseconds of CPU that the client saw.
const pyroscope = require(process.argv[2]);

function planted() {
  let state = 1;
  for (let turn = 0; turn < 2e6; turn++) state = (state * 31 + turn) % 1000003;
  return state;
}

pyroscope.init({ tags: { region: "eu" } });
pyroscope.start();
const start = process.cpuUsage();
const usedNanos = () => 1000 * Object.values(process.cpuUsage(start)).reduce((sum, micros) => sum + micros);
pyroscope.wrapWithLabels({ span_id: "00f067aa0ba902b7" }, () => {
  while (usedNanos() < 2e9) planted();
});
console.log(usedNanos());
pyroscope.stop();
