"use strict";

const $ = (id) => document.getElementById(id);
const basket = new Map(); // names by item id
let model;

// make builds an element. Strings become text nodes, so data is never parsed as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const nameOf = (item) => item.title ?? item.id;
const figure = (number) => number.toLocaleString("en", Number.isInteger(number) ? {} : { maximumSignificantDigits: 3 });

async function ask(path, body, signal) {
  const response = await fetch(path, {
    signal,
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: sessionStorage.token ? { Authorization: "Bearer " + sessionStorage.token } : {},
  });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.detail), reply);
  return reply;
}

// latest wraps a view, so that a slow reply never replaces a newer one.
function latest(view) {
  let controller;
  return async (...args) => {
    controller?.abort();
    controller = new AbortController();
    try {
      await view(controller.signal, ...args);
      $("error").hidden = true;
    } catch (error) {
      if (error.name !== "AbortError") fail(error);
    }
  };
}

function fail(error) {
  const locked = error.status === 401;
  $("error").hidden = locked && !sessionStorage.token;
  $("error").textContent = locked ? "The server does not accept that token." : error.message;
  if (!locked) return;
  sessionStorage.removeItem("token");
  document.querySelector("main").hidden = true;
  $("login").hidden = false;
  $("token").focus();
}

function bar(share, className = "") {
  const element = make("div", { className: "bar " + className });
  element.style.width = Math.max(0, Math.min(1, share || 0)) * 100 + "%";
  return element;
}

// flatten spells nested settings as "predictor k = 40".
function flatten(settings, prefix = "") {
  return Object.entries(settings).flatMap(([name, value]) =>
    typeof value === "object" ? flatten(value, `${prefix}${name} `) : `${prefix}${name} = ${value}`);
}

function showCard() {
  const built = new Date(model.created).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  $("revision").textContent = `revision ${model.revision} · built ${built}`;
  $("counts").replaceChildren(...["users", "items", "interactions"].map((name) =>
    make("div", {}, make("dt", {}, name), make("dd", {}, figure(model[name])))));
  $("settings").replaceChildren(...[...flatten(model.settings), ...flatten(model.dataset)].map((text) =>
    make("span", { className: "chip" }, text)));
  const attribute = model.fields.find((name) => name !== "title");
  $("filter").hidden = !attribute;
  $("filter").placeholder = `Filter, as ${attribute}:value`;
}

function showQuality() {
  const { users, metrics, popularity } = model.evaluation ?? {};
  const labels = { ndcg: "nDCG", precision: "Precision", recall: "Recall", coverage: "Coverage", rmse: "RMSE" };
  const rows = Object.entries(labels).flatMap(([kind, label]) => {
    const name = Object.keys(metrics ?? {}).find((key) => key.split("@")[0] === kind);
    if (!name) return [];
    const own = metrics[name], baseline = popularity?.[name] ?? 0, isError = kind === "rmse";
    const full = Math.max(own, baseline);
    return make("div", { className: "metric" },
      make("span", {}, name.replace(kind, label)),
      make("div", {}, bar(own / full), bar(baseline / full, "baseline")),
      make("b", { className: (isError ? own > baseline : own < baseline) ? "wrong" : "" }, own.toFixed(3)),
      make("small", {}, `${isError ? "biases" : "popularity"} ${baseline.toFixed(3)}`));
  });
  $("protocol").textContent = rows.length ? `on held-out data of ${figure(users)} users` : "";
  $("quality").replaceChildren(...(rows.length ? rows : [make("span", { className: "empty" }, "This revision was not evaluated.")]));
}

const signed = (number) => number.toLocaleString("en", { signDisplay: "always", maximumSignificantDigits: 3 });

// describe and reasons return the pieces of the line below an item's name.
function describe(item) {
  const values = Object.values(item.attributes ?? {}).map((list) => list.join(", "));
  return [[item.title && item.id, ...values].filter(Boolean).join(" · ")];
}

function reasons(item) {
  if (item.source === "popular") return [`popular, with ${figure(item.score)} users`];
  const shown = item.explanation.because.slice(0, 2);
  if (!shown.length) return ["liked by similar users"];
  const pieces = shown.flatMap((reason, i) => [i ? ", " : "because of ", make("em", {}, nameOf(reason)), "\u00a0" + signed(reason.contribution)]);
  const rest = shown.reduce((left, reason) => left - reason.contribution, item.score);
  return Math.abs(rest) > 1e-4 * Math.abs(item.score) ? [...pieces, `, the\u00a0rest\u00a0${signed(rest)}`] : pieces;
}

function showList(id, items, detail, empty) {
  const best = (source) => Math.max(...items.filter((item) => item.source === source).map((item) => item.score));
  $(id).replaceChildren(...items.map((item) => make("li", { className: item.source },
    make("button", { className: "pick", title: `Show the neighbours of ${nameOf(item)}`, onclick: () => showNeighbours(item) },
      make("span", { className: "name" }, nameOf(item)), make("span", { className: "detail" }, ...detail(item))),
    make("div", { className: "score" }, figure(item.score), bar(item.score / best(item.source))),
    make("button", { className: "add", title: "Add to the basket", ariaLabel: `Add ${nameOf(item)} to the basket`, onclick: () => add(item) }, "+"))));
  if (!items.length) $(id).append(make("li", { className: "empty" }, empty));
}

const showFound = latest(async (signal, pickFirst) => {
  const { items } = await ask("v1/items?fields=*&q=" + encodeURIComponent($("search").value), null, signal);
  showList("found", items, describe, "No item matches.");
  if (pickFirst && items.length) showNeighbours(items[0]);
});

const showNeighbours = latest(async (signal, item) => {
  const path = "v1/items/" + encodeURIComponent(item.id);
  const { items } = await ask(path + "/similar?fields=*", null, signal);
  $("subject").textContent = nameOf(item);
  showList("neighbours", items, describe, "This item has no neighbours.");
  const users = model.listUsers ? (await ask(path + "/audience?n=3", null, signal)).items : [];
  $("audience").replaceChildren(...users.map(({ id }) => make("button", { className: "chip", onclick: () => pickUser(id) }, id)));
  if (users.length) $("audience").prepend(make("small", { className: "caption" }, "Users who may want it"));
});

// showHistory shows a user's favourite items, where the server lists histories.
const showHistory = latest(async (signal) => {
  const user = $("user").value.trim(), fields = model.fields.includes("title") ? "title" : "";
  $("history").replaceChildren();
  if (!user || !model.listUsers) return;
  try {
    const { items } = await ask(`v1/users/${encodeURIComponent(user)}/history?n=4&fields=${fields}`, null, signal);
    $("history").append(make("small", {}, "History"),
      ...items.map((item) => make("span", { className: "chip" }, nameOf(item), make("small", {}, " " + figure(item.score)))));
  } catch (error) {
    if (error.status !== 404) throw error;
  }
});

const showRecommended = latest(async (signal) => {
  $("basket").replaceChildren(...[...basket].map(([id, name]) =>
    make("button", { className: "chip", title: "Remove from the basket", onclick: () => remove(id) }, name + " ×")));
  if (basket.size) $("basket").prepend(make("small", {}, "Basket"));
  const request = {
    user: $("user").value.trim(), history: [...basket.keys()].map((item) => ({ item })),
    filter: $("filter").value.trim(), fields: ["*"], explain: true,
  };
  try {
    const { items } = await ask("v1/recommendations", request, signal);
    showList("recommended", items, reasons, "No item is left to recommend.");
    note(summary(request, items));
  } catch (error) {
    if (error.parameter !== "filter") throw error;
    note(error.message, "wrong");
  }
});

function note(text, className = "") {
  Object.assign($("note"), { textContent: text, className });
}

function summary({ user, history }, items) {
  const who = [user && `user ${user}`, history.length && "this basket"].filter(Boolean).join(" and ");
  if (!who) return "Type a user's id, or add items to a basket with +. Until then, these are the popular items.";
  return items[0]?.source === "popular" ? `The model has nothing personal for ${who}, so these are popular items.` : `For ${who}.`;
}

function add(item) {
  basket.set(item.id, nameOf(item));
  showRecommended();
}

function remove(id) {
  basket.delete(id);
  showRecommended();
}

function pickUser(id) {
  $("user").value = id;
  showHistory();
  showRecommended();
}

const start = latest(async (signal) => {
  model = await ask("v1/model", null, signal);
  $("login").hidden = true;
  document.querySelector("main").hidden = false;
  showCard();
  showQuality();
  showFound(true);
  showRecommended();
});

// afterPause keeps half-typed ids out of the server's count of unknown ones.
function afterPause(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 200);
  };
}

$("search").oninput = afterPause(showFound);
$("user").oninput = afterPause(() => pickUser($("user").value));
$("filter").oninput = afterPause(showRecommended);
$("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.token = $("token").value.replace(/[^ -~]/g, "").trim();
  $("token").value = "";
  start();
};
start();
