"use strict";

// Bodies and source excerpts come from templates the first time that they are opened.
function fill(details) {
  if (details.dataset.filled) return;
  details.dataset.filled = "yes";
  const template =
    "excerpt" in details.dataset
      ? document.getElementById(`excerpt-${details.dataset.excerpt}`)
      : details.querySelector(":scope > template");
  if (template) details.append(template.content.cloneNode(true));
}

function open(details) {
  fill(details);
  details.open = true;
}

document.addEventListener("toggle", (event) => event.target.open && fill(event.target), true);

document.addEventListener("click", (event) => {
  const bar = event.target.closest("[data-term]");
  if (!bar) return;
  event.preventDefault();
  const wait = bar.closest(".wait");
  open(wait);
  open(wait.querySelectorAll(".link")[bar.dataset.term]);
});

// Only this many waits of a list are laid out at a time; a button shows the next ones.
const PAGE = 200;

class WaitList {
  constructor(element) {
    this.element = element;
    this.waits = [...element.querySelectorAll(":scope > .wait")].map((wait) => ({
      wait,
      text: wait.firstElementChild.textContent.toLowerCase(),
    }));
    this.more = element.appendChild(document.createElement("button"));
    this.more.addEventListener("click", () => this.show(this.shown + PAGE));
  }

  filter(words, kind) {
    const fits = ({ wait, text }) =>
      (!kind || wait.dataset.kinds.split(" ").includes(kind)) && words.every((word) => text.includes(word));
    this.matches = this.waits.filter(fits);
    this.element.hidden = this.matches.length === 0;
    this.show(PAGE);
    return this.matches.length;
  }

  show(count) {
    this.shown = count;
    const visible = new Set(this.matches.slice(0, count));
    for (const entry of this.waits) entry.wait.hidden = !visible.has(entry);
    const left = this.matches.length - visible.size;
    this.more.hidden = left === 0;
    this.more.textContent = `Show ${Math.min(left, PAGE)} more of the remaining ${left}`;
  }
}

const form = document.getElementById("filter");
if (form) {
  const lists = [...document.querySelectorAll(".list")].map((element) => new WaitList(element));
  const total = lists.reduce((sum, list) => sum + list.waits.length, 0);
  const apply = () => {
    const words = form.elements.words.value.toLowerCase().split(/\s+/);
    const count = lists.reduce((sum, list) => sum + list.filter(words, form.elements.kind.value), 0);
    form.elements.count.value = `${count} of ${total} waits`;
  };
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  apply();
}
