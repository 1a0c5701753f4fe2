// A memory's activation over time: what it was, and what it will be if it goes unused.

import { html, svg } from "./dom.js";
import { day, decimal, moment } from "./format.js";

const { circle, line, polygon, polyline, text, title } = svg;

const HEIGHT = 270;
const MARGIN = { top: 24, right: 8, bottom: 28, left: 28 };

const scale = (from, to, start, end) => (value) =>
  start + ((value - from) / (to - from)) * (end - start);

/** `threshold` is the level of dormancy, or null if that is not known. */
export function forgettingCurve(samples, accesses, threshold) {
  // Drawn near its size on the screen, so that the labels stay legible on a phone.
  const width = Math.min(680, innerWidth - 64);
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const [top, bottom] = [MARGIN.top, HEIGHT - MARGIN.bottom];

  const points = samples.map(([at, level]) => ({ at: Date.parse(at), level }));
  const levels = points.map(({ level }) => level);
  const [start, end] = [points[0].at, points.at(-1).at];
  const low = Math.floor(Math.min((threshold ?? 0) - 1, ...levels));
  const high = Math.ceil(Math.max(1, threshold ?? 0, ...levels));
  const x = scale(start, end, left, right);
  const y = scale(low, high, bottom, top);

  // The daemon samples its own present, which is a moment off the browser's.
  const distance = ({ at }) => Math.abs(at - Date.now());
  const now = points.reduce((best, point) => (distance(point) <= distance(best) ? point : best));
  const trace = (keep) => points.filter(keep).map(({ at, level }) => `${x(at)},${y(level)}`);
  const past = trace(({ at }) => at <= now.at);
  const future = trace(({ at }) => at >= now.at);

  const across = (level, kind) =>
    line({ class: kind, x1: left, x2: right, y1: y(level), y2: y(level) });
  const label = (words, x, y, anchor) => text({ x, y, "text-anchor": anchor }, words);
  const ticks = Array.from({ length: high - low + 1 }, (_, step) => low + step);
  const dot = ({ at, kind }) =>
    circle(
      { class: "access", cx: x(Math.max(start, Date.parse(at))), cy: bottom, r: 4 },
      title(`${kind}, ${moment(at)}`),
    );
  const area = [`${left},${bottom}`, ...past, `${x(now.at)},${bottom}`];
  const outlook = `${decimal(levels.at(-1))} by ${day(end)} if it goes unused`;

  const chart = svg.svg(
    {
      class: "curve",
      viewBox: `0 0 ${width} ${HEIGHT}`,
      role: "img",
      "aria-label": `Activation is ${decimal(now.level)} now, and ${outlook}.`,
    },
    ticks
      .filter((level) => level % 2 === 0)
      .map((level) => [
        across(level, "rule"),
        label(decimal(level, 0), left - 8, y(level) + 4, "end"),
      ]),
    across(low, "rule"),
    polygon({ class: "area", points: area.join(" ") }),
    threshold !== null && across(threshold, "threshold"),
    line({ class: "now", x1: x(now.at), x2: x(now.at), y1: top - 4, y2: bottom }),
    label("now", x(now.at), top - 10, "middle"),
    polyline({ class: "past", points: past.join(" ") }),
    polyline({ class: "future", points: future.join(" ") }),
    circle({ class: "present", cx: x(now.at), cy: y(now.level), r: 4 }),
    accesses.map(dot),
    label(day(start), left, HEIGHT - 6, "start"),
    label(day(end), right, HEIGHT - 6, "end"),
  );
  const key = (kind, meaning) => html.span({ class: `key ${kind}` }, meaning);
  const legend = [
    key("past", "so far"),
    key("future", "if unused"),
    threshold !== null && key("threshold", `dormant below ${decimal(threshold, 1)}`),
    key("access", "an access"),
  ];
  return html.figure(chart, html.figcaption(legend));
}
