// What tells a reader where a BaseMap is: zones, ports, their names, and the locator.

const MOST_NAMES = 16;
const PROBED_SHARES = [0.2, 0.4, 0.6, 0.8];  // of a name's width
const NAME_GAP_PIXELS = 6;
const LEAST_LOCATOR_BOX_SHARE = 0.03;  // of the locator's width

class Places {
  constructor(map) {
    this.map = map;
    this.names = map.container.querySelector(".names");
    this.locator = map.container.querySelector(".locator");
    /** Whether a spot shows data, which a port's name should not cover. */
    this.hasDataAt = () => false;
    this.openZones = outlineOn(map.plot, {line_width: 1, line_dash: [5, 3]});
    this.closingZones = outlineOn(map.plot, {line_width: 2});
  }

  /** `base` comes from `base_map` in Python. */
  chart({zones = [], ports = [], locator}) {
    const outlines = (closes) => joinOutlines(
      zones.filter((zone) => zone.closes === closes).flatMap((zone) => zone.outlines),
    );
    this.openZones.data = outlines(false);
    this.closingZones.data = outlines(true);
    this.named = [
      ...zones.map((zone) => ({...zone, kind: "zone"})),
      ...ports.map((port) => ({...port, kind: "port"})),
    ];
    this.overview = locator;
    if (locator) this.#drawLocator(locator);
  }

  /** Call it when the view has moved. */
  follow() {
    if (!this.named || !this.map.isShown) return;
    this.#writeNames();
    if (this.overview) this.#frameView();
  }

  /** In order of importance. A name goes to the right or the left, or else is left out. */
  #writeNames() {
    this.names.replaceChildren();
    const controls = this.map.container.querySelectorAll(".zoom, .locator, .scale");
    const taken = [...controls].map((control) => control.getBoundingClientRect());
    const inView = this.named.filter(({x, y}) => this.map.pixelsAt(x, y));
    for (const {name, kind, x, y} of inView.slice(0, MOST_NAMES)) {
      const {sx, sy} = this.map.pixelsAt(x, y);
      const label = element("span", kind, name);
      Object.assign(label.style, {left: `${sx}px`, top: `${sy}px`});
      this.names.append(label);
      if (!this.#isClear(label, taken)) label.classList.add("leftward");
      if (this.#isClear(label, taken)) taken.push(label.getBoundingClientRect());
      else label.remove();
    }
  }

  #isClear(label, taken) {
    const box = label.getBoundingClientRect();
    const frame = this.names.getBoundingClientRect();
    const left = box.left - frame.left;
    const isInFrame = left >= this.map.view.frame.bbox.left && box.right <= frame.right;
    if (!isInFrame || taken.some((other) => areClose(box, other))) return false;
    const middle = box.top - frame.top + box.height / 2;
    const spots = PROBED_SHARES.map((share) => this.map.spotAt(left + share * box.width, middle));
    return label.matches(".zone") || !spots.some(this.hasDataAt);
  }

  /** In SVG, y runs down, so it is minus the latitude. */
  #drawLocator({box: [west, east, south, north], land}) {
    this.locator.setAttribute("viewBox", `${west} ${-north} ${east - west} ${north - south}`);
    const rings = land.map(([lon, lat]) => `M${lon.map((x, place) => `${x} ${-lat[place]}`)}Z`);
    this.locator.querySelector("path").setAttribute("d", rings.join(""));
  }

  #frameView() {
    const [west, east, south, north] = this.map.bounds;
    const least = LEAST_LOCATOR_BOX_SHARE * (this.overview.box[1] - this.overview.box[0]);
    const growth = Math.max(least / (east - west), 1);
    const width = growth * (east - west);
    const height = growth * (north - south);
    const box = {x: (west + east - width) / 2, y: -(south + north + height) / 2, width, height};
    const frame = this.locator.querySelector("rect");
    for (const [name, value] of Object.entries(box)) frame.setAttribute(name, value);
  }
}

/** A dark line with a white edge, which shows on any colour. Returns its data source. */
function outlineOn(plot, style) {
  const source = new Bokeh.ColumnDataSource({data: {x: [], y: []}});
  const line = {x: field("x"), y: field("y"), source, level: "guide"};
  plot.line({...line, color: "white", line_width: style.line_width + 2});
  plot.line({...line, color: INK, ...style});
  return source;
}

function areClose(one, other) {
  const gapAcross = Math.max(one.left - other.right, other.left - one.right);
  const gapDown = Math.max(one.top - other.bottom, other.top - one.bottom);
  return gapAcross < NAME_GAP_PIXELS && gapDown < 0;
}
