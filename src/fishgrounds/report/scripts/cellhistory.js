// Under the forecast's map: what the chosen cell has reported, and its forecast with the interval.

class CellHistory {
  /** `history` comes from `cell_history` in Python. The map's first values are forecast, lower and upper. */
  constructor(cellMap, history) {
    Object.assign(this, {cellMap, history});
    this.root = cellMap.root.querySelector(".history");
    this.plot = plainPlot({y_axis_label: history.unit});
    const {first} = history, last = monthNumber(cellMap.data.months.at(-1).name);
    const apart = [1, 3, 6, 12, 24].find((months) => last - first < 12 * months) ?? 48;
    const ticks = monthsFrom(first, last).filter((month) => month % apart === 0);
    this.plot.xaxes[0].setv({formatter: tickLabels(monthName), ticker: new Bokeh.FixedTicker({ticks})});
    this.plot.x_range.setv({start: first - 1, end: last + 1});
    const source = (...names) => new Bokeh.ColumnDataSource({data: Object.fromEntries(names.map((name) => [name, []]))});
    this.reported = source("month", "cpue");
    this.forecast = source("month", "cpue", "lower", "upper");
    const month = field("month");
    this.plot.vbar({x: month, width: 1, bottom: field("lower"), top: field("upper"), source: this.forecast, fill_color: "#c4dbea", line_color: null});
    for (const [rows, color] of [[this.reported, "#39454e"], [this.forecast, "#1f6f9f"]]) {
      this.plot.line({x: month, y: field("cpue"), source: rows, color, line_width: 1.3});
      this.plot.scatter({x: month, y: field("cpue"), source: rows, color, size: 3.5});
    }
    cellMap.onSelect = (cell) => this.#draw(cell);
    cellMap.slider.addEventListener("input", () => this.#state());
  }

  /** Open on the best cell. */
  async show() {
    const {cells, values: [predicted]} = this.cellMap.frame;
    await Bokeh.Plotting.show(this.plot, this.root.querySelector(".canvas"));
    const best = this.cellMap.data.markers.find(([month]) => month === this.cellMap.frame.name);
    const place = best ? this.cellMap.placeAt({x: best[2], y: best[3]}) : predicted.findIndex((value) => value !== null);
    this.cellMap.select(cells[place]);
  }

  #draw(cell) {
    this.cell = cell;
    const {months} = this.cellMap.data, ahead = months.map(({name}) => monthNumber(name));
    const [cpue, lower, upper] = [0, 1, 2].map((kind) => months.map((month) => month.values[kind][month.cells.indexOf(cell)] ?? NaN));
    const {first, last} = this.history, known = new Map(this.history.cells[cell]);
    const past = monthsFrom(first, last);
    this.reported.data = {month: past, cpue: past.map((month) => known.get(month - first) ?? NaN)};  // an unfished month is a gap
    this.forecast.data = {month: ahead, cpue, lower, upper};
    this.plot.y_range.setv({start: 0, end: 1.05 * Math.max(...known.values(), ...[...upper, ...cpue].filter(Number.isFinite)) || 1});
    this.#state();
  }

  #state() {
    const {name, cells, values} = this.cellMap.frame, place = cells.indexOf(this.cell);
    const [predicted, lower, upper] = values.slice(0, 3).map((column) => showNumber(column[place] ?? null));
    const heading = this.root.querySelector("h3"), cell = showPosition(...this.cellMap.centre(this.cell));
    heading.textContent = fill(heading.dataset.text, {cell, month: name, predicted, lower, upper});
  }
}

const monthsFrom = (first, last) => Array.from({length: last - first + 1}, (_, later) => first + later);
const monthNumber = (name) => 12 * name.slice(0, 4) + (name.slice(5) - 1);
const monthName = (number) => `${Math.floor(number / 12)}-${String(number % 12 + 1).padStart(2, "0")}`;
