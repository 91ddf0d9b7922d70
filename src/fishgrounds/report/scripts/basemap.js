// What every interactive figure shares: a plain plot, and a map of sea and land that pans and zooms.
"use strict";

const INK = "#1d2a33", SOFT = "#5b6770", FONT = getComputedStyle(document.body).fontFamily;
const KM_PER_DEGREE = 111.195;
const field = (name) => ({field: name});

/** A number as the printed tables show it: about three significant digits, and all of its whole part. */
function showNumber(value) {
  if (value === null) return "–";
  const size = Math.abs(value), decimals = size >= 100 || size === 0 ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : 3;
  return value.toLocaleString("en", {minimumFractionDigits: decimals, maximumFractionDigits: decimals});
}

function showDegrees(degrees, sides) {
  const wrapped = +(((degrees + 900) % 360) - 180).toFixed(5);
  return `${Math.abs(wrapped)}°${wrapped === 0 || wrapped === -180 ? "" : sides[+(wrapped > 0)]}`;
}

const showPosition = (lon, lat) => `${showDegrees(lat, "SN")} ${showDegrees(lon, "WE")}`;

/** Put values into the {fields} of a translated text. */
const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

/** Children that are strings become text, never markup. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), {className});
  made.append(...children);
  return made;
}

function tickLabels(show) {
  return new (class extends Bokeh.BasicTickFormatter {
    doFormat(ticks) { return ticks.map(show); }
  })();
}

/** A plot that fills its container, with no toolbar and with ranges that only we and its tools move. */
function plainPlot(options = {}) {
  const plot = Bokeh.Plotting.figure({
    sizing_mode: "stretch_both", toolbar_location: null, tools: [], outline_line_color: "#c5ced4",
    x_range: new Bokeh.Range1d(), y_range: new Bokeh.Range1d(), min_border_left: 56, ...options,
  });
  for (const axis of [...plot.xaxes, ...plot.yaxes]) {
    axis.setv({
      axis_line_color: null, minor_tick_line_color: null, major_tick_line_color: SOFT, major_tick_in: 0,
      major_label_text_color: SOFT, major_label_text_font: FONT, major_label_text_font_size: "12px",
      axis_label_text_color: SOFT, axis_label_text_font: FONT, axis_label_text_font_style: "normal",
    });
  }
  for (const grid of [...plot.xgrids, ...plot.ygrids]) grid.setv({grid_line_color: INK, grid_line_alpha: 0.07});
  return plot;
}

class BaseMap {
  /** `container` is what the macro `map_frame` writes. Add glyphs to `plot`, and then call `show`. */
  constructor(container) {
    this.container = container;
    this.onMove = () => {};
    const wheel = new Bokeh.WheelZoomTool({zoom_on_axis: false, speed: 1 / 400});
    this.plot = plainPlot({tools: [new Bokeh.PanTool(), wheel], background_fill_color: "#fafafa"});
    this.plot.toolbar.active_scroll = wheel;
    this.plot.xaxis.formatter = tickLabels((lon) => showDegrees(lon, "WE"));
    this.plot.yaxis.formatter = tickLabels((lat) => (Math.abs(lat) <= 90 ? showDegrees(lat, "SN") : ""));
    this.sea = this.plot.patch({x: [], y: [], line_color: null, level: "image"});
    this.land = this.plot.patch({x: [], y: [], line_width: 0.6, level: "underlay"});

    for (const [name, action] of Object.entries({in: () => this.zoom(0.5), out: () => this.zoom(2), all: () => this.home()})) {
      container.querySelector(`[data-zoom=${name}]`).addEventListener("click", action);
    }
    this.plot.y_range.change.connect(() => this.#moved());
    this.plot.x_range.change.connect(() => this.#moved());
    for (const side of ["inner_width", "inner_height"]) this.plot.properties[side].change.connect(() => this.fit(this.wanted));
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
    const joined = (axis) => base.land.flatMap((outline) => [...outline[axis], NaN]);
    this.sea.data_source.data = {x: [west, east, east, west], y: [south, south, north, north]};
    this.land.data_source.data = {x: joined(0), y: joined(1)};
    this.sea.glyph.fill_color = base.colours.sea;
    this.land.glyph.setv({fill_color: base.colours.land, line_color: base.colours.shore});
    this.home();
  }

  get bounds() {
    const {x_range: x, y_range: y} = this.plot;
    return [x.start, x.end, y.start, y.end];
  }

  home() { this.fit(this.base?.view); }

  zoom(factor) {
    for (const range of [this.plot.x_range, this.plot.y_range]) {
      const middle = (range.start + range.end) / 2, half = (range.end - range.start) / 2 * factor;
      range.setv({start: middle - half, end: middle + half});
    }
  }

  /** Show all of a box, with a kilometre as long across as it is up. */
  fit(box) {
    if (!box || !this.isShown) return;
    const [west, east, south, north] = box, {inner_width: width, inner_height: height} = this.plot;
    if (!(width > 0 && height > 0)) return;  // hidden, as it is in print
    const squeeze = Math.max(Math.cos((south + north) * Math.PI / 360), 0.2);
    const perPixel = Math.max((east - west) * squeeze / width, (north - south) / height);
    const across = perPixel * width / squeeze, up = perPixel * height;
    this.plot.x_range.setv({start: (west + east - across) / 2, end: (west + east + across) / 2});
    this.plot.y_range.setv({start: (south + north - up) / 2, end: (south + north + up) / 2});
    this.wanted = box;
  }

  /** Show lines of [label, value] beside the pointer of a plot event, or nothing. */
  tell(event, heading, lines) {
    const tip = this.container.querySelector(".tip");
    tip.hidden = !event;
    if (!event) return;
    tip.replaceChildren(element("b", "", heading), ...lines.map(([label, value]) => element("div", "", element("span", "", label), " ", value)));
    const beside = (at, size, room) => `${at + size + 24 > room ? at - size - 12 : at + 12}px`;
    tip.style.left = beside(event.sx, tip.offsetWidth, this.container.clientWidth);
    tip.style.top = beside(event.sy, tip.offsetHeight, this.container.clientHeight);
  }

  #moved() {
    this.wanted = this.bounds;
    this.pending ??= requestAnimationFrame(() => {
      this.pending = null;
      this.#drawScale();
      this.onMove();
    });
  }

  #drawScale() {
    const [west, east, south, north] = this.bounds;
    const squeeze = Math.cos(Math.min(Math.abs(south + north) / 2, 89) * Math.PI / 180);
    const kmPerPixel = (east - west) * squeeze * KM_PER_DEGREE / this.plot.inner_width, most = 130 * kmPerPixel;
    const power = 10 ** Math.floor(Math.log10(most)), km = power * [5, 2, 1].find((step) => step * power <= most);
    const bar = this.container.querySelector(".scale");
    bar.style.width = `${km / kmPerPixel}px`;
    bar.textContent = `${km.toLocaleString("en", {maximumSignificantDigits: 1})} km`;
  }
}
