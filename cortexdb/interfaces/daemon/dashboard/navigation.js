// Addresses are `#/page?name=value`, so every view can be bookmarked.

export function address(page, parameters = {}) {
  const query = String(
    new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)),
  );
  return `#/${page}${query && "?"}${query}`;
}

export function here() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { page: page || "search", parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export const refresh = () => dispatchEvent(new Event("refresh"));

export function go(target) {
  if (location.hash === target) refresh();
  else location.hash = target;
}
