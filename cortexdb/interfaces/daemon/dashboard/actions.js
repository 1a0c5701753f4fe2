// Buttons that change the file, and the notice that tells how it went.

import { html } from "./dom.js";
import { refresh } from "./navigation.js";

const NOTICE_MS = 6000;
const notice = document.querySelector("#notice");

function announce(message, tone) {
  const line = html.p({ class: tone }, message);
  notice.replaceChildren(line);
  setTimeout(() => line.remove(), NOTICE_MS);
}

/** A button keeps the focus across the redraw if its successor has the same `id`. */
export function action({ label, run, done, ...attributes }) {
  async function onclick() {
    try {
      await run();
      announce(done);
      refresh();
    } catch (error) {
      if (error.status === 401) refresh();
      else announce(error.message, "failure");
    }
  }
  return html.button({ type: "button", onclick, ...attributes }, label);
}
