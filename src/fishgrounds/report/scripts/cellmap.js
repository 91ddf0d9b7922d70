// The reports' map: coloured cells, a choice of month and gear, and values on hover.
// A frame is what one choice shows. A cell's place is its index in the lists of a frame.

const SMALL_CELL_DEGREES = 1;
const LEAST_PIXELS_PER_SQUARE = 1.5;
const LEAST_PIXELS_FOR_A_DOT = 6;
const MARKER_REACH_PIXELS = 22;
const NO_PLACE = -1;

class CellMap {
  /** `root` is what the macro `interactive_map` writes. `data` comes from Python's `cell_map`. */
  constructor(root, data) {
    this.root = root;
    this.data = data;
    this.onSelect = null;
    this.hasSmallCells = data.size < SMALL_CELL_DEGREES;
    this.map = new BaseMap(root.querySelector(".map"));
    this.#addCells();
    this.#addMarkers();
    this.#listen();

    this.gearList = root.querySelector("select");
    this.gearList?.addEventListener("input", () => this.#showFrame());
    this.monthNames = data.months.map(({name}) => name);
    if (data.total) this.monthNames = data.months.length > 1 ? [ALL, ...this.monthNames] : [ALL];
    this.slider = root.querySelector("input[type=range]");
    this.slider.max = this.monthNames.length - 1;
    this.slider.value = data.opening;
    this.slider.hidden = this.monthNames.length === 1;
    this.slider.addEventListener("input", () => this.#showFrame());
  }

  async show() {
    this.root.classList.add("live");
    this.frame = this.#chosenFrame();
    this.map.chart(this.data.base);
    await this.map.show();
    this.#showFrame();
    this.root.dataset.ready = "";
  }

  /** What the slider and the list of gears stand on. Either may be ALL. */
  get choice() {
    return {month: this.monthNames[this.slider.valueAsNumber], gear: this.gearList?.value ?? ALL};
  }

  centre(cell) {
    const {columns, rows, size} = this.data;
    return [(columns[cell] + 0.5) * size, (rows[cell] + 0.5) * size];
  }

  /** The place of the cell that is drawn at a longitude `x` and latitude `y`, or NO_PLACE. */
  placeAt({x, y}) { return this.raster?.placeAt(x, y) ?? NO_PLACE; }

  select(cell) {
    const [x, y] = this.centre(cell);
    this.outline.data_source.data = {x: [x], y: [y]};
    this.onSelect(cell);
  }

  #addCells() {
    const {plot, shore: {land}} = this.map;
    const {size, base, shading: {palette, low, high, isLog}} = this.data;
    const Mapper = isLog ? Bokeh.LogColorMapper : Bokeh.LinearColorMapper;
    this.mapper = new Mapper({palette, low, high, nan_color: "transparent"});
    this.image = plot.image({
      image: field("image"), x: field("x"), y: field("y"), dw: field("dw"), dh: field("dh"),
      source: new Bokeh.ColumnDataSource({data: {image: [], x: [], y: [], dw: [], dh: []}}),
      color_mapper: this.mapper,
      // Land covers the corners of large cells, but a coarse shoreline must not hide small ones.
      level: this.hasSmallCells ? "glyph" : "image",
    });
    if (this.hasSmallCells) {
      const shore = {source: land.data_source, color: base.colours.shore, line_width: 0.5};
      plot.line({x: field("x"), y: field("y"), ...shore});
    }
    this.dots = plot.scatter({
      x: [], y: [], size: 4, fill_color: "#333", line_color: "white", line_width: 0.7,
    });
    this.outline = plot.rect({
      x: [], y: [], width: size, height: size,
      fill_color: null, line_color: "#c0392b", line_width: 2.5,
    });
  }

  #addMarkers() {
    const {plot} = this.map;
    this.markers = new Bokeh.ColumnDataSource({data: {x: [], y: [], text: []}});
    const position = {x: field("x"), y: field("y"), source: this.markers};
    let anchoring = {anchor: "center", border_radius: 7};
    if (this.hasSmallCells) {  // a number would hide such a cell, so it stands beside a ring
      plot.scatter({...position, size: 7, fill_color: null, line_color: "white", line_width: 1.5});
      anchoring = {anchor: "top_left", x_offset: 3, y_offset: 3, border_radius: [0, 7, 7, 7]};
    }
    plot.text({
      ...position,
      ...anchoring,
      text: field("text"),
      text_font: FONT,
      text_font_size: "11px",
      text_color: INK,
      background_fill_color: "white",
      border_line_color: INK,
      padding: [4, 2],
      level: "annotation",  // over the zones' outlines
    });
  }

  #listen() {
    this.map.onMove = () => this.#paint();
    this.map.onPoint = (spot) => this.#describe(spot);
    this.map.places.hasDataAt = (spot) => (
      this.placeAt(spot) !== NO_PLACE || this.#isNearMarker(spot)
    );
    this.map.onTap = (spot) => this.#tap(spot);
  }

  #isNearMarker(spot) {
    const {x, y} = this.markers.data;
    const markers = x.map((lon, place) => this.map.pixelsAt(lon, y[place]));
    return markers.some((marker) => marker && pixelsBetween(marker, spot) < MARKER_REACH_PIXELS);
  }

  #chosenFrame() {
    const {month, gear} = this.choice;
    const months = this.data.months.filter(({name}) => month === ALL || name === month);
    return this.data.total ? {name: month, ...this.#sum(months, gear)} : months[0];
  }

  /** Each cell's values, summed over those months and that gear. */
  #sum(months, gear) {
    const gearPlace = this.data.gears.findIndex(([name]) => name === gear);
    const sums = this.data.labels.map(() => new Float64Array(this.data.columns.length));
    const fished = new Set();
    for (const month of months) {
      month.cells.forEach((cell, place) => {
        if (gear !== ALL && month.gears[place] !== gearPlace) return;
        fished.add(cell);
        sums.forEach((sum, column) => { sum[cell] += month.values[column][place]; });
      });
    }
    const cells = [...fished];
    return {cells, dotted: [], values: sums.map((sum) => cells.map((cell) => sum[cell]))};
  }

  #showFrame() {
    this.frame = this.#chosenFrame();
    const {month, gear} = this.choice;
    const output = this.root.querySelector("output");
    output.textContent = month === ALL ? output.dataset.total : month;
    this.slider.setAttribute("aria-valuetext", output.textContent);

    const isChosen = (marker) => marker.month === month && marker.gear === gear;
    const bestDrawnLast = this.data.markers.filter(isChosen).reverse();
    this.markers.data = {
      text: bestDrawnLast.map(({number}) => String(number)),
      x: bestDrawnLast.map(({x}) => x),
      y: bestDrawnLast.map(({y}) => y),
    };

    const shading = month === ALL ? this.data.total : this.data.shading;
    this.mapper.setv({palette: shading.palette, low: shading.low, high: shading.high});
    drawLegend(this.root.querySelector(".legend"), shading);
    this.map.tell(null);
    this.#paint();
    const gearLabel = this.gearList?.selectedOptions[0].textContent;
    announceChoice({month, gear, monthLabel: output.textContent, gearLabel});
  }

  /** Only what is in view becomes an image, so any grid draws as fast. */
  #paint() {
    const {size, columns, rows} = this.data;
    const [west, east] = this.map.bounds;
    const cellPixels = size * this.map.plot.inner_width / (east - west);
    const cellsPerSquare = Math.ceil(LEAST_PIXELS_PER_SQUARE / cellPixels);
    if (!Number.isFinite(cellsPerSquare)) return;  // hidden, as it is in print

    const {cells, dotted, values: [values]} = this.frame;
    this.raster = new CellRaster(this.map.bounds, size, cellsPerSquare);
    cells.forEach((cell, place) => {
      this.raster.add(columns[cell], rows[cell], values[place], place);
    });
    this.image.data_source.data = this.raster.asImage();

    const hasRoomForDots = cellPixels > LEAST_PIXELS_FOR_A_DOT;
    const dots = hasRoomForDots ? dotted.map((cell) => this.centre(cell)) : [];
    this.dots.data_source.data = {x: dots.map(([lon]) => lon), y: dots.map(([, lat]) => lat)};
  }

  #describe(spot) {
    const place = spot ? this.placeAt(spot) : NO_PLACE;
    if (place === NO_PLACE) return this.map.tell(null);
    const lines = [];
    this.data.labels.forEach((label, column) => {
      const value = this.frame.values[column][place];
      if (value === "") return;
      lines.push([label, typeof value === "string" ? value : showNumber(value)]);
    });
    const centre = this.centre(this.frame.cells[place]);
    this.map.tell(spot, showPosition(...centre), lines);
  }

  #tap(spot) {
    const place = this.placeAt(spot);
    if (place !== NO_PLACE && this.onSelect) this.select(this.frame.cells[place]);
  }
}

/** An image of a box, in squares of one or more cells. A square shows the largest of its cells. */
class CellRaster {
  constructor([west, east, south, north], cellDegrees, cellsPerSquare) {
    this.cellsPerSquare = cellsPerSquare;
    this.squareDegrees = cellsPerSquare * cellDegrees;
    this.left = Math.floor(west / this.squareDegrees);
    this.bottom = Math.floor(south / this.squareDegrees);
    this.width = Math.floor(east / this.squareDegrees) - this.left + 1;
    this.height = Math.floor(north / this.squareDegrees) - this.bottom + 1;
    this.values = new Float64Array(this.width * this.height).fill(NaN);
    this.places = new Int32Array(this.width * this.height).fill(NO_PLACE);
  }

  add(cellColumn, cellRow, value, place) {
    const square = this.#squareAt(cellColumn / this.cellsPerSquare, cellRow / this.cellsPerSquare);
    if (square === null || value === null || this.values[square] >= value) return;
    this.values[square] = value;
    this.places[square] = place;
  }

  placeAt(lon, lat) {
    const square = this.#squareAt(lon / this.squareDegrees, lat / this.squareDegrees);
    return this.places[square] ?? NO_PLACE;
  }

  /** The data of a BokehJS image. */
  asImage() {
    const {Float64NDArray} = Bokeh.require("core/util/ndarray");
    return {
      image: [new Float64NDArray(this.values, [this.height, this.width])],
      x: [this.left * this.squareDegrees],
      y: [this.bottom * this.squareDegrees],
      dw: [this.width * this.squareDegrees],
      dh: [this.height * this.squareDegrees],
    };
  }

  /** The index of the square that holds a point, or null. Both are counted in squares from 0°. */
  #squareAt(x, y) {
    const column = Math.floor(x) - this.left;
    const row = Math.floor(y) - this.bottom;
    const isInside = column >= 0 && column < this.width && row >= 0 && row < this.height;
    return isInside ? row * this.width + column : null;
  }
}

function drawLegend(legend, shading) {
  const {label, palette, low, high, isLog} = shading;
  const scale = isLog ? Math.log : (value) => value;
  const format = {maximumSignificantDigits: 3, notation: high >= 1e4 ? "compact" : "standard"};
  const marks = legendTicks(shading).map((tick) => {
    const mark = element("span", "", tick.toLocaleString(document.documentElement.lang, format));
    const share = (scale(tick) - scale(low)) / (scale(high) - scale(low));
    mark.style.left = `${100 * share}%`;
    return mark;
  });
  const bar = element("div", "bar", ...marks);
  bar.style.background = `linear-gradient(to right, ${palette})`;
  legend.replaceChildren(element("span", "", label), bar);
}

function legendTicks({low, high, isLog}) {
  let ticks;
  if (isLog) {
    const powersOfTen = Array.from({length: 24}, (_, step) => 10 ** (step - 8));
    ticks = powersOfTen.flatMap((power) => [power, 3 * power]);
  } else {
    const ticker = new Bokeh.BasicTicker({desired_num_ticks: 5});
    ticks = ticker.get_ticks_no_defaults(low, high, NaN, 5).major;
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}
