// Placing a map's labels so that they cover no dot, arrow or other label. All in pixels.

const GAPS = [0, 8, 18, 30, 44, 60, 80, 104];
// In turns, by preference: right, left, above, below, then the directions between.
const TURNS = [0, 8, 12, 4, 14, 2, 10, 6, 15, 1, 9, 7, 13, 3, 11, 5].map((it) => it / 16);

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

const clamp = (value) => Math.max(-1, Math.min(1, value));

/** Yield a label's possible boxes, by their centres, from the nearest to the furthest. */
function* boxesAround({ x, y, width, height, radius }) {
  for (const gap of GAPS) {
    for (const turn of TURNS) {
      const [cos, sin] = [Math.cos(2 * Math.PI * turn), Math.sin(2 * Math.PI * turn)];
      yield {
        x: x + clamp(1.5 * cos) * (width / 2 + radius + 2) + gap * cos,
        y: y + clamp(1.5 * sin) * (height / 2 + radius + 2) + gap * sin,
        width,
        height,
        isFar: gap > 0,
      };
    }
  }
}

/** Cover a line with small boxes. */
function boxesAlong([from, to]) {
  const length = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 8);
  return Array.from({ length }, (_, step) => ({
    x: from.x + ((to.x - from.x) * step) / length,
    y: from.y + ((to.y - from.y) * step) / length,
    width: 2,
    height: 2,
  }));
}

/** Return a box for each label, or null where there is no room. Earlier labels choose first. */
export function placeLabels(labels, arrows, width, height) {
  const taken = labels.map(({ x, y, radius }) => ({ x, y, width: 2 * radius, height: 2 * radius }));
  taken.push(...arrows.flatMap(boxesAlong));
  const fits = (box) =>
    Math.abs(box.x - width / 2) <= (width - box.width) / 2 &&
    Math.abs(box.y - height / 2) <= (height - box.height) / 2 &&
    !taken.some((other) => overlap(box, other));
  return labels.map((label) => {
    const box = [...boxesAround(label)].find(fits) ?? null;
    if (box) taken.push(box);
    return box;
  });
}
