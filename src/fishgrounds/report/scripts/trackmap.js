// The map of a TrackView.

const MOST_MAP_DOTS = 1500;
const POINTING_REACH_PIXELS = 20;
const TRACK_MARGIN_SHARE = 0.1;
const TRACK_MARGIN_DEGREES = 0.003;
const TENTATIVE_OPACITY = 0.55;

const noPoints = () => ({x: [], y: []});

class TrackMap {
  constructor(container, styles, speedLabel) {
    this.base = new BaseMap(container);
    this.speedLabel = speedLabel;
    this.onPoint = () => {};
    const {plot} = this.base;
    this.whole = plot.line({...noPoints(), color: "#d3dade", line_width: 1});
    this.layers = Object.entries(styles).map(([kind, style]) => this.#addLayer(kind, style));
    // These follow the pointer. On the overlay they move without the track being drawn again.
    this.traced = plot.line({...noPoints(), color: INK, line_width: 3, level: "overlay"});
    this.cursor = plot.scatter({
      ...noPoints(),
      size: 11,
      fill_color: "white",
      line_color: INK,
      line_width: 2.5,
      level: "overlay",
    });
    this.base.onPoint = (spot) => this.#describeNearest(spot);
  }

  open(track) {
    this.track = track;
    this.runs = [];
    this.span = {first: 0, last: track.time.length - 1};
    this.whole.data_source.data = {x: track.lon, y: track.lat};
    this.base.chart(track.base);
  }

  paint(runs) {
    this.runs = runs;
    const {first, last} = this.span;
    const inSpan = runs.filter((run) => run.last >= first && run.first <= last).map((run) => (
      {value: run.value, first: Math.max(run.first, first), last: Math.min(run.last, last)}
    ));
    const hasRoomForDots = last - first < MOST_MAP_DOTS;
    for (const {kind, line, dots} of this.layers) {
      const own = inSpan.filter(({value}) => value === kind);
      const fromPingBefore = own.map((run) => ({...run, first: Math.max(run.first - 1, 0)}));
      line.data_source.data = this.#pointsOf(fromPingBefore);
      dots.data_source.data = this.#pointsOf(hasRoomForDots ? own : []);
    }
  }

  /** Colour and frame only those pings. */
  follow(first, last) {
    const isUnchanged = first === this.span.first && last === this.span.last;
    if (first > last || isUnchanged) return;
    this.span = {first, last};
    this.paint(this.runs);
    this.base.tell(null);
    const isWholeTrack = first === 0 && last === this.track.time.length - 1;
    const extent = (degrees) => extentOf(degrees.slice(first, last + 1));
    if (isWholeTrack) this.base.home();
    else this.base.fit([...extent(this.track.lon), ...extent(this.track.lat)]);
  }

  /** Draw {first, last} in bold, or nothing for null. */
  trace(run) {
    if (!run) {
      this.traced.data_source.data = noPoints();
      return;
    }
    const start = Math.max(run.first - 1, 0);
    const stride = Math.ceil((run.last + 1 - start) / MOST_MAP_DOTS);
    const isKept = (_, place) => place % stride === 0;
    const thinned = (degrees) => degrees.slice(start, run.last + 1).filter(isKept);
    this.traced.data_source.data = {x: thinned(this.track.lon), y: thinned(this.track.lat)};
  }

  point(ping) {
    this.base.tell(null);
    const runs = ping === null ? [] : [{first: ping, last: ping}];
    this.cursor.data_source.data = this.#pointsOf(runs);
  }

  #addLayer(kind, {colour, width, isTentative}) {
    const {plot} = this.base;
    const line = plot.line({...noPoints(), color: colour, line_width: width});
    const dots = plot.scatter({...noPoints(), color: colour, size: 3.5});
    if (isTentative) {
      line.glyph.setv({line_alpha: TENTATIVE_OPACITY, line_dash: [4, 3]});
      dots.glyph.setv({line_alpha: TENTATIVE_OPACITY, fill_color: null});
    }
    return {kind, line, dots};
  }

  /** NaN ends one run's line and starts the next. */
  #pointsOf(runs) {
    const along = (degrees) => runs.flatMap((run) => (
      [...degrees.slice(run.first, run.last + 1), NaN]
    ));
    return {x: along(this.track.lon), y: along(this.track.lat)};
  }

  #describeNearest(spot) {
    if (!this.track) return;
    const ping = spot && this.#nearest(spot);
    this.onPoint(ping);
    if (ping === null) return;
    const knots = this.track.knots[ping]?.toFixed(1) ?? "–";
    this.base.tell(spot, showTime(this.track.time[ping]), [[this.speedLabel, knots]]);
  }

  /** The coloured ping nearest a longitude `x` and latitude `y`, or null if none is in reach. */
  #nearest({x, y}) {
    const [west, east, south, north] = this.base.bounds;
    const pixelsPerLon = this.base.plot.inner_width / (east - west);
    const pixelsPerLat = this.base.plot.inner_height / (north - south);
    const {lon, lat} = this.track;
    let nearest = null;
    let leastPixels = POINTING_REACH_PIXELS;
    for (let ping = this.span.first; ping <= this.span.last; ping++) {
      const pixels = Math.hypot((lon[ping] - x) * pixelsPerLon, (lat[ping] - y) * pixelsPerLat);
      if (pixels < leastPixels) {
        nearest = ping;
        leastPixels = pixels;
      }
    }
    return nearest;
  }
}

/** The least and the most of some longitudes or latitudes, with a margin. */
function extentOf(degrees) {
  const least = degrees.reduce((one, other) => Math.min(one, other));
  const most = degrees.reduce((one, other) => Math.max(one, other));
  const margin = TRACK_MARGIN_SHARE * (most - least) + TRACK_MARGIN_DEGREES;
  return [least - margin, most + margin];
}
