// What interactive figures share: a plain plot, and a map of sea and land that pans and zooms.
"use strict";

const INK = "#1d2a33";
const SOFT = "#5b6770";
const FONT = getComputedStyle(document.body).fontFamily;
const KM_PER_DEGREE = 111.195;
const LEAST_LONGITUDE_SCALE = 0.2;  // or a map near a pole would have no width
const LONGEST_SCALE_BAR_PIXELS = 130;
const TIP_GAP_PIXELS = 12;

/** How BokehJS refers to a column of a data source. */
const field = (name) => ({field: name});

/** `sides` are the letters for negative and positive degrees: "WE" or "SN". */
function showDegrees(degrees, sides) {
  const twoTurns = 720;  // keeps the remainder positive
  const wrapped = Number((((degrees + twoTurns + 180) % 360) - 180).toFixed(5));
  const label = `${Math.abs(wrapped)}°`;
  if (wrapped === 0 || wrapped === -180) return label;
  return label + (wrapped < 0 ? sides[0] : sides[1]);
}

const showPosition = (lon, lat) => `${showDegrees(lat, "SN")} ${showDegrees(lon, "WE")}`;

/** The length of a degree of longitude, in degrees of latitude. */
const longitudeScale = (lat) => Math.cos(lat * Math.PI / 180);

function tickLabels(show) {
  return new (class extends Bokeh.BasicTickFormatter {
    doFormat(ticks) { return ticks.map(show); }
  })();
}

/** A plot that fills its container. It has no toolbar, and never sets its own ranges. */
function plainPlot(options = {}) {
  const plot = Bokeh.Plotting.figure({
    sizing_mode: "stretch_both",
    toolbar_location: null,
    tools: [],
    outline_line_color: "#c5ced4",
    x_range: new Bokeh.Range1d(),
    y_range: new Bokeh.Range1d(),
    min_border_left: 48,
    ...options,
  });
  for (const axis of [...plot.xaxes, ...plot.yaxes]) {
    axis.setv({
      axis_line_color: null,
      minor_tick_line_color: null,
      major_tick_line_color: SOFT,
      major_tick_in: 0,
      major_label_policy: new Bokeh.NoOverlap({min_distance: 8}),
      major_label_text_color: SOFT,
      major_label_text_font: FONT,
      major_label_text_font_size: "12px",
      axis_label_text_color: SOFT,
      axis_label_text_font: FONT,
      axis_label_text_font_style: "normal",
    });
  }
  for (const grid of [...plot.xgrids, ...plot.ygrids]) {
    grid.setv({grid_line_color: INK, grid_line_alpha: 0.07});
  }
  return plot;
}

/** A box is [west, east, south, north]. */
class BaseMap {
  /** `container` is what the macro `map_frame` writes. Add glyphs to `plot`, then call `show`. */
  constructor(container) {
    this.container = container;
    this.onMove = () => {};
    /** These get a spot: longitude `x`, latitude `y`, and the same in pixels as `sx` and `sy`.
     * `onPoint` follows the mouse, gets null when it leaves, and is also called for a tap. */
    this.onPoint = () => {};
    this.onTap = () => {};
    /** Whether the wheel zooms without Ctrl, which suits only a page that does not scroll. */
    this.ownsWheel = false;
    this.plot = plainPlot({background_fill_color: "#fafafa"});
    this.plot.xaxis.formatter = tickLabels((lon) => showDegrees(lon, "WE"));
    this.plot.yaxis.formatter = tickLabels(
      (lat) => (Math.abs(lat) <= 90 ? showDegrees(lat, "SN") : ""),
    );
    this.farShore = new Shore(this.plot, "image");
    this.shore = new Shore(this.plot, "underlay");
    this.places = new Places(this);
    this.#listen();
  }

  async show() {
    this.view = await Bokeh.Plotting.show(this.plot, this.container.querySelector(".canvas"));
    await this.view.ready;
    this.isShown = true;
    this.home();
  }

  /** `base` comes from `base_map` in Python. */
  chart(base) {
    this.base = base;
    this.shore.draw(base, base.colours);
    if (base.far) this.farShore.draw(base.far, base.colours);
    this.container.querySelector("[data-zoom=far]").hidden = !base.far;
    this.places.chart(base);
    this.home();
  }

  /** The box that is in view. */
  get bounds() {
    const {x_range: x, y_range: y} = this.plot;
    return [x.start, x.end, y.start, y.end];
  }

  home() { this.fit(this.base?.view); }

  /** The spot at some pixels from the container's top left corner. */
  spotAt(sx, sy) {
    const [west, east, south, north] = this.bounds;
    const {left, top, width, height} = this.view.frame.bbox;
    const x = west + (east - west) * (sx - left) / width;
    const y = north - (north - south) * (sy - top) / height;
    return {x, y, sx, sy};
  }

  /** The pixels of a longitude and latitude, or null if it is out of view. */
  pixelsAt(lon, lat) {
    const [west, east, south, north] = this.bounds;
    const {bbox} = this.view.frame;
    const sx = bbox.left + bbox.width * (lon - west) / (east - west);
    const sy = bbox.top + bbox.height * (north - lat) / (north - south);
    return bbox.contains(sx, sy) ? {sx, sy} : null;
  }

  /** The spot `anchor` stays where it is on the screen. By default it is the middle. */
  zoom(factor, anchor = {}) {
    stretchRange(this.plot.x_range, factor, anchor.x);
    stretchRange(this.plot.y_range, factor, anchor.y);
  }

  /** Move the map to the right and down by so many pixels. */
  pan(right, down) {
    const {x_range: x, y_range: y, inner_width: width, inner_height: height} = this.plot;
    shiftRange(x, -right / width);
    shiftRange(y, down / height);
  }

  /** Show all of a box, with a kilometre as long across as it is up. */
  fit(box) {
    if (!box || !this.isShown) return;
    const {inner_width: width, inner_height: height} = this.plot;
    if (!(width > 0 && height > 0)) return;  // hidden, as it is in print

    const [west, east, south, north] = box;
    const middleLatitude = (south + north) / 2;
    const scale = Math.max(longitudeScale(middleLatitude), LEAST_LONGITUDE_SCALE);
    const degreesPerPixel = Math.max((east - west) * scale / width, (north - south) / height);
    centreRange(this.plot.x_range, (west + east) / 2, degreesPerPixel * width / scale);
    centreRange(this.plot.y_range, middleLatitude, degreesPerPixel * height);
    this.wanted = box;
  }

  /** Show lines of [label, value] beside a spot. Null hides them. */
  tell(spot, heading, lines) { showTip(this.container, spot, heading, lines); }

  #listen() {
    const button = (name) => this.container.querySelector(`[data-zoom=${name}]`);
    button("in").addEventListener("click", () => this.zoom(0.5));
    button("out").addEventListener("click", () => this.zoom(2));
    button("all").addEventListener("click", () => this.home());
    button("far").addEventListener("click", () => this.fit(this.base.far.view));
    new MapGestures(this).listen();
    this.plot.y_range.change.connect(() => this.#moved());
    this.plot.x_range.change.connect(() => this.#moved());
    this.plot.properties.inner_width.change.connect(() => this.fit(this.wanted));
    this.plot.properties.inner_height.change.connect(() => this.fit(this.wanted));
  }

  /** However often the view changes, it is redrawn once per frame. */
  #moved() {
    this.wanted = this.bounds;
    this.tell(null);
    this.pending ??= requestAnimationFrame(() => {
      this.pending = null;
      this.#drawScaleBar();
      this.onMove();
      this.places.follow();
    });
  }

  #drawScaleBar() {
    const [west, east, south, north] = this.bounds;
    const latitude = Math.min(Math.abs(south + north) / 2, 89);
    const widthKm = (east - west) * longitudeScale(latitude) * KM_PER_DEGREE;
    const kmPerPixel = widthKm / this.plot.inner_width;
    const km = roundDownLength(LONGEST_SCALE_BAR_PIXELS * kmPerPixel);
    const bar = this.container.querySelector(".scale");
    bar.style.width = `${km / kmPerPixel}px`;
    const length = km.toLocaleString("en", {maximumSignificantDigits: 1});
    bar.textContent = `${length} ${bar.dataset.unit}`;
  }
}

/** The sea and land of one box. */
class Shore {
  constructor(plot, landLevel) {
    this.sea = plot.patch({x: [], y: [], line_color: null, level: "image"});
    this.land = plot.patch({x: [], y: [], line_width: 0.6, level: landLevel});
  }

  draw({charted: [west, east, south, north], land}, colours) {
    this.sea.data_source.data = {x: [west, east, east, west], y: [south, south, north, north]};
    this.sea.glyph.fill_color = colours.sea;
    this.land.data_source.data = joinOutlines(land);
    this.land.glyph.setv({fill_color: colours.land, line_color: colours.shore});
  }
}

/** From outlines as [longitudes, latitudes] to a glyph's data. NaN ends each outline. */
function joinOutlines(outlines) {
  return {
    x: outlines.flatMap(([lon]) => [...lon, NaN]),
    y: outlines.flatMap(([, lat]) => [...lat, NaN]),
  };
}

function stretchRange(range, factor, anchor = (range.start + range.end) / 2) {
  const stretched = (value) => anchor + factor * (value - anchor);
  range.setv({start: stretched(range.start), end: stretched(range.end)});
}

function shiftRange(range, share) {
  const shift = share * (range.end - range.start);
  range.setv({start: range.start + shift, end: range.end + shift});
}

function centreRange(range, middle, length) {
  range.setv({start: middle - length / 2, end: middle + length / 2});
}

/** `lines` are pairs of a label and a value. Without a spot, the container's tip is hidden. */
function showTip(container, spot, heading, lines) {
  const tip = container.querySelector(".tip");
  tip.hidden = !spot;
  if (!spot) return;
  const rows = lines.map(
    ([label, value]) => element("div", "", element("span", "", label), " ", value),
  );
  tip.replaceChildren(element("b", "", heading), ...rows);
  tip.style.left = besidePointer(spot.sx, tip.offsetWidth, container.clientWidth);
  tip.style.top = besidePointer(spot.sy, tip.offsetHeight, container.clientHeight);
}

/** Where a tip of that size starts: after the pointer if there is room, and otherwise before it. */
function besidePointer(pointer, size, room) {
  const fitsAfter = pointer + size + 2 * TIP_GAP_PIXELS <= room;
  const start = fitsAfter ? pointer + TIP_GAP_PIXELS : pointer - size - TIP_GAP_PIXELS;
  return `${Math.max(start, 0)}px`;
}

/** To 1, 2 or 5 times a power of ten. */
function roundDownLength(length) {
  const power = 10 ** Math.floor(Math.log10(length));
  return power * [5, 2, 1].find((factor) => factor * power <= length);
}
