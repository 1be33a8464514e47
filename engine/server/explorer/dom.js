// Elements and the text in them.

const $ = (id) => document.getElementById(id);

// make builds an element. Strings become text nodes, so data is never parsed as markup. Children that are false or absent are left out.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

// isolated keeps right-to-left data from reordering the words and numbers around it.
const isolated = (text) => make("bdi", {}, text);
const joined = (pieces, separator) => pieces.map((piece, i) => [i > 0 && separator, piece]);
const figure = (number) => number.toLocaleString("en", Number.isInteger(number) ? {} : { maximumSignificantDigits: 3 });
const signed = (number) => number.toLocaleString("en", { signDisplay: "always", maximumSignificantDigits: 3 });
const percent = (share) => Math.round(100 * share) + "%";

const button = (className, content, onclick, label) => make("button", { className, onclick, ...(label && { ariaLabel: label, title: label }) }, content);

// redraw replaces an element's children. If one had the focus, that goes to the button now in its place.
function redraw(element, children) {
  const focused = document.activeElement, hadFocus = element.contains(focused);
  const alike = () => [...element.querySelectorAll("button")].filter((other) => other.className === focused.className);
  const place = hadFocus && alike().indexOf(focused);
  element.replaceChildren(...make("div", {}, children).childNodes);
  if (!hadFocus) return;
  const heir = alike()[place] ?? alike().at(-1) ?? element.querySelector("button") ?? element.closest("section")?.querySelector("h2");
  heir?.focus({ preventScroll: true });
}

// reveal scrolls to a section whose top is out of sight, as it mostly is on a phone.
function reveal(id) {
  const { top } = $(id).getBoundingClientRect();
  if (top >= 0 && top < innerHeight - 250) return;
  $(id).querySelector("h2").focus({ preventScroll: true });
  $(id).scrollIntoView();
}

// The first click of a double click may redraw a list, and the second would then hit another item.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.stopPropagation();
}, { capture: true });
