// Pairs of memories that cannot both be true, and the choice of which to keep.

import { action } from "./actions.js";
import { call } from "./api.js";
import { html } from "./dom.js";
import { address } from "./navigation.js";
import { badge, byline, empty, heading, memoryLink, tabs } from "./parts.js";

const { div, h2, h3, header, p, section } = html;

const LIMIT = 100;
const OUTCOMES = { older: "Kept the older", newer: "Kept the newer", both: "Kept both" };

export async function conflictsPage({ all }) {
  const resolved = Boolean(all);
  const conflicts = await call("conflicts", { resolved, limit: LIMIT });
  return [
    heading(
      "Conflicts",
      "A memory that is not kept is superseded, and never erased. Every choice can be undone.",
      tabs(
        ["Open", address("conflicts"), !resolved],
        ["All", address("conflicts", { all: true }), resolved],
      ),
    ),
    conflicts.length
      ? conflicts.map(conflictCard)
      : empty("Nothing to resolve", "Memories that contradict each other will appear here."),
    conflicts.length === LIMIT && p({ class: "muted" }, `These are the latest ${LIMIT}.`),
  ];
}

function conflictCard(conflict) {
  const { id, reason, resolution } = conflict;
  const choice = (label, keep) =>
    action({
      label,
      run: () => call("resolve", { conflict: id, keep }),
      done: keep ? `${OUTCOMES[keep]}. You can undo it under “All”.` : "It is open again.",
    });
  const side = (age) =>
    div(
      { class: "side" },
      h3(age),
      memoryLink(conflict[age]),
      byline(conflict[age]),
      !resolution && choice(`Keep the ${age}`, age),
    );
  return section(
    { class: "card conflict" },
    header(
      h2(reason),
      resolution
        ? div({ class: "buttons" }, badge(OUTCOMES[resolution], "good"), choice("Undo", null))
        : choice("Keep both", "both"),
    ),
    side("older"),
    side("newer"),
  );
}
