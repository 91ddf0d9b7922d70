// A table that can be searched and sorted, and that follows the map's month and gear.
// A row is known by its place in the lists of `data_table` in Python.

const FIRST_ROWS = 20;
const MORE_ROWS = 200;
const MOST_ROWS_WITHOUT_SEARCH = 10;

class DataTable {
  /** By the id of each table. */
  static all = {};

  /** `root` is what the macro `data_table` writes. */
  static start(root) { DataTable.all[root.id] = new DataTable(root); }

  constructor(root) {
    this.root = root;
    this.search = root.querySelector("input");
    this.more = root.querySelector(".more");
    this.choice = {month: ALL, gear: ALL};
    this.order = null;
    this.firstRows = FIRST_ROWS;
    /** If set, rows can be clicked, and it gets the row. Call `refresh` after setting it. */
    this.onPick = null;
    this.picked = null;
    /** Called whenever `rows`, those that match in their order, has changed. */
    this.onRefresh = () => {};
    onChoice((choice) => {
      this.choice = choice;
      if (this.data) this.refresh();
    });
    this.ready = this.#load();
  }

  /** A row's value in the column of that name. */
  value(row, name) { return this.data.values[name][row]; }

  refresh() {
    const {months, gears} = this.data;
    const {month, gear} = this.choice;
    const isChosen = (row) => (
      (!months || months[row].includes(month)) && (!gears || gears[row].includes(gear))
    );
    const chosen = [...Array(this.data.count).keys()].filter(isChosen);
    this.search.hidden = chosen.length <= MOST_ROWS_WITHOUT_SEARCH && !this.search.value;
    this.rows = this.#sorted(this.#found(chosen));
    this.limit = this.firstRows;
    this.#writeChoice();
    this.#draw();
    this.onRefresh();
  }

  searchFor(text) {
    this.search.value = text;
    this.refresh();
  }

  /** Highlight a row as the picked one. */
  mark(row) {
    this.picked = row;
    this.root.querySelectorAll("tbody tr").forEach((line, place) => {
      line.ariaCurrent = this.rows[place] === row ? "true" : null;
    });
  }

  async #load() {
    this.data = await unpack(this.root.dataset.rows);
    this.root.querySelectorAll("th").forEach((heading, place) => {
      const button = element("button", "", heading.textContent);
      button.addEventListener("click", () => this.#sortBy(this.data.columns[place], heading));
      heading.replaceChildren(button);
    });
    this.search.addEventListener("input", () => this.refresh());
    this.more.addEventListener("click", () => {
      this.limit += MORE_ROWS;
      this.#draw();
    });
    this.refresh();
    this.root.dataset.loaded = "";
  }

  /** Text in quotes must be a whole cell. Other text may be a part, in any case or width. */
  #found(rows) {
    const folded = (text) => text.normalize("NFKC").toLowerCase();
    const wanted = folded(this.search.value).trim();
    if (!wanted) return rows;
    const quoted = this.search.value.match(/^"(.+)"$/)?.[1];
    const matches = (text) => (quoted ? text === quoted : folded(text).includes(wanted));
    const texts = this.data.columns.filter(({isNumber}) => !isNumber);
    return rows.filter((row) => texts.some(({name}) => matches(this.value(row, name) ?? "")));
  }

  /** Numbers start with the largest, and texts with the first. A second click turns them round. */
  #sortBy(column, heading) {
    const firstSign = column.isNumber ? -1 : 1;
    const sign = this.order?.column === column ? -this.order.sign : firstSign;
    this.order = {column, sign};
    this.root.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    this.refresh();
  }

  /** Rows without a value come last, either way. */
  #sorted(rows) {
    if (!this.order) return rows;
    const {column, sign} = this.order;
    const values = this.data.values[column.name];
    const collator = new Intl.Collator(document.documentElement.lang, {numeric: true});
    const compare = column.isNumber ? (one, other) => one - other : collator.compare;
    const known = rows.filter((row) => values[row] !== null);
    known.sort((one, other) => sign * compare(values[one], values[other]));
    return [...known, ...rows.filter((row) => values[row] === null)];
  }

  /** Say which month and gear the rows are for, since not every table follows both. */
  #writeChoice() {
    const {months, gears} = this.data;
    const {monthLabel, gearLabel} = this.choice;
    const label = this.root.querySelector(".choice");
    const parts = [];
    if (monthLabel) parts.push(months ? monthLabel : label.dataset.total);
    if (gearLabel) parts.push(gears ? gearLabel : label.dataset.gears);
    label.textContent = months || gears ? parts.join(" · ") : "";
  }

  #draw() {
    const shown = this.rows.slice(0, this.limit);
    this.root.querySelector("tbody").replaceChildren(...shown.map((row) => this.#line(row)));
    fitTable(this.root.querySelector("table"));
    this.more.hidden = shown.length === this.rows.length;
    const count = this.root.querySelector(".count");
    const numbers = {shown: showNumber(shown.length, 0), count: showNumber(this.rows.length, 0)};
    count.textContent = this.more.hidden ? "" : fill(count.dataset.text, numbers);
    if (!shown.length) count.textContent = count.dataset.none;
  }

  #line(row) {
    const cells = this.data.columns.map(({name, isNumber, decimals}) => {
      const value = this.value(row, name);
      if (isNumber) return element("td", "number", showNumber(value, decimals));
      return element("td", "", value ?? "–");
    });
    const line = element("tr", "", ...cells);
    if (this.onPick) {  // the button is for the keyboard
      cells[0].replaceChildren(element("button", "", cells[0].textContent));
      line.addEventListener("click", () => {
        this.mark(row);
        this.onPick(row);
      });
      line.ariaCurrent = row === this.picked ? "true" : null;
    }
    return line;
  }
}
