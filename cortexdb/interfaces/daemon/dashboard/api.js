// The daemon's verbs, called with this tab's token and namespace.

const TOKEN = "cortexdb.token";
const NAMESPACE = "cortexdb.namespace";

// Read once, so that a choice in another tab cannot redirect this one's actions.
export let namespace = localStorage.getItem(NAMESPACE);

export function useNamespace(name) {
  namespace = name;
}

export function chooseNamespace(name) {
  useNamespace(name);
  localStorage.setItem(NAMESPACE, name);
}

export const token = () => sessionStorage.getItem(TOKEN);
export const useToken = (secret) => sessionStorage.setItem(TOKEN, secret);

/** A refusal throws an error with the HTTP `status`. */
async function send(method, verb, body) {
  const headers = { "Content-Type": "application/json" };
  if (token()) headers.Authorization = `Bearer ${token()}`;
  const request = { method, headers, body: JSON.stringify(body) };
  const response = await fetch(`/api/${verb}`, request).catch(() => {
    throw new Error("The daemon does not answer. Start it with “cortexdb ui”.");
  });
  if (response.ok) return response.json();
  // A proxy's error page is not JSON.
  const { detail } = await response.json().catch(() => ({}));
  const error = new Error(detail ?? `The daemon answered with the status ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

export const settings = () => send("GET", "settings");
export const callOnFile = (verb, body = {}) => send("POST", verb, body);
export const call = (verb, body) => callOnFile(verb, { ...body, namespace });
