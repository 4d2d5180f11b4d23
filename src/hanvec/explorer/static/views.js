// Answers as elements. A word only ever becomes a text node or a part of an address.

import { address } from "./state.js";
import { counted, percent, shown, shownSentence } from "./text.js";

const POSITIONS = { s: "alone", b: "at the start", m: "in the middle", e: "at the end" };

/** Make an element from "tag.class", its properties and its children. Falsy children are left out. */
export function element(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  made.append(...children.flat().filter(Boolean));
  return made;
}

// <bdi> keeps a right-to-left word from reordering what is beside it.
const wordText = (word) => element("bdi", { lang: "zh-Hans" }, shown(word));
const wordLink = (word) => element("a.word", { href: address({ word }) }, wordText(word));
const note = (...text) => element("p.note", {}, ...text);

function meter(share) {
  return element("span.meter", {}, element("span", { style: `width: ${percent(Math.max(share, 0))}` }));
}

export function modelFacts({ name, model, words, dim }) {
  const facts = [model, counted(words, "word"), counted(dim, "dimension")].join(" · ");
  return [element("strong", { lang: "zh-Hans" }, shownSentence(name)), " ", facts];
}

export function welcome({ examples, analogies }, isAnalogy) {
  const analogyLink = ([a, b, c]) => {
    const href = address({ isAnalogy, a, b, c });
    return element("a.word", { href, lang: "zh-Hans" }, `${a} : ${b} = ${c} : ?`);
  };
  const [title, text] = isAnalogy
    ? ["Try an analogy", "A is to B as C is to the words nearest to B − A + C."]
    : ["Search a word", "See its neighbours, and what it is made of."];
  const links = isAnalogy ? analogies.map(analogyLink) : examples.map(wordLink);
  return [element("h1", {}, title), note(text), element("p.examples", {}, links)];
}

export function failure({ status, message }) {
  const title = status === 404 ? "No vector for that word" : "That did not work";
  const pieces = shownSentence(message).split(/`(hanvec [^`]+)`/);
  const text = pieces.map((it, place) => (place % 2 ? element("code", {}, it) : it));
  return [element("h1", {}, title), element("p.note", { lang: "zh-Hans" }, text)];
}

function composedMark({ composed_from: units }) {
  const title = `Not in the vocabulary. Composed from ${units.map((it) => shown(it)).join(" ")}`;
  return units.length > 0 && element("span.composed", { title }, "◆ composed");
}

export function headline({ terms, neighbours }) {
  if (terms.length === 3) {
    const [a, b, c] = terms.map((it) => [wordLink(it.word), composedMark(it)]);
    const [isTo, as, isTo2] = ["is to", "as", "is to"].map((it) => element("small", {}, it));
    const answer = element("strong", {}, neighbours.length ? wordLink(neighbours[0].word) : "?");
    return [element("h1", {}, a, isTo, b, as, c, isTo2, answer)];
  }
  const [{ word, rank, count }] = terms;
  const facts = rank
    ? `Word ${rank.toLocaleString("en")} of the vocabulary` +
      (count === null ? "" : ` · seen ${counted(count, "time")}`)
    : "Not in the vocabulary, so its vector is made from its parts";
  return [element("h1", {}, wordText(word), composedMark(terms[0])), note(facts)];
}

export function neighbourList({ neighbours }) {
  if (!neighbours.length) {
    return [element("li.note", {}, "None: its vector is all zeros, or there is no other word.")];
  }
  return neighbours.map(({ word, cosine, count }) => {
    const title = count === null ? "" : `Seen ${counted(count, "time")}`;
    const figure = element("span.figure", {}, cosine.toFixed(3));
    const link = element("a", { href: address({ word }), title }, wordText(word), figure, meter(cosine));
    return element("li", {}, link);
  });
}

/** The word as a sum of its rows. */
function formula(rows) {
  const kinds = { word: "own row", output: "output row" };
  const terms = rows.map(({ key, kind, weight }) => {
    const name = kinds[kind] ?? wordText(key);
    return element(`span.row.row-${kind}`, {}, element("b", {}, weight.toFixed(2)), " × ", name);
  });
  return element("p.formula", {}, terms.flatMap((it, place) => [place > 0 && " + ", it]));
}

function wordRow(title, words) {
  return (
    words.length > 0 &&
    element("div.words", {}, element("span.note", {}, title), element("div", {}, words.map(wordLink)))
  );
}

function prototype({ key, share, dead, used, nearest, words }) {
  const position = POSITIONS[key.match(/\/([sbme])/)?.[1]];
  const head = element(
    "div.prototype-head",
    {},
    element("b", {}, wordText(key)),
    position && element("span.note", {}, position),
    used && element("span.tag", {}, "in this word"),
    dead && element("span.tag.dead", { title: "Hardly used, or a copy of another" }, "dead"),
    element("span.figure", {}, `${percent(share)} of uses`),
  );
  const name = used ? "div.prototype.used" : "div.prototype";
  return element(name, {}, head, wordRow("nearest", nearest), wordRow("used in", words));
}

function card({ text, weight, share, prototypes, nearest }) {
  const head = element(
    "div.card-head",
    {},
    element("h3", {}, prototypes?.length ? wordLink(text) : wordText(text)),
    element(
      "div.weight",
      { title: "The share is what its weighted row adds along the word's direction" },
      element("div", {}, "weight ", element("b", {}, weight.toFixed(2))),
      element("div", {}, "share of vector ", element("b", {}, percent(share))),
      meter(share),
    ),
  );
  const body = prototypes?.map(prototype) ?? [element("div.prototype", {}, wordRow("nearest", nearest))];
  const none = weight ? "It occurs only in whole words, and stands for their mean." : "It has no vector.";
  return element("article.panel.card", {}, head, body.length ? body : note(none));
}

export function partList({ kind, rows, cards, left_out: leftOut }) {
  if (!kind) {
    const command = element("code", {}, "--fit-characters");
    return [note("These vectors have no characters. Start with ", command, " to fit some.")];
  }
  const isWhole = !rows.some((it) => it.kind === "unit");
  const title = element("h2", {}, kind === "ngrams" ? "N-grams" : "Characters");
  const sum = isWhole ? note("This word was learned whole, as its own row alone.") : formula(rows);
  return [
    element("div.parts-head", {}, title, sum),
    element("div.cards", {}, cards.map(card)),
    leftOut > 0 && note(`And ${leftOut} more.`),
  ].filter(Boolean);
}

function writingCard({ character, strokes, stroke_classes, strokes_are_built, radical, components, nearest }) {
  const spaced = (text) => element("span", { lang: "zh-Hans" }, shownSentence([...text].join(" ")));
  const count = counted([...strokes].length, "stroke") + (strokes_are_built ? ", from its components" : "");
  const facts = [
    [strokes ? count : "strokes", strokes],
    ["stroke classes", stroke_classes],
    ["components", components],
    ["radical", radical],
  ].map(([name, text]) => [element("dt.note", {}, name), element("dd", {}, text ? spaced(text) : "not in the table")]);
  const glyph = element(shown(character) === character ? "div.glyph" : "div.note", {}, wordText(character));
  const head = element("div.written-head", {}, glyph, element("dl", {}, facts.flat()));
  const rows = nearest.map(([component, words]) => wordRow(["near ", wordLink(component)], words));
  return element("article.panel.written", {}, head, rows.some(Boolean) && element("div.near", {}, rows));
}

export function writingList({ cards, left_out: leftOut }) {
  if (!cards.length) return [];
  return [
    element("div.parts-head", {}, element("h2", {}, "Strokes and components")),
    element("div.cards", {}, cards.map(writingCard)),
    leftOut > 0 && note(`And ${leftOut} more.`),
  ].filter(Boolean);
}
