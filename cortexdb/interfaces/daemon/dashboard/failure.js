// What stands in for a page that could not be loaded.

import { token, useToken } from "./api.js";
import { html } from "./dom.js";
import { refresh } from "./navigation.js";

const { a, button, form, h1, input, p, section } = html;

function tokenForm() {
  const field = input({
    id: "token",
    type: "password",
    "aria-label": "Token",
    placeholder: "Token",
    // Tokens are ASCII, and `fetch` would throw on a header with much else.
    pattern: "[ -~]+",
    autocomplete: "off",
    autofocus: true,
    required: true,
  });
  function onsubmit(event) {
    event.preventDefault();
    useToken(field.value.trim());
    refresh();
  }
  return form({ class: "inline", onsubmit }, field, button({ class: "primary" }, "Use token"));
}

const panel = (title, message, remedy) =>
  section({ class: "empty" }, h1(title), p({ class: "muted", role: "alert" }, message), remedy);

export function failurePage({ status, message }) {
  switch (status) {
    case 401:
      return panel(
        "This daemon needs a token",
        token() ? "That token was not accepted." : "It is kept until you close this tab.",
        tokenForm(),
      );
    case 403:
      return panel("Not allowed", message, tokenForm());
    case 404:
    case 422:
      return panel("Nothing to show", message, a({ href: "#/search" }, "Back to the memories"));
    default:
      return panel("Something went wrong", message, button({ onclick: refresh }, "Try again"));
  }
}
