// The reports' map: coloured cells, a month slider, and values on hover.

class CellMap {
  /** `root` is what the macro `interactive_map` writes, and `data` comes from `cell_map` in Python. */
  constructor(root, data) {
    Object.assign(this, {root, data, onSelect: null});
    this.slider = root.querySelector("input[type=range]");
    this.frames = data.total ? [this.#summed(), ...data.months] : data.months;
    this.map = new BaseMap(root.querySelector(".map"));
    const {plot} = this.map;

    const {palette, low, high, isLog} = data.shading, Mapper = isLog ? Bokeh.LogColorMapper : Bokeh.LinearColorMapper;
    this.mapper = new Mapper({palette, low, high, nan_color: "transparent"});
    // Land covers the corners of large cells, but a coarse shoreline must not hide small ones.
    this.image = plot.image({
      image: field("image"), x: field("x"), y: field("y"), dw: field("dw"), dh: field("dh"),
      source: new Bokeh.ColumnDataSource({data: {image: [], x: [], y: [], dw: [], dh: []}}),
      color_mapper: this.mapper, level: data.size >= 1 ? "image" : "glyph",
    });
    if (data.size < 1) plot.line({x: field("x"), y: field("y"), source: this.map.land.data_source, color: data.base.colours.shore, line_width: 0.5});
    this.dots = plot.scatter({x: [], y: [], size: 4, fill_color: "#333", line_color: "white", line_width: 0.7});
    this.outline = plot.rect({x: [], y: [], width: data.size, height: data.size, fill_color: null, line_color: "#c0392b", line_width: 2.5});
    this.markers = new Bokeh.ColumnDataSource({data: {x: [], y: [], text: []}});
    const at = {x: field("x"), y: field("y"), source: this.markers};
    const isSmall = data.size < 1;  // a number would hide such a cell, so it stands beside a ring
    if (isSmall) plot.scatter({...at, size: 7, fill_color: null, line_color: "white", line_width: 1.5});
    plot.text({
      ...at, text: field("text"), text_font: FONT, text_font_size: "11px", text_color: INK,
      background_fill_color: "white", border_line_color: INK, padding: [4, 2],
      ...(isSmall ? {anchor: "top_left", x_offset: 3, y_offset: 3, border_radius: [0, 7, 7, 7]} : {anchor: "center", border_radius: 7}),
    });

    this.map.onMove = () => this.#paint();
    plot.on_event("mousemove", (event) => this.#describe(event));
    plot.on_event("mouseleave", () => this.map.tell(null));
    plot.on_event("tap", (event) => this.#tap(event));
    Object.assign(this.slider, {max: this.frames.length - 1, value: data.opening, hidden: this.frames.length === 1});
    this.slider.addEventListener("input", () => this.#showFrame());
  }

  async show() {
    this.root.classList.add("live");
    this.map.chart(this.data.base);
    await this.map.show();
    this.#showFrame();
    this.root.dataset.ready = "";
  }

  get frame() { return this.frames[this.slider.valueAsNumber]; }

  centre(cell) {
    const {columns, rows, size} = this.data;
    return [(columns[cell] + 0.5) * size, (rows[cell] + 0.5) * size];
  }

  select(cell) {
    const [x, y] = this.centre(cell);
    this.outline.data_source.data = {x: [x], y: [y]};
    this.onSelect(cell);
  }

  #summed() {
    const {columns, labels, months} = this.data;
    const values = labels.map((_, kind) => {
      const sums = new Float64Array(columns.length);
      for (const month of months) month.cells.forEach((cell, place) => { sums[cell] += month.values[kind][place]; });
      return sums;
    });
    return {name: null, cells: columns.map((_, cell) => cell), dotted: [], values};
  }

  #showFrame() {
    const {name} = this.frame, shading = name ? this.data.shading : this.data.total;
    const output = this.root.querySelector("output"), markers = this.data.markers.filter(([month]) => month === name).reverse();
    output.textContent = name ?? output.dataset.total;
    this.slider.setAttribute("aria-valuetext", output.textContent);
    this.markers.data = {text: markers.map((row) => row[1]), x: markers.map((row) => row[2]), y: markers.map((row) => row[3])};
    this.mapper.setv({palette: shading.palette, low: shading.low, high: shading.high});
    drawLegend(this.root.querySelector(".legend"), shading);
    this.map.tell(null);
    this.#paint();
  }

  /** Only what is in view becomes an image, so any grid draws as fast. A pixel shows the largest of its cells. */
  #paint() {
    const {size, columns, rows} = this.data, {cells, values: [values]} = this.frame;
    const [west, east, south, north] = this.map.bounds;
    const merged = Math.ceil(1.5 * (east - west) / size / this.map.plot.inner_width), step = merged * size;
    if (!Number.isFinite(step)) return;
    const left = Math.floor(west / step), bottom = Math.floor(south / step);
    const width = Math.floor(east / step) - left + 1, height = Math.floor(north / step) - bottom + 1;
    const pixels = new Float64Array(width * height).fill(NaN), owners = new Int32Array(width * height).fill(-1);
    const pixelAt = (column, row) => (column < left || column >= left + width || row < bottom || row >= bottom + height
      ? -1 : (row - bottom) * width + column - left);
    cells.forEach((cell, place) => {
      const pixel = pixelAt(Math.floor(columns[cell] / merged), Math.floor(rows[cell] / merged));
      if (pixel < 0 || values[place] === null || pixels[pixel] >= values[place]) return;
      pixels[pixel] = values[place];
      owners[pixel] = place;
    });
    this.placeAt = ({x, y}) => owners[pixelAt(Math.floor(x / step), Math.floor(y / step))] ?? -1;
    const image = new (Bokeh.require("core/util/ndarray").Float64NDArray)(pixels, [height, width]);
    this.image.data_source.data = {image: [image], x: [left * step], y: [bottom * step], dw: [width * step], dh: [height * step]};

    const hasRoom = size * this.map.plot.inner_width / (east - west) > 6;
    const dots = hasRoom ? this.frame.dotted.map((cell) => this.centre(cell)) : [];
    this.dots.data_source.data = {x: dots.map(([lon]) => lon), y: dots.map(([, lat]) => lat)};
  }

  #describe(event) {
    const place = this.placeAt?.(event) ?? -1;
    if (place < 0) return this.map.tell(null);
    const lines = this.data.labels.map((label, kind) => [label, this.frame.values[kind][place]])
      .filter(([, value]) => value !== "")
      .map(([label, value]) => [label, typeof value === "string" ? value : showNumber(value)]);
    this.map.tell(event, showPosition(...this.centre(this.frame.cells[place])), lines);
  }

  #tap(event) {
    this.#describe(event);  // a touch screen has no hover
    const place = this.placeAt(event);
    if (place >= 0 && this.onSelect) this.select(this.frame.cells[place]);
  }
}

function drawLegend(legend, {label, palette, low, high, isLog}) {
  const scale = isLog ? Math.log : (value) => value;
  const ticks = isLog
    ? Array.from({length: 24}, (_, power) => [1, 3].map((step) => step * 10 ** (power - 8))).flat()
    : new Bokeh.BasicTicker({desired_num_ticks: 5}).get_ticks_no_defaults(low, high, NaN, 5).major;
  const bar = element("div", "bar", ...ticks.filter((tick) => tick >= low && tick <= high).map((tick) => {
    const mark = element("span", "", tick.toLocaleString("en", {maximumSignificantDigits: 3, notation: high >= 1e4 ? "compact" : "standard"}));
    mark.style.left = `${100 * (scale(tick) - scale(low)) / (scale(high) - scale(low))}%`;
    return mark;
  }));
  bar.style.background = `linear-gradient(to right, ${palette})`;
  legend.replaceChildren(element("span", "", label), bar);
}
