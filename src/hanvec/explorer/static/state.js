// The query lives in the address, so that links, Back and Reload need no more code.

const DEFAULT_COUNT = "20";

export function readState() {
  const params = new URLSearchParams(location.hash.slice(1));
  const [word, a, b, c] = ["word", "a", "b", "c"].map((name) => params.get(name) ?? "");
  return { isAnalogy: params.has("analogy"), word, a, b, c, k: params.get("k") ?? DEFAULT_COUNT };
}

/** Return the address of a query. It keeps the present number of words unless given one. */
export function address({ isAnalogy, word = "", a = "", b = "", c = "", k = readState().k }) {
  const entries = Object.entries(isAnalogy ? { a, b, c } : { word }).filter(([, it]) => it);
  if (k !== DEFAULT_COUNT) entries.push(["k", k]);
  const query = new URLSearchParams(entries).toString();
  return "#" + [isAnalogy && "analogy", query].filter(Boolean).join("&");
}
