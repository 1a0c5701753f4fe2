// Draws the page that the address names. A page is an async function from parameters to content.

import { callOnFile, chooseNamespace, namespace, useNamespace } from "./api.js";
import { conflictsPage } from "./conflicts.js";
import { html } from "./dom.js";
import { failurePage } from "./failure.js";
import { graphPage } from "./graph.js";
import { memoryPage } from "./memory.js";
import { address, go, here } from "./navigation.js";
import { networksPage } from "./networks.js";
import { searchPage } from "./search.js";

const PAGES = new Map([
  ["search", searchPage],
  ["memory", memoryPage],
  ["graph", graphPage],
  ["conflicts", conflictsPage],
  ["networks", networksPage],
]);

const main = document.querySelector("main");
const picker = document.querySelector("#picker");
const select = picker.querySelector("select");
let latestDraw = 0;

async function listNamespaces() {
  const names = (await callOnFile("namespaces/list")).map(({ name }) => name);
  // The remembered one may belong to another file, or be out of this token's reach.
  if (!names.includes(namespace)) useNamespace(names[0] ?? null);
  select.replaceChildren(
    ...names.map((name) => html.option({ value: name, selected: name === namespace }, name)),
  );
  picker.hidden = names.length === 0;
}

async function contentOf(page, parameters) {
  try {
    await listNamespaces();
    if (!PAGES.has(page)) return failurePage({ status: 404, message: "There is no such page." });
    return await PAGES.get(page)(parameters);
  } catch (error) {
    return failurePage(error);
  }
}

function markCurrent(page) {
  const section = address(page === "memory" ? "search" : page);
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.hash === section ? "page" : null;
  }
}

function show(content) {
  const focused = document.activeElement;
  main.replaceChildren(html.div({ class: "page" }, content));
  main.ariaBusy = "false";
  document.title = `${main.querySelector("h1, h2").textContent} · cortexdb`;
  if (focused.isConnected && focused !== document.body) return;
  const successor = document.getElementById(focused.id) ?? main.querySelector("[autofocus]");
  (successor ?? main).focus({ preventScroll: true });
}

async function draw({ toTop = false } = {}) {
  const thisDraw = ++latestDraw;
  const { page, parameters } = here();
  main.ariaBusy = "true";
  markCurrent(page);
  const content = await contentOf(page, parameters);
  // A slow answer must not replace the page that was asked for after it.
  if (thisDraw !== latestDraw) return;
  show(content);
  if (toTop) scrollTo(0, 0);
}

select.addEventListener("change", () => {
  chooseNamespace(select.value);
  // Ids, entities and offsets mean nothing in another namespace, but a query does.
  const { page, parameters } = here();
  go(address(page === "memory" ? "search" : page, { q: parameters.q }));
});
addEventListener("hashchange", () => draw({ toTop: true }));
addEventListener("refresh", () => draw());
draw();
