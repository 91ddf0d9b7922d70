// What tells a reader where a BaseMap is: zones, ports, their names, and the locator.

const ZONE_COLOUR = "#1f6f9f";
const CLOSURE_COLOUR = "#b3261e";
const MOST_NAMES = 16;
const NAME_GAP_PIXELS = 6;
const LEAST_LOCATOR_BOX_SHARE = 0.03;  // of the locator's width

class Places {
  constructor(map) {
    this.map = map;
    this.names = map.container.querySelector(".names");
    this.locator = map.container.querySelector(".locator");
    const outline = (color, line_width) => (
      map.plot.line({x: [], y: [], color, line_width, level: "annotation"})
    );
    this.openZones = outline(ZONE_COLOUR, 1.2);
    this.closingZones = outline(CLOSURE_COLOUR, 2);
  }

  /** `base` comes from `base_map` in Python. */
  chart({zones = [], ports = [], locator}) {
    const outlines = (closes) => joinOutlines(
      zones.filter((zone) => zone.closes === closes).flatMap((zone) => zone.outlines),
    );
    this.openZones.data_source.data = outlines(false);
    this.closingZones.data_source.data = outlines(true);
    this.named = [
      ...zones.map((zone) => ({...zone, kind: zone.closes ? "zone closes" : "zone"})),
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

  /** In order of importance, leaving out any that would cover another. */
  #writeNames() {
    this.names.replaceChildren();
    const controls = this.map.container.querySelectorAll(".zoom, .locator, .scale");
    const taken = [...controls].map((control) => control.getBoundingClientRect());
    const rightEdge = this.names.getBoundingClientRect().right;
    const inView = this.named.filter(({x, y}) => this.map.pixelsAt(x, y));
    for (const {name, kind, x, y} of inView.slice(0, MOST_NAMES)) {
      const {sx, sy} = this.map.pixelsAt(x, y);
      const label = element("span", kind, name);
      Object.assign(label.style, {left: `${sx}px`, top: `${sy}px`});
      this.names.append(label);
      const box = label.getBoundingClientRect();
      if (box.right > rightEdge || taken.some((other) => areClose(box, other))) label.remove();
      else taken.push(box);
    }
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

function areClose(one, other) {
  const gapAcross = Math.max(one.left - other.right, other.left - one.right);
  const gapDown = Math.max(one.top - other.bottom, other.top - one.bottom);
  return gapAcross < NAME_GAP_PIXELS && gapDown < 0;
}
