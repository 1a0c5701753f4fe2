// Protect, forget and restore. Each can be undone, so none asks first.

import { action } from "./actions.js";
import { call } from "./api.js";
import { html } from "./dom.js";

export function markButtons({ id, status, protected: isProtected }) {
  const mark = (label, done, attributes) =>
    action({ label, done, run: () => call(label.toLowerCase(), { id }), ...attributes });
  const guarding = { id: `guard-${id}` };
  const hiding = { id: `hide-${id}` };
  const row = (...buttons) => html.div({ class: "buttons" }, buttons);

  if (status === "forgotten") return row(mark("Restore", "Restored.", hiding));
  if (isProtected) {
    return row(
      mark("Unprotect", "It can fade again.", guarding),
      html.button({ disabled: true, title: "Unprotect it first." }, "Forget"),
    );
  }
  return row(
    mark("Protect", "Protected. It will not fade.", guarding),
    mark("Forget", "Forgotten. You can restore it.", hiding),
  );
}
