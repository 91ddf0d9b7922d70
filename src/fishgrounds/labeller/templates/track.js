// The trip on a map, coloured as on the timeline.

const FISHING = 1, NOT_FISHING = 0, UNLABELLED = -1;
const COLOURS = {[FISHING]: "#e07b28", [NOT_FISHING]: "#1f6f9f", [UNLABELLED]: "#8c979f"};
const MOST_DOTS = 1500;

/** What the page shows at a ping: the person's label, or else the model's guess. */
const shownAt = (trip, ping) => (trip.labels[ping] === UNLABELLED ? trip.guess[ping] : trip.labels[ping]);

/** [first, last, value] for each run of pings between two that share `valueAt(ping)`. */
function findRuns(first, last, valueAt) {
  const runs = [];
  for (let ping = first; ping <= last; ping++) {
    const value = valueAt(ping), run = runs.at(-1);
    if (run?.[2] === value) run[1] = ping;
    else runs.push([ping, ping, value]);
  }
  return runs;
}

class TrackMap {
  constructor(container) {
    this.map = new BaseMap(container);
    this.onPoint = () => {};
    const {plot} = this.map, empty = () => ({x: [], y: []});
    this.whole = plot.line({...empty(), color: "#b3bcc3", line_width: 1});
    this.states = [NOT_FISHING, FISHING].map((state) => ({
      state,
      line: plot.line({...empty(), color: COLOURS[state], line_width: state === FISHING ? 2 : 1}),
      dots: plot.scatter({...empty(), color: COLOURS[state], size: 3}),
    }));
    // These follow the pointer. On the overlay they move without the track being drawn again.
    this.marked = plot.line({...empty(), color: INK, line_width: 3, level: "overlay"});
    this.cursor = plot.scatter({...empty(), size: 11, fill_color: "white", line_color: INK, line_width: 2.5, level: "overlay"});
    plot.on_event("mousemove", (event) => this.#hover(event));
    plot.on_event("mouseleave", () => this.#hover(null));
  }

  open(trip) {
    this.trip = trip;
    this.span = [0, trip.time.length - 1];
    this.whole.data_source.data = {x: trip.lon, y: trip.lat};
    this.map.chart(trip.base);
    this.point(null);
    this.colour();
  }

  /** Colour and frame only the pings that the timeline shows. */
  follow(first, last) {
    if (first > last || (first === this.span[0] && last === this.span[1])) return;
    this.span = [first, last];
    this.colour();
    if (first === 0 && last === this.trip.time.length - 1) return this.map.home();
    this.map.fit([this.trip.lon, this.trip.lat].flatMap((degrees) => {
      const part = degrees.slice(first, last + 1), low = Math.min(...part), high = Math.max(...part);
      const margin = 0.1 * (high - low) + 0.003;
      return [low - margin, high + margin];
    }));
  }

  colour() {
    const {trip} = this, runs = findRuns(...this.span, (ping) => (trip.observed[ping] ? shownAt(trip, ping) : null));
    for (const {state, line, dots} of this.states) {
      const own = runs.filter((run) => run[2] === state);
      const along = (lead, gap) => Object.fromEntries([["x", trip.lon], ["y", trip.lat]].map(([axis, degrees]) =>
        [axis, own.flatMap(([first, last]) => [...degrees.slice(Math.max(first - lead, 0), last + 1), ...gap])]));
      line.data_source.data = along(1, [NaN]);  // a ping's state is that of the step which ends at it
      dots.data_source.data = this.span[1] - this.span[0] < MOST_DOTS ? along(0, []) : {x: [], y: []};
    }
  }

  /** Trace the pings that are being dragged over. With no arguments, none. */
  trace(first = 0, last = -1) {
    const stride = Math.ceil((last - first + 1) / MOST_DOTS);
    const thinned = (degrees) => degrees.slice(first, last + 1).filter((_, place) => place % stride === 0);
    this.marked.data_source.data = {x: thinned(this.trip.lon), y: thinned(this.trip.lat)};
  }

  point(ping) {
    this.cursor.data_source.data = ping === null ? {x: [], y: []} : {x: [this.trip.lon[ping]], y: [this.trip.lat[ping]]};
  }

  #hover(event) {
    if (!this.trip) return;
    const ping = event && this.#nearest(event);
    this.onPoint(ping);
    if (ping === null) return this.map.tell(null);
    this.map.tell(event, showTime(this.trip.time[ping]), [[TEXT.speed, this.trip.knots[ping]?.toFixed(1) ?? "–"]]);
  }

  #nearest({x, y}) {
    const [west, east, south, north] = this.map.bounds, {lon, lat} = this.trip;
    const across = this.map.plot.inner_width / (east - west), up = this.map.plot.inner_height / (north - south);
    let nearest = null, least = 20 ** 2;  // pixels
    for (let ping = this.span[0]; ping <= this.span[1]; ping++) {
      const distance = ((lon[ping] - x) * across) ** 2 + ((lat[ping] - y) * up) ** 2;
      if (distance < least) [nearest, least] = [ping, distance];
    }
    return nearest;
  }
}
