// The hits of a query with their signals, or else the latest memories.

import { call } from "./api.js";
import { html } from "./dom.js";
import { count, decimal, percent } from "./format.js";
import { markButtons } from "./marks.js";
import { address, go } from "./navigation.js";
import { bars, byline, empty, heading, memoryLink, tabs } from "./parts.js";

const { a, b, button, code, div, form, input, li, nav, ol, p, span } = html;

const HITS = 10;
const PAGE_SIZE = 20;

export async function searchPage({ q = "", forgotten, offset }) {
  const query = q.trim();
  const start = Math.max(0, parseInt(offset) || 0);
  return [searchForm(query), await (query ? found(query) : latest(Boolean(forgotten), start))];
}

function searchForm(query) {
  const field = input({
    id: "query",
    type: "search",
    value: query,
    "aria-label": "Search memories",
    placeholder: "Ask, or type a few words",
    autocomplete: "off",
  });
  function onsubmit(event) {
    event.preventDefault();
    go(address("search", { q: field.value.trim() }));
  }
  return form(
    { class: "inline search", role: "search", onsubmit },
    field,
    button({ id: "search", class: "primary" }, "Search"),
  );
}

async function found(query) {
  const hits = await call("recall", { query, limit: HITS, strengthen: false });
  if (!hits.length) return empty("Nothing found", "Try other words, or another namespace.");
  const peers = hits.map((hit) => hit.signals);
  return [
    heading(
      count(hits.length, "hit"),
      "A hit’s score is the sum of its signals. Searching here strengthens nothing.",
    ),
    ol(
      { class: "hits" },
      hits.map((hit) => hitCard(hit, peers)),
    ),
  ];
}

const hitCard = (hit, peers) =>
  li(
    { class: "card hit" },
    div(
      memoryLink(hit),
      byline(hit),
      p(
        { class: "scores" },
        span(b(decimal(hit.score)), " score"),
        span(b(percent(hit.relevance)), " relevance"),
      ),
    ),
    bars(hit.signals, peers),
  );

async function latest(forgotten, offset) {
  // One more than is shown tells whether another page follows.
  const memories = await call("memories", { forgotten, offset, limit: PAGE_SIZE + 1 });
  const from = (offset) => address("search", { forgotten, offset });
  return [
    heading(
      forgotten ? "Forgotten memories" : "Latest memories",
      null,
      tabs(
        ["Latest", address("search"), !forgotten],
        ["Forgotten", address("search", { forgotten: true }), forgotten],
      ),
    ),
    memories.length
      ? ol({ class: "card rows" }, memories.slice(0, PAGE_SIZE).map(row))
      : nothingListed(forgotten, offset),
    nav(
      { class: "pager", "aria-label": "More memories" },
      offset > 0 && a({ rel: "prev", href: from(Math.max(0, offset - PAGE_SIZE)) }, "← Newer"),
      memories.length > PAGE_SIZE && a({ rel: "next", href: from(offset + PAGE_SIZE) }, "Older →"),
    ),
  ];
}

const row = (memory) =>
  li(div(memoryLink(memory), byline(memory)), memory.status === "forgotten" && markButtons(memory));

function nothingListed(forgotten, offset) {
  if (offset) return empty("No older memories", "The list ends before this page.");
  if (forgotten) return empty("Nothing is forgotten", "What you forget waits here to be restored.");
  return empty("No memories yet", "Store one with ", code('cortexdb remember "…"'), ".");
}
