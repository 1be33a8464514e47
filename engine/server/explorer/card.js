// The model's card: its size, settings and quality.

const signalMeanings = {
  together: "had by the same users", learned: "shared users, with learned weights", next: "came soon after",
  near: "came just before or after", twoSteps: "neighbours of neighbours", alike: "attributes and title",
  main: "the declared measure", repeat: "had before", popular: "has many users", trending: "has recent users",
};

// metricNames is in the order in which the command shows them.
const metricNames = {
  ndcg: "nDCG", precision: "Precision", recall: "Recall", map: "MAP", mrr: "MRR", hitrate: "Hit rate", coverage: "Coverage",
  rmse: "RMSE", mae: "MAE", "rmse-supported": "RMSE, supported",
};

// flatten spells nested settings as "predictor k = 40".
function flatten(settings, prefix = "") {
  return Object.entries(settings).flatMap(([name, value]) =>
    typeof value === "object" ? flatten(value, `${prefix}${name} `) : `${prefix}${name} = ${value}`);
}

const chips = (label, texts) => texts.length > 0 &&
  make("div", { className: "chips" }, make("small", {}, label), texts.map((text) => make("span", { className: "chip" }, text)));

function showCard() {
  const built = new Date(model.created).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  $("revision").textContent = `revision ${model.revision} · built ${built}` + (model.canary ? ` · canary ${model.canary.revision}` : "");
  redraw($("counts"), ["users", "items", "interactions"].map((name) => make("div", {}, make("dt", {}, name), make("dd", {}, figure(model[name])))));
  redraw($("settings"), [chips(model.tuned ? "Settings, tuned" : "Settings", flatten(model.settings)), chips("Data", flatten(model.dataset)), blendChips(model.blend)]);
  redraw($("quality"), model.evaluation ? qualityTable(model.evaluation) :
    make("p", { className: "note" }, `This revision was not evaluated${model.notEvaluated ? ": " + model.notEvaluated : ""}.`));
}

function blendChips(blend) {
  if (!blend) return [];
  if (!blend.cases) return chips("Signals", ["default weights, as there is too little data to fit them"]);
  const largestFirst = (shares) => Object.entries(shares ?? {}).sort((a, b) => b[1] - a[1]);
  return [
    chips(`Signals, fitted on ${figure(blend.cases)} cases`, largestFirst(blend.shares).map(([name, share]) => `${name} ${percent(share)}: ${signalMeanings[name] ?? name}`)),
    chips("With repeats", largestFirst(blend.repeatShares).map(([name, share]) => `${name} ${percent(share)}`)),
  ];
}

function qualityTable(evaluation) {
  const kindOf = (name) => name.split("@")[0], kinds = Object.keys(metricNames);
  const names = Object.keys({ ...evaluation.metrics, ...evaluation.popularity })
    .sort((a, b) => kinds.indexOf(kindOf(a)) - kinds.indexOf(kindOf(b)) || a.localeCompare(b, "en", { numeric: true }));
  const baselines = ["popularity", "trending", "frequent"].filter((baseline) => evaluation[baseline]);
  const isError = (name) => !name.includes("@");
  const row = (name) => {
    const own = evaluation.metrics?.[name], rival = evaluation.popularity?.[name];
    const loses = isError(name) ? own > rival : own < rival;
    return make("tr", {},
      make("th", { scope: "row" }, name.replace(kindOf(name), metricNames[kindOf(name)] ?? kindOf(name))),
      make("td", { className: loses ? "wrong" : "own" }, own?.toFixed(4) ?? "–", loses && make("small", {}, " ▼ worse")),
      baselines.map((baseline) => make("td", {}, evaluation[baseline][name]?.toFixed(4) ?? "–")));
  };
  const scored = `On held-out data of ${figure(evaluation.users)} users` + (evaluation.from ? `, from ${evaluation.from.slice(0, 10)}` : "") +
    (evaluation.sampled ? ", with a model of a sample." : ".");
  const errors = names.some(isError) && "For RMSE and MAE, lower is better, and the baseline is the user's and the item's biases alone.";
  return [
    make("table", {}, make("tr", {}, ["", "this model", ...baselines].map((name) => make("th", { scope: "col" }, name))), names.map(row)),
    make("p", { className: "note" }, joined([scored, errors, ...evaluation.notes ?? []].filter(Boolean), " ")),
  ];
}
