// What several pages show.

import { html } from "./dom.js";
import { clip, day, moment, signed, words } from "./format.js";
import { address } from "./navigation.js";

const { a, div, h1, h2, header, li, p, section, span, table, tbody, td, th, thead, time, tr, ul } =
  html;

const PREVIEW_CHARACTERS = 320;
const NEGLIGIBLE = 0.02;

export const heading = (title, about, ...tools) =>
  header({ class: "heading" }, div(h1(title), about && p({ class: "muted" }, about)), tools);

export const card = (title, ...content) => section({ class: "card" }, h2(title), content);

export const empty = (title, ...advice) =>
  section({ class: "empty" }, h2(title), p({ class: "muted" }, advice));

export const badge = (text, tone = "") => span({ class: `badge ${tone}` }, text);

/** `choices` holds a label, an address and whether it is the current one, for each. */
export const tabs = (...choices) =>
  div(
    { class: "tabs" },
    choices.map(([label, href, isCurrent]) =>
      a({ href, "aria-current": isCurrent && "true" }, label),
    ),
  );

export const grid = (columns, rows) =>
  div(
    { class: "scrolls" },
    table(
      thead(tr(columns.map((name) => th({ scope: "col" }, name)))),
      tbody(rows.map((cells) => tr(cells.map((cell) => td(cell))))),
    ),
  );

export const entityLink = (name) => a({ href: address("graph", { entity: name }) }, name);

export const idLink = (id) => a({ href: address("memory", { id }) }, `#${id}`);

export const memoryLink = ({ id, text, excerpt }) =>
  a(
    { class: "text", dir: "auto", href: address("memory", { id }) },
    clip(excerpt || text, PREVIEW_CHARACTERS),
  );

export const byline = (memory) =>
  div(
    { class: "byline" },
    time({ datetime: memory.at, title: moment(memory.at) }, day(memory.at)),
    span(memory.speaker ?? memory.origin),
    memory.kind !== "note" && span(words(memory.kind)),
    memory.status !== "active" && badge(memory.status, "caution"),
    memory.outdated_by && badge("outdated", "caution"),
    memory.protected && badge("protected", "good"),
    memory.tags.map((tag) => badge(tag)),
  );

/** A length from 0 to 1 as CSS. It is set from here because the CSP forbids style attributes. */
function stretch(className, from, length) {
  const element = span({ class: className });
  Object.assign(element.style, { left: `${from * 100}%`, width: `${length * 100}%` });
  return element;
}

export const gauge = (share) => span({ class: "gauge" }, stretch("bar", 0, share));

/** Diverging bars for named values. Those drawn with the same `peers` share one scale. */
export function bars(values, peers = [values]) {
  const all = peers.flatMap(Object.values);
  const low = Math.min(0, ...all);
  const range = Math.max(1, ...all) - low;
  const row = ([name, value]) =>
    li(
      span(words(name)),
      span(
        { class: "track" },
        stretch(
          value < 0 ? "bar negative" : "bar",
          (Math.min(0, value) - low) / range,
          Math.abs(value) / range,
        ),
        stretch("zero", -low / range, 0),
      ),
      span({ class: "figure" }, signed(value)),
    );
  const shown = Object.entries(values).filter(([, value]) => Math.abs(value) >= NEGLIGIBLE);
  return ul({ class: "bars" }, shown.map(row));
}
