// All that the file knows about one memory.

import { call, settings } from "./api.js";
import { forgettingCurve } from "./curve.js";
import { html } from "./dom.js";
import { count, day, decimal, moment, percent, words } from "./format.js";
import { markButtons } from "./marks.js";
import { address } from "./navigation.js";
import {
  badge,
  bars,
  byline,
  card,
  entityLink,
  grid,
  heading,
  idLink,
  memoryLink,
} from "./parts.js";

const { a, dd, div, dl, dt, li, ol, p, section, ul } = html;

const LATEST_ACCESSES = 8;
const ACCESS_KINDS = {
  get: "Read",
  used: "Named as used",
  rehearsal: "Repeated",
  recall: "Returned by a search",
  replay: "Replayed",
};

const note = (...text) => p({ class: "muted" }, text);

export async function memoryPage({ id }) {
  const which = { id: Number(id) };
  const [memory, points, threshold] = await Promise.all([
    call("inspect", which),
    call("curve", which),
    // A token that is limited to namespaces is refused the settings.
    settings().then(({ dormancy_threshold }) => dormancy_threshold, () => null),
  ]);
  return [
    heading(`Memory #${memory.id}`, null, markButtons(memory)),
    section(
      { class: "card" },
      p({ class: "text whole", dir: "auto" }, memory.text),
      byline(memory),
      memory.conflicts.map((conflict) => warning(memory, conflict)),
    ),
    div(
      { class: "columns" },
      div(curve(memory, points, threshold), claims(memory), history(memory)),
      div(activation(memory), details(memory), accesses(memory)),
    ),
  ];
}

function warning(memory, { older, newer, reason }) {
  const rival = older.id === memory.id ? newer : older;
  return p(
    { class: "warning" },
    ["It conflicts with ", idLink(rival.id), `: ${reason}. `],
    a({ href: address("conflicts") }, "Resolve it"),
  );
}

const curve = (memory, points, threshold) =>
  card(
    "Forgetting curve",
    points.length > 1
      ? forgettingCurve(points, memory.accesses, threshold)
      : note(`There is no curve for this ${memory.status} memory.`),
  );

function claims({ claims, entities }) {
  const row = (claim) => [
    claim.subject,
    [!claim.polarity && [badge("not", "caution"), " "], words(claim.predicate)],
    [claim.object, claim.qualifier && ` (${claim.qualifier})`],
    claim.valid_until
      ? `${day(claim.valid_from)} to ${day(claim.valid_until)}`
      : `since ${day(claim.valid_from)}`,
  ];
  return card(
    "Claims",
    claims.length
      ? grid(["Subject", "Predicate", "Object", "Holds"], claims.map(row))
      : note("No claim was read from this text."),
    entities.length > 0 &&
      ul(
        { class: "chips", "aria-label": "Entities" },
        entities.map(({ name }) => li(entityLink(name))),
      ),
  );
}

function history({ id, history }) {
  const step = (version) =>
    li({ "aria-current": version.id === id && "true" }, memoryLink(version), byline(version));
  return card(
    "History",
    history.some((version) => version.id !== id)
      ? ol({ class: "timeline" }, history.map(step))
      : note("This is its only version."),
  );
}

const activation = ({ activation, terms }) =>
  activation !== null &&
  card("Activation", p({ class: "headline" }, decimal(activation)), bars(terms));

function details(memory) {
  const now = memory.current_confidence;
  const facts = [
    ["Type", memory.memory_type],
    ["Origin", memory.origin],
    ["Confidence", [percent(memory.confidence), now !== null && `, now ${percent(now)}`]],
    ["Salience", memory.salience !== null && decimal(memory.salience)],
    ["Stored", moment(memory.created_at)],
    ["Held until", memory.valid_until && moment(memory.valid_until)],
    ["Key", memory.key],
    ["Conversation", memory.conversation],
    ["Topics", memory.topics.join(", ")],
    ["Derived from", memory.sources.length && memory.sources.map((id) => [idLink(id), " "])],
    ...Object.entries(memory.fields),
    ...Object.entries(memory.metadata).map(([name, value]) => [name, JSON.stringify(value)]),
  ];
  const known = facts.filter(([, value]) => value);
  return card("Details", dl(known.map(([name, value]) => [dt(name), dd(value)])));
}

function accesses({ accesses }) {
  const shown = accesses.slice(-LATEST_ACCESSES).reverse();
  const earlier = accesses.length - shown.length;
  return card(
    "Accesses",
    shown.length
      ? dl(shown.map(({ at, kind }) => [dt(day(at)), dd(ACCESS_KINDS[kind] ?? kind)]))
      : note("It has not been used since it was stored."),
    earlier > 0 && note(`And ${count(earlier, "earlier one")}.`),
  );
}
