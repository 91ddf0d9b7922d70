// Choosing pings on the timeline, by a drag or by keys. It is the timeline's `brush`.

// The colours are dark enough for white text.
const PENS = {
  fishing: {label: FISHING, colour: "#a8500c"},
  notFishing: {label: NOT_FISHING, colour: "#1f6f9f"},
  erase: {label: UNLABELLED, colour: "#5b6770"},
};
const CURSOR_STEPS_PER_VIEW = 100;

/** A mark is {first, last, pen}. */
class Marker {
  /** `unsavedMarks` is the page's own list. They are drawn in outline. */
  constructor(view, unsavedMarks) {
    this.view = view;
    this.unsavedMarks = unsavedMarks;
    this.onMark = () => {};
    this.chosen = null;  // the pings that the mark being made would cover
    this.anchor = null;  // the ping at which a mark by keys began
    this.cursor = 0;
    view.timeline.brush = this;
    view.onPoint = (ping) => this.#followCursor(ping);
  }

  choosePen(name) {
    this.pen = PENS[name];
    document.body.style.setProperty("--pen", this.pen.colour);
    for (const other of Object.keys(PENS)) {
      actionButton(other).setAttribute("aria-pressed", other === name);
    }
  }

  get isMarking() { return this.chosen !== null || this.anchor !== null; }

  drag(startTime, endTime) {
    this.chosen = pingsCovered(this.view.track, startTime, endTime);
    this.redraw();
  }

  drop() {
    const {chosen} = this;
    this.cancel();
    if (chosen) this.onMark({...chosen, pen: this.pen});
  }

  cancel() {
    this.chosen = null;
    this.anchor = null;
    this.redraw();
  }

  redraw() {
    const {map, timeline} = this.view;
    const boxes = this.unsavedMarks.map((mark) => this.#box(mark, "unsaved", mark.pen.colour));
    if (this.chosen) boxes.push(this.#box(this.chosen, "chosen", "var(--pen)"));
    for (const old of timeline.surface.querySelectorAll(".mark")) old.remove();
    timeline.surface.prepend(...boxes);
    map.trace(this.chosen);
  }

  /** The first press starts a mark at the cursor, and the second ends it there. */
  startOrEnd() {
    if (this.anchor !== null) {
      this.drop();
      return;
    }
    this.anchor = this.#cursorInView();
    this.moveTo(this.anchor);
  }

  /** By a small share of the view, and at least one ping. `direction` is -1 or 1. */
  step(direction) {
    const {first, last} = this.view.map.span;
    const pings = Math.max(Math.round((last - first) / CURSOR_STEPS_PER_VIEW), 1);
    this.moveTo(this.#cursorInView() + direction * pings);
  }

  /** To the next place where the band changes. */
  jump(direction) {
    const lastPing = this.view.track.time.length - 1;
    const edges = findRuns(1, lastPing, this.view.kindAt).map(({last}) => last);
    const from = this.#cursorInView();
    if (direction > 0) this.moveTo(edges.find((edge) => edge > from) ?? lastPing);
    else this.moveTo(edges.findLast((edge) => edge < from) ?? 0);
  }

  moveTo(wanted) {
    const {time} = this.view.track;
    const ping = clamp(wanted, 0, time.length - 1);
    this.view.timeline.reveal(time[ping]);
    this.view.point(ping);
  }

  #cursorInView() {
    const {first, last} = this.view.map.span;
    const isInView = this.view.timeline.isInView(this.view.track.time[this.cursor]);
    return isInView ? this.cursor : clamp(this.cursor, first, last);
  }

  #followCursor(ping) {
    if (ping === null) return;
    this.cursor = ping;
    if (this.anchor === null) return;
    const {time} = this.view.track;
    this.drag(time[Math.min(this.anchor, ping)], time[Math.max(this.anchor, ping)]);
  }

  #box(pings, kind, colour) {
    const {timeline} = this.view;
    const {start, end} = timeline.plot.x_range;
    const [left, right] = timeline.timesOf(pings).map((time) => (
      timeline.pixelAt(clamp(time, start, end))
    ));
    const box = element("div", `mark ${kind}`);
    Object.assign(box.style, {left: `${left}px`, width: `${right - left}px`, color: colour});
    return box;
  }
}

/**
 * The first and last ping that a stretch of time marks, or null for none.
 *
 * A label holds for the step that ends at its ping, and that step is what the timeline shades. So
 * a ping is marked if the middle of its step is covered, or if its step holds the whole stretch.
 */
function pingsCovered({time, observed}, start, end) {
  const hasStep = (ping) => ping > 0 && observed[ping];
  const middleOf = (ping) => (hasStep(ping) ? (time[ping - 1] + time[ping]) / 2 : time[ping]);
  const isCovered = (_, ping) => start <= middleOf(ping) && middleOf(ping) <= end;
  const first = time.findIndex(isCovered);
  if (first >= 0) return {first, last: time.findLastIndex(isCovered)};

  const nextPing = time.findIndex((at) => at >= (start + end) / 2);
  return hasStep(nextPing) ? {first: nextPing, last: nextPing} : null;
}
