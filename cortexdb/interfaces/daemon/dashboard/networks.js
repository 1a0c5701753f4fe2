// How far each network has got against its rule, and the file that they belong to.

import { callOnFile } from "./api.js";
import { html } from "./dom.js";
import { count, decimal, percent, words } from "./format.js";
import { badge, gauge, grid, heading } from "./parts.js";

const { b, div, li, p, ul } = html;

const PURPOSES = {
  retrieval_weights: "Weighs the signals to suit the query",
  query_understanding: "Tells what a message is for",
  correlation_reranker: "Reorders the top ten",
  response_composer: "Decides what enters the context",
  associative_memory: "Brings back what was used together",
  associative_strengthener: "Weighs the graph’s relations",
  importance: "Sets how strong a new memory starts",
  consolidation_gate: "Decides what becomes of a faded memory",
  emotion_tagger: "Reads valence and arousal",
  interference_detector: "Decides which pairs conflict",
};

export async function networksPage() {
  const [networks, stats] = await Promise.all([callOnFile("networks"), callOnFile("stats")]);
  return [
    heading(
      "Networks",
      "Each corrects a rule, and gets a share only when it beats that rule. All namespaces teach them.",
    ),
    totals(stats),
    stats.suggestions.map((suggestion) => p({ class: "warning" }, suggestion)),
    div(
      { class: "card networks" },
      grid(
        ["Network", "In use", "Share", "Examples", "Score", "Rule’s score", "Size"],
        networks.map(row),
      ),
    ),
  ];
}

function totals(stats) {
  const figures = {
    "memories in the file": stats.memories,
    dormant: stats.dormant,
    protected: stats.protected,
    accesses: stats.accesses,
    "examples waiting": stats.examples_waiting,
  };
  const tile = ([name, figure]) =>
    li({ class: "card" }, b({ class: "headline" }, figure.toLocaleString()), name);
  return ul({ class: "tiles" }, Object.entries(figures).map(tile));
}

const score = (value) => (value === null ? "–" : decimal(value, 3));

const row = (network) => [
  [b(words(network.name)), p({ class: "muted" }, PURPOSES[network.name])],
  network.version ? badge(`version ${network.version}`, "good") : badge("rule"),
  [gauge(network.share), percent(network.share)],
  [
    network.examples.toLocaleString(),
    network.waiting > 0 && p({ class: "muted" }, `${network.waiting.toLocaleString()} waiting`),
  ],
  score(network.score),
  score(network.rule_score),
  count(network.size, "weight"),
];
