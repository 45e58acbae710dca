/**
 * A Node program for agents that take only stdio servers: it posts each line to Cadre, and prints
 * the answer. It does without `fetch`, which gives up on a long check after five minutes.
 */
export const STDIO_BRIDGE = `const { CADRE_MCP_URL: url, CADRE_MCP_TOKEN: token } = process.env;
const headers = { authorization: "Bearer " + token, "content-type": "application/json", accept: "application/json, text/event-stream" };
Promise.all([import("node:http"), import("node:readline"), import("node:stream/consumers")]).then(([http, readline, { text }]) =>
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    if (line.trim()) http.request(url, { method: "POST", headers, agent: false }, async (response) => {
      const answer = await text(response);
      if (answer) console.log(answer.trim());
    }).end(line);
  }));
`;
