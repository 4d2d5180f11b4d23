// Words as text that can be seen: never markup, never blank, and never a font's empty box.

export const FONTS = getComputedStyle(document.body).fontFamily;

/** Settles once the fallback font can be drawn, which a canvas does not wait for. */
export const fontReady = document.fonts.load('16px "hanvec CJK"', "汉").catch(() => {});

/** Return a canvas's context that draws Chinese, not Japanese, forms of the characters. */
export function drawingContext(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.lang = "zh-Hans";
  return canvas.getContext("2d", { willReadFrequently: true });
}

const probe = drawingContext(32, 32);
const drawable = new Map();

function pixels(character) {
  probe.font = `24px ${FONTS}`;
  probe.clearRect(0, 0, 32, 32);
  probe.fillText(character, 2, 25);
  return probe.getImageData(0, 0, 32, 32).data.join();
}

/** A character that no font has looks like U+3FFFD, which Unicode has not assigned. */
function canDraw(character) {
  if (character < "\x7f") return true;
  if (!drawable.has(character)) drawable.set(character, pixels(character) !== pixels("\u{3fffd}"));
  return drawable.get(character);
}

function shownCharacter(character) {
  if (character === " ") return "␣";
  if (!/[\p{Cc}\p{Cf}\p{Z}]/u.test(character) && canDraw(character)) return character;
  return `[U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`;
}

/** Spell a word for the eye, with at most `limit` of its characters. */
export function shown(word, limit = 40) {
  const characters = [...word];
  const cut = characters.length > limit ? "…" : "";
  return characters.slice(0, limit).map(shownCharacter).join("") + cut;
}

/** The same for a sentence that quotes words. */
export const shownSentence = (text) => text.split(" ").map((it) => shown(it, 200)).join(" ");

export function textWidth(text, size) {
  probe.font = `${size}px ${FONTS}`;
  return probe.measureText(text).width;
}

export const percent = (share) => `${Math.round(100 * share)}%`;

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
