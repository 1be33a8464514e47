// The panels. Each asks the server for itself, and shows its own waiting and its own error.

// panel returns the function that brings an element up to date. It calls load when the model or one of the
// named fields of the view has changed, or the last call failed. A slow reply never replaces a newer one.
function panel(id, fields, load) {
  const waiting = make("p", { className: "waiting", role: "status" }), body = make("div", { className: "body" });
  $(id).append(waiting, body);
  let shown, controller;
  const setBusy = (busy) => {
    $(id).ariaBusy = busy;
    waiting.textContent = busy ? "Loading…" : "";
  };
  return async () => {
    const wanted = JSON.stringify([model.revision, model.canary, fields.map((name) => view[name])]);
    if (wanted === shown) return;
    shown = wanted;
    controller?.abort();
    const { signal } = controller = new AbortController();
    setBusy(true);
    const result = await load(signal).catch((error) => error);
    if (signal.aborted) return;
    setBusy(false);
    if (!(result instanceof Error)) return redraw(body, result);
    shown = undefined;
    redraw(body, make("p", { className: "wrong problem", role: "alert" }, result.message, " ", button("chip", "Try again", () => change({}))));
    recover(result);
  };
}

async function loadFound(signal) {
  const page = await fetchPage("v1/search", { q: view.q, offset: view.foundFrom }, signal);
  return showPage(page, "foundFrom", attributes, "No item matches.");
}

// chosenItem is the most popular one until the user picks another.
async function chosenItem(signal) {
  return view.item || (await list("v1/popular", { n: 1 }, signal))[0]?.id;
}

const relations = {
  together: { caption: "Had by the same users as ", empty: "No item goes together with this one." },
  next: { caption: "Had soon after ", empty: "No item comes next after this one." },
  alike: { caption: "Alike in attributes and title to ", empty: "No item is like this one." },
};

// Ids go in the body, since a browser would resolve "." and ".." in a path.
async function loadSimilar(signal) {
  const id = await chosenItem(signal);
  const [page] = await Promise.all([fetchPage("v1/items/-/similar", { id, by: view.by, offset: view.similarFrom }, signal), lookUp([id], signal)]);
  const { caption, empty } = relations[view.by] ?? relations.together;
  return [make("p", { id: "subject" }, caption, make("b", {}, isolated(titles.get(id) ?? id))), showPage(page, "similarFrom", attributes, empty)];
}

async function loadAudience(signal) {
  const users = model.listUsers ? await list("v1/items/-/audience", { id: await chosenItem(signal), n: 3 }, signal) : [];
  return users.length > 0 && make("div", { className: "chips" },
    make("small", {}, "Users who may want it"), users.map(({ id }) => button("chip", isolated(id), () => pickUser(id))));
}

async function loadHistory(signal) {
  if (!view.user || !model.listUsers) return [];
  try {
    const items = await list("v1/users/-/history", { id: view.user, n: 4, fields: ["*"] }, signal);
    return chips("The user's top items", items.map((item) => [isolated(nameOf(item)), make("small", {}, " " + figure(item.score))]));
  } catch (error) {
    if (error.status !== 404) throw error;
    return make("p", { className: "note" }, "The model has no such user.");
  }
}

async function loadBasket(signal) {
  await lookUp(view.basket, signal);
  const step = (id, place) => make("li", {},
    make("span", {}, `${place + 1}. `, isolated(titles.get(id) ?? id), !titles.has(id) && " (not in this model)"),
    place > 0 && button("round earlier", "←", () => moveEarlier(id), `Move ${titles.get(id) ?? id} earlier`),
    button("round remove", "×", () => removeFromBasket(id), `Remove ${titles.get(id) ?? id}`));
  return view.basket.length > 0 && make("ol", { className: "chips" }, make("small", {}, "Basket, oldest first"), view.basket.map(step));
}

const isPersonal = (items) => items.some((item) => item.source === "neighbours" || item.explanation?.because.length);

async function loadRecommended(arm, signal) {
  if (arm === "canary" && !model.canary) return [];
  const { user, filter } = view, history = view.basket.map((item) => ({ item }));
  const request = { user, history, filter, new: view.new, repeats: view.repeats > 0, offset: view.recommendedFrom, explain: true };
  const sources = [user && { name: ["user ", isolated(user)], alone: { user } }, history.length && { name: "this basket", alone: { history } }].filter(Boolean);
  // The server takes an unknown user or item without complaint, so each source is tried alone.
  const counts = async ({ alone }) => isPersonal(await list("v1/recommendations", { ...alone, n: 1, repeats: true, fallback: false }, signal, arm));
  const [page, ...counted] = await Promise.all([fetchPage("v1/recommendations", request, signal, arm), ...sources.map(counts)]);
  const names = (wanted) => sources.filter((_, i) => (counted[i] || (sources.length === 1 && isPersonal(page.items))) === wanted).map(({ name }) => name);
  return [model.canary && armHeading(arm), make("p", { className: "note summary" }, summary(names(true), names(false))),
    showPage(page, "recommendedFrom", reasons, "No item is left to recommend.")];
}

function summary(used, unused) {
  if (!used.length && !unused.length) return "For a visitor with no history. Type a user's id, or add items to a basket with +.";
  return [used.length > 0 && ["For ", joined(used, " and "), ". "], unused.length > 0 && ["The model has nothing personal for ", joined(unused, " or "), "."]];
}

function armHeading(arm) {
  const [name, revision, share] = arm === "canary" ? ["Canary", model.canary.revision, model.canary.percent] : ["Pinned", model.revision, 100 - model.canary.percent];
  return make("h3", {}, name, make("small", {}, ` ${revision} · ${figure(share)}% of users`));
}

const requestFields = ["user", "basket", "filter", "new", "repeats", "recommendedFrom"];
const panels = [
  panel("found", ["q", "foundFrom"], loadFound),
  panel("neighbours", ["item", "by", "similarFrom"], loadSimilar),
  panel("audience", ["item"], loadAudience),
  panel("history", ["user"], loadHistory),
  panel("basket", ["basket"], loadBasket),
  panel("recommended", requestFields, (signal) => loadRecommended("pinned", signal)),
  panel("canary", requestFields, (signal) => loadRecommended("canary", signal)),
];
