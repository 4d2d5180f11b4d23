// The page: from the address to questions, and from their answers to the screen.

import { WordMap } from "./map.js";
import { address, readState } from "./state.js";
import { fontReady, percent } from "./text.js";
import * as views from "./views.js";

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const map = new WordMap(byId("map"), (word) => go({ word }));
let latest = new AbortController();
let model = null;
let pictureName = "";

async function ask(question, params, signal) {
  const response = await fetch(`api/${question}?${new URLSearchParams(params)}`, { signal }).catch(() => {
    throw new Error("The explorer is not running. Start `hanvec explore` again.");
  });
  const answer = await response.json().catch(() => ({}));
  await fontReady;
  signal.throwIfAborted(); // a newer query has taken the page
  if (response.ok) return answer;
  const message = answer.error ?? "The server failed. Its terminal may say why.";
  throw Object.assign(new Error(message), { status: response.status });
}

function go(state) {
  const hash = address(state);
  if (hash === location.hash) refresh();
  else location.hash = hash;
}

function showControls(state) {
  for (const [kind, isOn] of [["word", !state.isAnalogy], ["analogy", state.isAnalogy]]) {
    const [form, tab] = [byId(`${kind}-form`), byId(`${kind}-tab`)];
    form.hidden = !isOn;
    tab.ariaCurrent = isOn ? "page" : null;
    if (!isOn) continue;
    tab.href = address(state); // so that a visit to the other tab loses nothing
    for (const input of form.querySelectorAll("input")) input.value = state[input.name];
  }
  byId("count").value = state.k;
}

function showMessage(children) {
  byId("message").replaceChildren(...children);
  byId("message").hidden = false;
  byId("result").hidden = true;
  byId("writing").replaceChildren();
}

async function showAnswer(answer, isAnalogy) {
  byId("message").hidden = true;
  byId("result").hidden = false;
  byId("headline").replaceChildren(...views.headline(answer));
  byId("list-title").textContent = isAnalogy ? "Answers, by cosine" : "Neighbours, by cosine";
  byId("neighbours").replaceChildren(...views.neighbourList(answer));
  const axes = isAnalogy ? "Left to right is B − A" : "PCA";
  byId("map-note").textContent = `${axes} · ${percent(answer.kept)} of variance`;
  for (const id of ["parts", "writing"]) byId(id).replaceChildren();
  // Only letters and digits are safe in every file system.
  const words = answer.terms.map(({ word }) => [...word.replace(/[^\p{L}\p{N}]+/gu, "_")]);
  pictureName = `hanvec-${words.map((it) => it.slice(0, 16).join("")).join("-")}.png`;
  if (byId("headline").getBoundingClientRect().top < 0) scrollTo(0, 0);
  await map.show(answer);
}

async function show({ isAnalogy, word, a, b, c, k }, signal) {
  const terms = isAnalogy ? [a, b, c] : [word];
  document.title = terms.every(Boolean) ? `${terms.join(" : ")} · hanvec` : "hanvec";
  model ??= await ask("model", {}, signal);
  byId("model").replaceChildren(...views.modelFacts(model));
  if (!terms.every(Boolean)) {
    showMessage(views.welcome(model, isAnalogy));
    document.querySelector("form:not([hidden]) input").focus();
  } else if (isAnalogy) {
    await showAnswer(await ask("analogy", { a, b, c, k }, signal), true);
  } else {
    await showWord(word, k, signal);
  }
}

async function showWord(word, k, signal) {
  try {
    await showAnswer(await ask("word", { word, k }, signal), false);
    // Asked later, since every character costs another search.
    byId("parts").replaceChildren(...views.partList(await ask("parts", { word }, signal)));
  } catch (error) {
    if (error.status !== 404) throw error;
    showMessage(views.failure(error)); // a component such as 氵 has neighbours all the same
  }
  byId("writing").replaceChildren(...views.writingList(await ask("writing", { word }, signal)));
}

async function refresh() {
  latest.abort();
  const { signal } = (latest = new AbortController());
  const state = readState();
  main.ariaBusy = "true";
  showControls(state);
  try {
    await show(state, signal);
  } catch (error) {
    if (!signal.aborted) showMessage(views.failure(error));
  }
  if (!signal.aborted) main.ariaBusy = "false";
}

async function savePicture() {
  const download = pictureName;
  const href = URL.createObjectURL(await map.picture());
  views.element("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

for (const form of document.forms) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    go({ isAnalogy: form.id === "analogy-form", ...Object.fromEntries(new FormData(form)) });
  });
  // This Enter belongs to the input method. Safari ends the composition first, but sends 229.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.isComposing || event.keyCode === 229)) event.preventDefault();
  });
}
byId("count").addEventListener("change", ({ target }) => go({ ...readState(), k: target.value }));
byId("save").addEventListener("click", savePicture);
addEventListener("hashchange", refresh);
refresh();
