// Lists of items, and the lines that describe an item or explain a result.

const pageSize = 10;

// attributes labels an item's id and catalogue values. Long texts, such as descriptions, are cut short.
function attributes(item) {
  const brief = (text) => text.replace(/^(.{100}).{10,}$/su, "$1…");
  const labelled = Object.entries(item.attributes ?? {}).filter(([, values]) => values.length).map(([name, values]) => [name, brief(values.join(", "))]);
  return joined([...(item.title ? [["id", item.id]] : []), ...labelled].map(([name, text]) => [isolated(name), ":\u00a0", isolated(text)]), " · ");
}

function reasons(item) {
  const { because = [], signals } = item.explanation ?? {};
  const shown = because.slice(0, 2), rest = shown.reduce((left, reason) => left - reason.contribution, item.score);
  const pieces = shown.map((reason) => [make("em", {}, isolated(nameOf(reason))), "\u00a0" + signed(reason.contribution)]);
  if (Math.abs(rest) > 1e-4 * Math.abs(item.score)) pieces.push(`the\u00a0rest\u00a0${signed(rest)}`);
  return [
    make("span", { className: "reason" }, item.source === "new" && "a new item; ", shown.length ? ["because of ", joined(pieces, ", ")] : withoutReasons(item)),
    signals && make("span", { className: "signals" }, signalShares(signals)),
  ];
}

function withoutReasons({ source }) {
  if (source === "new") return "it fills a place that is kept for one";
  if (source === "neighbours") return "no one item of the history raises its score";
  return source;
}

// signalShares divides by the sum of the sizes, since negative signals can bring a score near 0.
function signalShares(signals) {
  const total = Object.values(signals).reduce((sum, part) => sum + Math.abs(part), 0);
  return Object.entries(signals).filter(([, part]) => Math.abs(part) > total / 200).sort((a, b) => b[1] - a[1])
    .map(([name, part]) => `${name}\u00a0${percent(part / total)}`).join(" · ");
}

function itemRow(item, detail, best) {
  const bar = make("div", { className: "bar" });
  bar.style.width = percent(Math.max(0, Math.min(1, item.score / best || 0)));
  const content = [make("span", { className: "name" }, isolated(nameOf(item))), make("span", { className: "detail" }, detail(item))];
  return make("li", { className: item.source },
    button("pick", content, () => pickItem(item.id)),
    make("div", { className: "score" }, figure(item.score), bar),
    button("round add", "+", () => addToBasket(item.id), `Add ${nameOf(item)} to the basket`));
}

// fetchPage returns one page of a list, and whether another may follow. To know that, it asks for one item
// more, except where that would move the places at the page's end that are kept for new items.
async function fetchPage(path, request, signal, arm) {
  const n = request.new ? pageSize : pageSize + 1;
  const items = await list(path, { ...request, n, fields: ["*"] }, signal, arm);
  if (arm !== "canary") remember(items);
  return { items: items.slice(0, pageSize), more: items.length === n };
}

// showPage returns a page's elements. offsetName is the field of the view that says where it starts.
function showPage({ items, more }, offsetName, detail, empty) {
  const offset = view[offsetName];
  const best = (source) => Math.max(...items.filter((item) => item.source === source).map((item) => item.score));
  const turnTo = (start) => (event) => {
    reveal(event.target.closest("section").id);
    change({ [offsetName]: start });
  };
  return [
    items.length ? make("ol", {}, items.map((item) => itemRow(item, detail, best(item.source)))) : make("p", { className: "note" }, offset ? "There are no more." : empty),
    (offset > 0 || more) && make("div", { className: "pager" },
      make("small", {}, items.length > 0 && `${offset + 1} to ${offset + items.length}`),
      offset > 0 && button("chip previous", "Previous page", turnTo(Math.max(0, offset - pageSize))),
      more && button("chip next", "Next page", turnTo(offset + pageSize))),
  ];
}
