// What can be done to one memory or to several. Only what cannot be undone asks first.

import { action } from "./actions.js";
import { ask, call } from "./api.js";
import { openDialog } from "./dialog.js";
import { html } from "./dom.js";
import { openCorrecting, revise } from "./editing.js";
import { lineField, listOf, tickField } from "./fields.js";
import { capital, clip, count, memoryCount } from "./format.js";
import { address, here } from "./navigation.js";

const { blockquote, div, p } = html;

const isGone = ({ status }) => status === "forgotten";
const isCurrent = ({ status }) => status !== "forgotten" && status !== "superseded";
// These are written by cortexdb itself, and cannot be revised.
const isRevisable = (memory) =>
  isCurrent(memory) && !["run", "skill", "lesson"].includes(memory.kind);

// By verb. A verb and its `undo` share a `slot`, so the focus stays when one turns into the other.
const MARKS = {
  pin: { done: "Pinned", undo: "unpin", slot: "pin", fits: (m) => isCurrent(m) && !m.pinned },
  unpin: { done: "Unpinned", undo: "pin", slot: "pin", fits: (m) => isCurrent(m) && m.pinned },
  protect: {
    done: "Protected",
    undo: "unprotect",
    slot: "guard",
    fits: (m) => isCurrent(m) && !m.protected,
  },
  unprotect: { done: "Unprotected", undo: "protect", slot: "guard", fits: (m) => m.protected },
  forget: { done: "Forgotten", undo: "restore", slot: "hide", fits: (m) => !isGone(m) },
  restore: { done: "Restored", slot: "hide", fits: isGone },
};
const EVERYDAY = ["pin", "unpin", "forget", "restore"];
export const EVERY_MARK = Object.keys(MARKS);

/** `change` resolves to its own undo. If one fails, those before it can still be undone. */
async function changeEach(memories, change, done) {
  const undos = [];
  async function undo() {
    for (const each of undos.toReversed()) await each();
  }
  try {
    for (const memory of memories) undos.push(await change(memory));
  } catch (error) {
    if (!undos.length) throw error;
    const sofar = `${done}: ${undos.length} of ${memories.length}.`;
    return { done: `${sofar} ${error.message}`, undo, isFailure: true };
  }
  return { done: undos.length > 1 ? `${done}: ${memoryCount(undos.length)}.` : `${done}.`, undo };
}

function protection(memories) {
  const guarded = memories.filter((memory) => memory.protected).length;
  const which =
    memories.length === 1 ? "It is" : `${guarded} of them ${guarded > 1 ? "are" : "is"}`;
  return guarded > 0 && p({ class: "warning" }, `${which} protected.`);
}

const quoted = (memories) => memories.length === 1 && blockquote(clip(memories[0].text, 300));
const these = (memories) => (memories.length === 1 ? "this memory" : memoryCount(memories.length));

/** Resolves to its undo. If it takes another version's place, that gives the place back. */
async function restore({ id }) {
  const hadCurrent = (await call("history", { id })).some(isCurrent);
  const hasTakenOver = isCurrent(await call("restore", { id })) && hadCurrent;
  return () => (hasTakenOver ? ask("undo_revision", { id }) : call("forget", { id, force: true }));
}

function mark(verb, memories) {
  const send = (verb, id) => call(verb, verb === "forget" ? { id, force: true } : { id });
  async function change({ id }) {
    await send(verb, id);
    return () => send(MARKS[verb].undo, id);
  }
  const run = () => changeEach(memories, verb === "restore" ? restore : change, MARKS[verb].done);
  const warning = verb === "forget" && protection(memories);
  if (!warning) return run();
  const content = [quoted(memories), warning];
  openDialog({ title: `Forget ${these(memories)}?`, verb: "Forget", content, run });
}

async function openErasing(memories) {
  const ids = memories.map(({ id }) => id);
  const chains = await Promise.all(ids.map((id) => ask("every_version", { id })));
  const others = [...new Set(chains.flat())].filter((id) => !ids.includes(id));

  async function run({ versions }) {
    const erased = await call("purge", { ids: versions ? [...ids, ...others] : ids, force: true });
    const { page, parameters } = here();
    const wasShown = page === "memory" && ids.includes(Number(parameters.id));
    if (wasShown) history.replaceState(null, "", address("search"));
    return { done: `Erased ${memoryCount(erased)}.` };
  }
  const alsoOthers = `Also erase ${count(others.length, "other version")}`;
  const content = [
    quoted(memories),
    p("Erasing cannot be undone, and also takes what was derived from it. Forgetting only hides."),
    protection(memories),
    others.length > 0 && tickField(alsoOthers, "versions", memories.every(isCurrent)),
  ];
  const title = `Erase ${these(memories)} for good?`;
  openDialog({ title, verb: "Erase", isFinal: true, content, run });
}

function openTagging(memories) {
  function run({ tags }) {
    const tag = (memory) =>
      revise(memory, { tags: [...new Set([...memory.tags, ...listOf(tags)])] });
    return changeEach(memories, tag, "Tagged");
  }
  const content = lineField("Tags to add, with commas between", "tags", "", { required: true });
  openDialog({ title: `Tag ${these(memories)}`, verb: "Add the tags", content, run });
}

function markActions(memories, verbs, attributesFor) {
  const offer = (verb) => {
    const fitting = memories.filter(MARKS[verb].fits);
    const run = () => mark(verb, fitting);
    return fitting.length > 0 && action(capital(verb), run, attributesFor(MARKS[verb].slot, verb));
  };
  return [verbs.map(offer), action("Erase", () => openErasing(memories), attributesFor("erase"))];
}

/** `name` is unique on the page, and is the id of the element that has the memory's text. */
export function memoryActions(memory, name, verbs = EVERYDAY) {
  const attributesFor = (slot) => ({ id: `${slot}-${name}`, "aria-describedby": name });
  return div(
    { class: "buttons" },
    isRevisable(memory) &&
      action("Correct", () => openCorrecting(memory), attributesFor("correct")),
    markActions([memory], verbs, attributesFor),
  );
}

export function bulkActions(memories) {
  const revisable = memories.filter(isRevisable);
  return [
    revisable.length > 0 && action("Tag", () => openTagging(revisable)),
    markActions(memories, EVERYDAY, () => ({})),
  ];
}
