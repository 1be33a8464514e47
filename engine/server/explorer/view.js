// The view: what the user has chosen. It lives in the URL's fragment, which no server sees. The token is no part of it.

const emptyView = {
  q: "", item: "", by: "together", user: "", filter: "", basket: [], new: 0, repeats: 0,
  foundFrom: 0, similarFrom: 0, recommendedFrom: 0,
};

let view = readView();

function readView() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.entries(emptyView).map(([name, empty]) => {
    if (Array.isArray(empty)) return [name, [...new Set(given.getAll(name))]];
    if (typeof empty === "number") return [name, Math.max(0, parseInt(given.get(name), 10) || 0)];
    return [name, given.get(name) ?? empty];
  }));
}

// saveView makes changes a step in the browser's history. Typing on in one field is one step.
function saveView(changes, field = null) {
  view = { ...view, ...changes };
  const pairs = Object.entries(view).filter(([name, value]) => value !== emptyView[name])
    .flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const fragment = new URLSearchParams(pairs).toString();
  if (fragment === location.hash.slice(1)) return;
  history[field && history.state?.field === field ? "replaceState" : "pushState"]({ field }, "", "#" + fragment);
}
