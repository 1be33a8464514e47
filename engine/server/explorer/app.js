// What the user's actions do, and the start.

// reloadsLeft bounds how often one action may load the card again, since two revisions can answer by turns.
const maxReloads = 3;
let reloadsLeft = maxReloads, loadingModel = false;

function change(changes, field) {
  saveView(changes, field);
  reloadsLeft = maxReloads;
  showView();
}

function showView() {
  if (!model) return;
  for (const choice of $("by").children) choice.ariaPressed = choice.value === view.by;
  $("new").checked = view.new > 0;
  $("repeats").checked = view.repeats > 0;
  for (const update of panels) update();
}

function pickItem(item) {
  change({ item, similarFrom: 0 });
  reveal("similar");
}

const changeRequest = (changes, field) => change({ ...changes, recommendedFrom: 0 }, field);
const basketWithout = (id) => view.basket.filter((other) => other !== id);
const removeFromBasket = (id) => changeRequest({ basket: basketWithout(id) });
const moveEarlier = (id) => changeRequest({ basket: basketWithout(id).toSpliced(Math.max(0, view.basket.indexOf(id) - 1), 0, id) });

function addToBasket(id) {
  changeRequest({ basket: [...basketWithout(id), id] });
  reveal("recommendations");
}

function pickUser(user) {
  $("user").value = user;
  changeRequest({ user });
  reveal("recommendations");
}

// recover deals with those errors of a panel that concern the whole page.
function recover(error) {
  if (error.status === 401) stop(error);
  else if (error.modelChanged && !loadingModel && reloadsLeft-- > 0) start();
}

// stop replaces the panels with an error, or with the form for the token.
function stop(error) {
  const locked = error.status === 401;
  if (locked && !$("login").hidden && !("token" in sessionStorage)) return; // another panel was first
  $("error").hidden = locked && !("token" in sessionStorage);
  redraw($("error"), locked ? "The server does not accept that token." : [error.message, " ", button("chip", "Try again", start)]);
  $("loading").hidden = document.querySelector("main").hidden = true;
  $("revision").textContent = "";
  $("login").hidden = !locked;
  model = undefined;
  if (!locked) return;
  sessionStorage.removeItem("token");
  $("token").focus();
}

async function start() {
  loadingModel = true;
  $("loading").hidden = Boolean(model);
  const reply = await fetchModel().catch((error) => error);
  loadingModel = false;
  if (reply instanceof Error) return stop(reply);
  model = reply;
  titles.clear();
  const hadFocus = $("login").contains(document.activeElement) || $("error").contains(document.activeElement);
  $("loading").hidden = $("login").hidden = $("error").hidden = true;
  document.querySelector("main").hidden = false;
  document.querySelector("main").classList.toggle("with-canary", Boolean(model.canary));
  const attribute = model.fields.find((name) => name !== "title");
  $("filter").hidden = !attribute && !view.filter;
  $("filter").placeholder = `Filter, as ${attribute}:value`;
  if (hadFocus) $("items").querySelector("h2").focus({ preventScroll: true });
  showCard();
  showView();
}

// afterPause keeps half-typed ids out of the server's count of unknown ones.
function afterPause(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 200);
  };
}

function fillFields() {
  [$("search").value, $("user").value, $("filter").value] = [view.q, view.user, view.filter];
}

$("search").oninput = afterPause(() => change({ q: $("search").value, foundFrom: 0 }, "q"));
for (const name of ["user", "filter"]) $(name).oninput = afterPause(() => changeRequest({ [name]: $(name).value.trim() }, name));
$("new").onchange = () => changeRequest({ new: $("new").checked ? 2 : 0 });
$("repeats").onchange = () => changeRequest({ repeats: Number($("repeats").checked) });
for (const choice of $("by").children) choice.onclick = () => change({ by: choice.value, similarFrom: 0 });
for (const link of document.querySelectorAll("nav button")) link.onclick = () => $(link.value).scrollIntoView();
$("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.token = $("token").value.replace(/\p{C}/gu, "").trim(); // pasted text may hold invisible characters
  $("token").value = "";
  start();
};
addEventListener("popstate", () => {
  view = readView();
  fillFields();
  reloadsLeft = maxReloads;
  showView();
});
addEventListener("online", showView);
fillFields();
start();
