// Requests to the server.

const patience = 30; // seconds

// model is the reply of /v1/model that the page shows.
let model;

// A header holds bytes, and fetch refuses wider characters.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

// send returns a reply's JSON. It throws an error in plain words, with the fields of the server's problem document, if any.
async function send(path, body, signal) {
  const timeout = AbortSignal.timeout(patience * 1000);
  let response, text;
  try {
    response = await fetch(path, {
      signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]),
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: sessionStorage.token ? { Authorization: "Bearer " + asBytes(sessionStorage.token) } : {},
    });
    text = await response.text();
  } catch {
    throw new Error(timeout.aborted ? `The server did not answer in ${patience} seconds.` : "The server cannot be reached.");
  }
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw Object.assign(new Error(`The server, or a proxy before it, answered with status ${response.status} and no result.`), { status: response.status });
  }
  const reply = JSON.parse(text);
  if (!response.ok) throw Object.assign(new Error(reply.detail), reply);
  return reply;
}

// fetchModel returns the card of the pinned revision, even while a canary answers some requests.
async function fetchModel() {
  const card = await send("v1/model");
  return card.canary?.revision === card.revision ? { ...await send("v1/model?arm=pinned"), canary: card.canary } : card;
}

// list returns the items of a list. If they, or a refusal, are not from the revision that the page shows, the error has modelChanged.
async function list(path, body, signal, arm = "pinned") {
  const expected = arm === "canary" ? model.canary.revision : model.revision;
  const reply = await send(model.canary ? `${path}?arm=${arm}` : path, body, signal).catch((error) => error);
  if (reply.status !== 401 && (reply.parameter === "arm" || (reply.revision ?? expected) !== expected)) {
    throw Object.assign(new Error("Another revision answered, as during a rollout."), { modelChanged: true });
  }
  if (reply instanceof Error) throw reply;
  return reply.items;
}

// titles holds the names of the items seen so far, by id.
const titles = new Map();
const nameOf = (item) => item.title ?? item.id;

function remember(items) {
  for (const item of items) titles.set(item.id, nameOf(item));
}

// lookUp adds ids to titles, if the model has them.
async function lookUp(ids, signal) {
  const only = ids.filter((id) => !titles.has(id));
  if (only.length) remember(await list("v1/search", { only, n: only.length, fields: ["*"] }, signal));
}
