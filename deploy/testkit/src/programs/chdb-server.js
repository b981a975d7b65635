// chdb-server.js CHDB PORT gives chDB's engine as much of ClickHouse's HTTP interface as a history uses.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { buffer } = require("node:stream/consumers");
const { Session } = require(process.argv[2]);

const session = new Session(path.resolve("data"));
const rowsFile = path.resolve("rows.bin");

async function answer(parameters, body) {
  const settings = [...parameters].filter(([name]) => name !== "query" && name !== "wait_end_of_query");
  if (settings.length > 0) await session.queryAsync(`SET ${settings.map(([name, value]) => `${name} = '${value}'`).join(", ")}`);
  const insert = parameters.get("query");
  if (insert) {
    fs.writeFileSync(rowsFile, body);
    await session.queryAsync(insert.replace(" FORMAT ", ` FROM INFILE '${rowsFile}' FORMAT `));
    return "";
  }
  const [, statement, format = "TabSeparated"] = /^(.*?)(?: FORMAT (\w+))?$/s.exec(body.toString());
  return Buffer.from((await session.queryAsync(statement, { format })).bytes());
}

// The session and its settings are shared, so requests take turns.
let last = Promise.resolve();
http
  .createServer(async (request, response) => {
    const body = await buffer(request);
    last = last
      .then(() => answer(new URL(request.url, "http://chdb").searchParams, body))
      .then((result) => response.end(result))
      .catch((error) => response.writeHead(500).end(error.message));
  })
  .listen(Number(process.argv[3]), "127.0.0.1");
