// What interactive figures share: a plain plot, and a map of sea and land that pans and zooms.
"use strict";

const INK = "#1d2a33";
const SOFT = "#5b6770";
const FONT = getComputedStyle(document.body).fontFamily;
const KM_PER_DEGREE = 111.195;
const LEAST_LONGITUDE_SCALE = 0.2;  // or a map near a pole would have no width
const LONGEST_SCALE_BAR_PIXELS = 130;
const TIP_GAP_PIXELS = 12;
const ROUNDING_ERROR = 1e-9;  // a smaller number stands for zero

/** How BokehJS refers to a column of a data source. */
const field = (name) => ({field: name});

/** A number as the printed tables show it: its whole part, and about three significant digits. */
function showNumber(value) {
  if (value === null) return "–";
  const decimals = decimalsOf(Math.abs(value));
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

/** Put values into the {fields} of a translated text. */
const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

/** Children that are strings become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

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
    min_border_left: 56,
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
    const wheel = new Bokeh.WheelZoomTool({zoom_on_axis: false, speed: 1 / 400});
    this.plot = plainPlot({tools: [new Bokeh.PanTool(), wheel], background_fill_color: "#fafafa"});
    this.plot.toolbar.active_scroll = wheel;
    this.plot.xaxis.formatter = tickLabels((lon) => showDegrees(lon, "WE"));
    this.plot.yaxis.formatter = tickLabels(
      (lat) => (Math.abs(lat) <= 90 ? showDegrees(lat, "SN") : ""),
    );
    this.sea = this.plot.patch({x: [], y: [], line_color: null, level: "image"});
    this.land = this.plot.patch({x: [], y: [], line_width: 0.6, level: "underlay"});
    this.#listen();
  }

  async show() {
    const view = await Bokeh.Plotting.show(this.plot, this.container.querySelector(".canvas"));
    await view.ready;
    this.isShown = true;
    this.home();
  }

  /** `base` comes from `base_map` in Python. */
  chart(base) {
    this.base = base;
    const [west, east, south, north] = base.charted;
    this.sea.data_source.data = {x: [west, east, east, west], y: [south, south, north, north]};
    this.sea.glyph.fill_color = base.colours.sea;
    // NaN ends one outline and starts the next.
    this.land.data_source.data = {
      x: base.land.flatMap(([lon]) => [...lon, NaN]),
      y: base.land.flatMap(([, lat]) => [...lat, NaN]),
    };
    this.land.glyph.setv({fill_color: base.colours.land, line_color: base.colours.shore});
    this.home();
  }

  /** The box that is in view. */
  get bounds() {
    const {x_range: x, y_range: y} = this.plot;
    return [x.start, x.end, y.start, y.end];
  }

  home() { this.fit(this.base?.view); }

  zoom(factor) {
    for (const range of [this.plot.x_range, this.plot.y_range]) {
      centreRange(range, (range.start + range.end) / 2, (range.end - range.start) * factor);
    }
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

  /** Show lines of [label, value] beside the pointer of a plot event. Null hides them. */
  tell(event, heading, lines) {
    const tip = this.container.querySelector(".tip");
    tip.hidden = !event;
    if (!event) return;
    const rows = lines.map(
      ([label, value]) => element("div", "", element("span", "", label), " ", value),
    );
    tip.replaceChildren(element("b", "", heading), ...rows);
    tip.style.left = besidePointer(event.sx, tip.offsetWidth, this.container.clientWidth);
    tip.style.top = besidePointer(event.sy, tip.offsetHeight, this.container.clientHeight);
  }

  #listen() {
    const button = (name) => this.container.querySelector(`[data-zoom=${name}]`);
    button("in").addEventListener("click", () => this.zoom(0.5));
    button("out").addEventListener("click", () => this.zoom(2));
    button("all").addEventListener("click", () => this.home());
    this.plot.y_range.change.connect(() => this.#moved());
    this.plot.x_range.change.connect(() => this.#moved());
    this.plot.properties.inner_width.change.connect(() => this.fit(this.wanted));
    this.plot.properties.inner_height.change.connect(() => this.fit(this.wanted));
  }

  /** However often the view changes, it is redrawn once per frame. */
  #moved() {
    this.wanted = this.bounds;
    this.pending ??= requestAnimationFrame(() => {
      this.pending = null;
      this.#drawScaleBar();
      this.onMove();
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
    bar.textContent = `${km.toLocaleString("en", {maximumSignificantDigits: 1})} km`;
  }
}

function centreRange(range, middle, length) {
  range.setv({start: middle - length / 2, end: middle + length / 2});
}

/** Where a tip of that size starts: after the pointer if there is room, and otherwise before it. */
function besidePointer(pointer, size, room) {
  const fitsAfter = pointer + size + 2 * TIP_GAP_PIXELS <= room;
  const start = fitsAfter ? pointer + TIP_GAP_PIXELS : pointer - size - TIP_GAP_PIXELS;
  return `${start}px`;
}

/** To 1, 2 or 5 times a power of ten. */
function roundDownLength(length) {
  const power = 10 ** Math.floor(Math.log10(length));
  return power * [5, 2, 1].find((factor) => factor * power <= length);
}
