// What every page's scripts share. base.html loads it first.
"use strict";

const ROUNDING_ERROR = 1e-9;  // a smaller number stands for zero
/** As a month, the whole period. As a gear, all gears. */
const ALL = "";

/** A number as `show` in display.py writes it. */
function showNumber(value, wantedDecimals = null) {
  if (value === null) return "–";
  const size = Math.abs(value);
  const isTooSmall = size > ROUNDING_ERROR && size < 10 ** -wantedDecimals;
  const decimals = wantedDecimals === null || isTooSmall ? decimalsOf(size) : wantedDecimals;
  const format = {minimumFractionDigits: decimals, maximumFractionDigits: decimals};
  return value.toLocaleString("en", format);
}

function decimalsOf(size) {
  if (size >= 100 || size === 0) return 0;
  if (size > ROUNDING_ERROR && size < 0.01) return 1 - Math.floor(Math.log10(size));
  if (size >= 10) return 1;
  if (size >= 1) return 2;
  return 3;
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Put values into the {fields} of a translated text. */
const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

/** Children that are strings become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Read what the filter `packed` wrote. */
function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(text).json();
}

/** `choice` is {month, gear, monthLabel, gearLabel}. A month is written 2021-09. */
function announceChoice(choice) {
  document.dispatchEvent(new CustomEvent("choice", {detail: choice}));
}

/** `follow(choice)` is called when the map is first shown, and at each change of month or gear. */
function onChoice(follow) {
  document.addEventListener("choice", (event) => follow(event.detail));
}

/** On a phone, a table that would be cut at the edge is stacked instead, by base.css. */
function fitTable(table) {
  table.classList.remove("stacked");
  if (table.offsetWidth <= table.parentElement.clientWidth) return;
  const [headings, ...rows] = table.rows;
  for (const cell of rows.flatMap((row) => [...row.cells])) {
    cell.dataset.heading = headings.cells[cell.cellIndex].textContent;
  }
  table.classList.add("stacked");
}

for (const name of ["DOMContentLoaded", "resize", "toggle"]) {
  const fitAll = () => document.querySelectorAll(".scroll > table").forEach(fitTable);
  addEventListener(name, fitAll, {capture: true});
}
