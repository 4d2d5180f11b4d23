// The map of an answer, drawn by Plotly, and its picture.

import { placeLabels } from "./labels.js";
import { FONTS, drawingContext, shown, textWidth } from "./text.js";

const [ACCENT, INK, DOTS, FAINT, GRID] = ["#c2402a", "#22262b", "#2f6f80", "#aab4b8", "#f1eee8"];
const MARGIN = { x: 56, y: 34 };
const LABEL_LENGTH = 12;
const REACH = 14; // of a click, in pixels
const PICTURE_SCALE = 2;
const CONFIG = { displayModeBar: false, typesetMath: false, doubleClick: false };

// Plotly reads tags and entities in its texts. It reads %{...} only in templates, and we use none.
const escaped = (text) => text.replace(/[&<>]/g, (it) => `&#${it.charCodeAt(0)};`);

/** Cut a word until its label is narrow enough to fit on one side of its dot. */
function shortened(word, suffix, size, room) {
  let limit = LABEL_LENGTH;
  while (limit > 1 && textWidth(shown(word, limit) + suffix, size) > room) limit -= 1;
  return shown(word, limit) + suffix;
}

/** Turn an answer into labelled dots and arrows, in pixels from the top left. */
function layOut({ terms, neighbours }, width, height) {
  const entries = [...terms, ...neighbours];
  const scale = (axis, size) => {
    const values = entries.map((it) => it[axis]);
    const [low, span] = [Math.min(...values), Math.max(...values) - Math.min(...values)];
    const room = size - 2 * MARGIN[axis];
    return (value) => (span < 1e-4 ? size / 2 : MARGIN[axis] + (room * (value - low)) / span);
  };
  const [toX, toY] = [scale("x", width), scale("y", height)];
  const dots = entries.map((entry, place) => {
    const isTerm = place < terms.length;
    const isComposed = entry.composed_from?.length > 0;
    const nearness = isTerm ? 1 : 1 - (place - terms.length) / neighbours.length;
    const size = (isTerm ? 19 : 15) - (width < 500 ? 2 : 0);
    const text = shortened(entry.word, isComposed ? " (composed)" : "", size, width / 2);
    return {
      word: entry.word,
      x: toX(entry.x),
      y: toY(entry.y),
      radius: isTerm ? 7.5 : 3.5 + 2.5 * nearness,
      color: isTerm ? ACCENT : DOTS,
      opacity: 0.45 + 0.55 * nearness,
      symbol: isComposed ? "diamond" : "circle",
      tip: shown(entry.word) + (isTerm ? "" : `  ${entry.cosine.toFixed(3)}`),
      text,
      size,
      ink: isTerm ? ACCENT : INK,
      width: textWidth(text, size) + 6,
      height: size + 7,
    };
  });
  // In an analogy, from A to B and from C to the first answer.
  const pairs = terms.length === 3 ? [dots.slice(0, 2), dots.slice(2, 4)] : [];
  const arrows = pairs.filter((pair) => pair.length === 2);
  const boxes = placeLabels(dots, arrows, width, height);
  return { dots: dots.map((dot, place) => ({ ...dot, box: boxes[place] })), arrows };
}

function trace(dots) {
  const each = (key) => dots.map((dot) => dot[key]).reverse(); // the first are drawn on top
  return {
    type: "scatter",
    mode: "markers",
    x: each("x"),
    y: each("y"),
    hovertext: each("tip").map(escaped),
    hoverinfo: "text",
    marker: {
      size: each("radius").map((radius) => 2 * radius),
      color: each("color"),
      opacity: each("opacity"),
      symbol: each("symbol"),
      line: { color: "white", width: 1 },
    },
  };
}

function label({ box, text, size, ink }) {
  return {
    x: box.x,
    y: box.y,
    xanchor: "center",
    yanchor: "middle",
    text: escaped(text),
    font: { size, color: ink },
    borderpad: 0,
    showarrow: false,
    captureevents: true, // for the hover style
  };
}

/** A line from a dot to the edge of a label that had to move away. */
function leader({ x, y, box }) {
  const toEdge = (value, centre, size) =>
    Math.max(centre - size / 2, Math.min(centre + size / 2, value));
  const [x1, y1] = [toEdge(x, box.x, box.width), toEdge(y, box.y, box.height)];
  return { type: "line", layer: "between", x0: x, y0: y, x1, y1, line: { color: FAINT, width: 1 } };
}

function arrow([from, to]) {
  return {
    x: to.x,
    y: to.y,
    ax: from.x,
    ay: from.y,
    axref: "x",
    ayref: "y",
    text: "",
    arrowcolor: `${ACCENT}80`,
    arrowwidth: 1.5,
    arrowhead: 2,
    standoff: 10,
    startstandoff: 10,
  };
}

export class WordMap {
  #element;
  #answer = null;
  #drawn = null;

  constructor(element, onChoose) {
    this.#element = element;
    // Plotly's own click event needs a hover first, so it misses a quick click or a tap.
    element.addEventListener("click", (event) => {
      const dot = this.#dotAt(event);
      if (dot) onChoose(dot.word);
    });
    element.addEventListener("pointermove", (event) => {
      element.classList.toggle("pointing", Boolean(this.#dotAt(event)));
    });
    new ResizeObserver(() => this.#answer && this.show(this.#answer)).observe(element);
  }

  /** Return the dot whose label is under the pointer, or else the nearest within reach. */
  #dotAt({ clientX, clientY }) {
    const { left, top } = this.#element.getBoundingClientRect();
    const [x, y, dots] = [clientX - left, clientY - top, this.#drawn?.dots ?? []];
    const isUnder = ({ box }) =>
      box && Math.abs(box.x - x) <= box.width / 2 && Math.abs(box.y - y) <= box.height / 2;
    const distance = (dot) => Math.hypot(dot.x - x, dot.y - y);
    const near = dots.filter((dot) => distance(dot) <= REACH);
    return dots.find(isUnder) ?? near.sort((a, b) => distance(a) - distance(b))[0];
  }

  async show(answer) {
    this.#answer = answer;
    const { clientWidth: width, clientHeight: height } = this.#element;
    if (!width) return; // it is hidden
    const { dots, arrows } = layOut(answer, width, height);
    const labelled = dots.filter((dot) => dot.box);
    const axis = { fixedrange: true, zeroline: false, showticklabels: false, gridcolor: GRID };
    const wordless = {
      width,
      height,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      font: { family: FONTS },
      xaxis: { ...axis, range: [0, width], dtick: 48 },
      yaxis: { ...axis, range: [height, 0], dtick: 48 },
      hovermode: "closest",
      hoverdistance: REACH,
      hoverlabel: { bgcolor: INK, bordercolor: INK, font: { family: FONTS, color: "white" } },
      dragmode: false,
      shapes: labelled.filter((dot) => dot.box.isFar).map(leader),
      annotations: arrows.map(arrow),
    };
    this.#drawn = { dots, wordless };
    const annotations = [...wordless.annotations, ...labelled.map(label)];
    await Plotly.react(this.#element, [trace(dots)], { ...wordless, annotations }, CONFIG);
  }

  /**
   * Return the map as a PNG. Plotly's own export draws an SVG as an image, which cannot use the
   * page's fallback font. So it draws all but the words, and a canvas, which can, adds them.
   */
  async picture() {
    const { dots, wordless: layout } = this.#drawn;
    const { width, height } = layout;
    const plot = new Image();
    const options = { format: "png", width, height, scale: PICTURE_SCALE };
    plot.src = await Plotly.toImage({ data: [trace(dots)], layout }, options);
    await plot.decode();
    const context = drawingContext(plot.width, plot.height);
    context.drawImage(plot, 0, 0);
    context.scale(PICTURE_SCALE, PICTURE_SCALE);
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    for (const { box, text, size, ink } of dots.filter((dot) => dot.box)) {
      Object.assign(context, { font: `${size}px ${FONTS}`, fillStyle: ink });
      context.fillText(text, box.x, box.y);
    }
    return new Promise((resolve) => context.canvas.toBlob(resolve));
  }
}
