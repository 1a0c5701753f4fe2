// What the editor's hook would add to an agent's context, and why.

import { ask, frame } from "./api.js";
import { html } from "./dom.js";
import { submitting, textField, tickField } from "./fields.js";
import { capital, percent } from "./format.js";
import { address, go, varied } from "./navigation.js";
import {
  badge,
  byline,
  card,
  empty,
  foldedCard,
  heading,
  memoryLink,
  note,
  tabs,
} from "./parts.js";
import { memoryRow, rows } from "./rows.js";

const { button, div, form, li, pre } = html;

export async function hookPage({ q = "", start, alone }) {
  const personal = !alone;
  const prompt = start ? null : q.trim();
  const preview = prompt !== "" && (await ask("preview", { prompt, personal }));
  return [
    heading(
      "What the hook would add",
      "This runs the hook’s own code as in a new session, and leaves no trace.",
      tabs(
        ["For a prompt", varied({ start: false }), !start],
        ["At the start", varied({ start: true }), Boolean(start)],
      ),
    ),
    promptForm(q, start, personal),
    preview && outcome(preview),
    prompt && foldedCard("left-out", "What it weighed and left out", async () => leftOut(preview)),
  ];
}

function promptForm(q, start, personal) {
  const onsubmit = submitting((given) =>
    go(address("hook", { q: given.q ?? q, start, alone: !given.personal })),
  );
  function onkeydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  const prompt = {
    id: "prompt",
    rows: 2,
    autofocus: !q,
    placeholder: "Deploy the new checkout",
    onkeydown,
  };
  const also = "Also read the namespace “default”, as a project’s hooks do";
  const onchange = ({ target }) => target.form.requestSubmit();
  return form(
    { class: "card stack", onsubmit },
    !start && textField("Prompt", "q", q, prompt),
    div(
      { class: "spread" },
      tickField(also, "personal", personal, { id: "personal", onchange }),
      !start && button({ id: "try", class: "primary" }, "Try it"),
    ),
  );
}

/** The journal gives "pinned", "brief: HEADING" or "needed, CHANCE". */
function inWords(reason) {
  const [, chance] = reason.match(/^needed, ([\d.]+)$/) ?? [];
  if (chance) return `Judged ${percent(Number(chance))} likely to help with this prompt.`;
  if (reason === "pinned") return "Pinned, so every session starts with it.";
  return `${capital(reason.replace(/^brief: (.*)/, "part of the opening brief, under “$1”"))}.`;
}

/** A memory of another namespace is changed on its own page. */
function explained(memory, why) {
  if (memory.namespace === frame.namespace)
    return memoryRow(memory, "weighed", { below: note(why) });
  const about = [memoryLink(memory), byline(memory, badge(`in ${memory.namespace}`)), note(why)];
  return li({ class: "row" }, div({ class: "about" }, about));
}

function outcome({ text, chosen, silence }) {
  if (!text)
    return empty("It would add nothing", `${capital(silence[0] ?? "a command gets no context")}.`);
  const row = ({ memory, reason }) => explained(memory, inWords(reason));
  return [
    card("The exact text", pre({ dir: "auto" }, text)),
    chosen.length > 0 && card("Why", rows(chosen.map(row))),
  ];
}

function leftOut({ left_out: rest, bar }) {
  const row = ({ memory, chance }) => {
    const other = memory.outdated_by
      ? "it is outdated"
      : "it is a repeat, or better ones fill the room";
    const cause = chance < bar ? `, and it takes ${percent(bar)}` : `, but ${other}`;
    return explained(memory, `Judged ${percent(chance)} likely to help${cause}.`);
  };
  return rest.length ? rows(rest.map(row)) : note("It found nothing else.");
}
