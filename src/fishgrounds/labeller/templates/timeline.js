// The trip's speed over time, on which intervals are marked.

const MS_PER_DAY = 86_400_000, NARROWEST_MS = 600_000;

/** The server has already moved times to the fleet's zone. */
const showTime = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");

class Timeline {
  constructor(container) {
    Object.assign(this, {container, onMark: () => {}, onBrush: () => {}, onPoint: () => {}, onZoom: () => {}});
    const plot = this.plot = plainPlot({y_axis_label: TEXT.speed});
    plot.xaxes[0].setv({
      ticker: new Bokeh.DatetimeTicker({desired_num_ticks: 9}),
      formatter: tickLabels((time) => showTime(time).slice(...(time % MS_PER_DAY ? [11] : [5, 10]))),
    });
    plot.yaxes[0].ticker.desired_num_ticks = 4;
    plot.xgrid.visible = false;

    const columns = ["left", "right", "bottom", "top", "fill_color", "fill_alpha"];
    this.asColumns = (bands) => Object.fromEntries(columns.map((name, place) => [name, bands.map((band) => band[place])]));
    this.bands = new Bokeh.ColumnDataSource({data: this.asColumns([])});
    plot.quad({...Object.fromEntries(columns.map((name) => [name, field(name)])), source: this.bands, line_color: null});
    this.speed = plot.line({x: [], y: [], color: INK, line_width: 1});
    this.dots = plot.scatter({x: [], y: [], color: INK, size: 2.5});

    const whenOpen = (handle) => (event) => this.trip && handle(event);
    plot.on_event("mousemove", whenOpen((event) => this.onPoint(this.drag ? null : this.#pingAt(event.x))));
    plot.on_event("mouseleave", whenOpen(() => this.onPoint(null)));
    plot.on_event("panstart", whenOpen((event) => { this.drag = {from: event.x, isPan: event.modifiers.shift}; }));
    plot.on_event("pan", (event) => this.drag && this.#dragTo(event));
    plot.on_event("panend", (event) => this.drag && this.#drop(event));
    plot.on_event("wheel", whenOpen((event) => this.zoom(Math.exp(-event.delta / 400), event.x)));
    container.addEventListener("wheel", (event) => event.preventDefault());
  }

  async show() {
    this.view = await Bokeh.Plotting.show(this.plot, this.container.querySelector(".canvas"));
    await this.view.ready;
  }

  open(trip) {
    this.trip = trip;
    this.cancelDrag();
    const line = {x: [], y: []};
    trip.time.forEach((time, ping) => {
      if (!trip.observed[ping]) { line.x.push(time); line.y.push(NaN); }
      line.x.push(time);
      line.y.push(trip.knots[ping] ?? NaN);
    });
    this.speed.data_source.data = line;
    const usualTop = Float64Array.from(trip.knots).sort()[Math.floor(0.99 * trip.knots.length)];  // one spike must not flatten the rest
    this.top = 1.2 * Math.min(Math.max(usualTop, 7), 20);
    this.plot.y_range.setv({start: 0, end: this.top});
    this.home();
    this.colour();
  }

  home() { this.#showFrom(0, Infinity); }

  /** The time `anchor` stays where it is on the screen. */
  zoom(factor, anchor) {
    const {start, end} = this.plot.x_range, width = Math.max((end - start) * factor, NARROWEST_MS);
    anchor ??= (start + end) / 2;
    this.#showFrom(anchor - (anchor - start) * width / (end - start), width);
  }

  colour() {
    const {trip, top} = this, GUESSED = 2;
    const kindAt = (ping) => (trip.labels[ping] !== UNLABELLED ? trip.labels[ping] : trip.guess[ping] ? GUESSED : null);
    const runs = findRuns(0, trip.time.length - 1, (ping) => (trip.observed[ping] ? kindAt(ping) : null));
    this.bands.data = this.asColumns(runs.flatMap(([first, last, kind]) => {
      const span = [trip.time[Math.max(first - 1, 0)], trip.time[last]];
      if (kind === null) return [];
      if (kind === GUESSED) return [[...span, 0, top, COLOURS[FISHING], 0.2]];
      return [[...span, 0, top, COLOURS[kind], kind === FISHING ? 0.45 : 0.12], [...span, 0.94 * top, top, COLOURS[kind], 1]];
    }));
  }

  point(ping) {
    const cursor = this.container.querySelector(".cursor");
    cursor.hidden = ping === null;
    if (ping === null) return;
    const time = this.trip.time[ping], left = this.pixelAt(time);
    cursor.style.left = `${left}px`;
    cursor.classList.toggle("leftward", left > this.container.clientWidth / 2);
    cursor.replaceChildren(element("span", "", showTime(time)));
  }

  pixelAt(time) { return this.view.frame.x_scale.compute(time); }

  cancelDrag() {
    this.drag = null;
    this.container.querySelector(".brush").hidden = true;
    this.onBrush();
  }

  /** The first and last ping between two times. There are none if the last is before the first. */
  #pingsBetween(start, end) {
    const {time} = this.trip, first = time.findIndex((at) => at >= start);
    return [first < 0 ? time.length : first, time.findLastIndex((at) => at <= end)];
  }

  #pingAt(time) {
    const [after, before] = this.#pingsBetween(time, time), times = this.trip.time;
    return before < 0 || times[after] - time < time - times[before] ? after : before;
  }

  /** A drag that leaves the plot stops at its edge, so nothing out of sight is marked. */
  #dragged(event) {
    const {start, end} = this.plot.x_range;
    return [this.drag.from, event.x].map((time) => Math.min(Math.max(time, start), end)).sort((a, b) => a - b);
  }

  #dragTo(event) {
    const {start, end} = this.plot.x_range;
    if (this.drag.isPan) return this.#showFrom(start + this.drag.from - event.x, end - start);
    const times = this.#dragged(event), [left, right] = times.map((time) => this.pixelAt(time));
    const brush = this.container.querySelector(".brush");
    brush.hidden = false;
    Object.assign(brush.style, {left: `${left}px`, width: `${right - left}px`});
    this.onBrush(...this.#pingsBetween(...times));
  }

  #drop(event) {
    const [first, last] = this.#pingsBetween(...this.#dragged(event)), {isPan} = this.drag;
    this.cancelDrag();
    if (!isPan && first <= last) this.onMark(first, last);
  }

  /** Show that stretch of time, or the nearest that lies within the trip. */
  #showFrom(from, width) {
    const {time, knots} = this.trip, margin = 0.01 * (time.at(-1) - time[0]), latest = time.at(-1) + margin;
    const start = Math.max(Math.min(from, latest - width), time[0] - margin), end = Math.min(start + width, latest);
    this.plot.x_range.setv({start, end});
    const [first, last] = this.#pingsBetween(start, end);
    const few = (values) => (last - first < MOST_DOTS / 3 ? values.slice(first, last + 1) : []);
    this.dots.data_source.data = {x: few(time), y: few(knots).map((speed) => speed ?? NaN)};
    this.onZoom(first, last);
  }
}
