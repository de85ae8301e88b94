// Users' text reaches the page only as text nodes, never as markup.
import { data } from "./packed.js";

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);
export const isFramed = globalThis.parent !== globalThis.self;
export const narrowScreen = matchMedia("(max-width: 700px)");

/** `kind` is a tag with any classes, as in "td.figure". Children that are false or null are left out. */
export function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node || typeof child === "string") made.append(child);
  }
  return made;
}

export function button(kind, onClick, ...children) {
  const made = element(kind ? `button.${kind}` : "button", children);
  made.addEventListener("click", onClick);
  return made;
}

/** A cell of a table that is `count` columns wide. */
export const wideCell = (kind, count, ...children) =>
  Object.assign(element(kind, children), { colSpan: count });

export function swatch(colour) {
  if (!colour) return null;
  const made = element("span.swatch");
  made.style.background = colour;
  return made;
}

/** A bar over a part of its track, from one share to another. */
export function gauge(from, to, colour) {
  const bar = element("span");
  bar.style.left = `${100 * Math.min(from, to)}%`;
  bar.style.width = `${100 * Math.abs(to - from)}%`;
  bar.style.background = colour ?? "#8a959e";
  return element("td.gauge", element("span.track", bar));
}

export const note = (...children) => element("p.note", children);
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const whole = (value) => value.toLocaleString("en");
export const shortened = (text, most) => text.length > most ? `${text.slice(0, most - 1)}…` : text;

export function figure(value, digits = 3) {
  if (Number.isNaN(value)) return "missing";
  const isLong = Math.abs(value) >= 10 ** digits;
  return String(isLong ? Math.round(value) : Number(value.toPrecision(digits)));
}

export const [singular, plural] = data.nouns;
export const counted = (count, one = singular, many = plural) =>
  `${whole(count)} ${count === 1 ? one : many}`;
