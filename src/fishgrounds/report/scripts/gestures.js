// How the mouse and fingers move a BaseMap. BokehJS's own tools would catch the page's scrolling.

const LEAST_DRAG_PIXELS = 4;  // less is a click or a tap
const WHEEL_PIXELS_PER_E_FOLD = 400;

class MapGestures {
  constructor(map) {
    this.map = map;
    this.surface = map.container.querySelector(".gestures");
    /** Where each pointer that is down was last seen, by its id. */
    this.pressed = new Map();
    this.hasDragged = false;
  }

  listen() {
    const on = (name, handle) => (
      this.surface.addEventListener(name, (event) => this.map.isShown && handle(event))
    );
    on("wheel", (event) => this.#turnWheel(event));
    on("pointerdown", (event) => this.#press(event));
    on("pointermove", (event) => this.#move(event));
    on("pointerup", (event) => this.#release(event));
    on("pointercancel", (event) => this.pressed.delete(event.pointerId));
    // A finger leaves as it lifts, which is just when its tip can be read.
    on("pointerleave", (event) => event.pointerType === "mouse" && this.map.onPoint(null));
  }

  #spotOf(event) {
    const {left, top} = this.surface.getBoundingClientRect();
    return this.map.spotAt(event.clientX - left, event.clientY - top);
  }

  /** A pinch on a touchpad arrives as the wheel with Ctrl. */
  #turnWheel(event) {
    if (!this.map.ownsWheel && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.map.zoom(Math.exp(event.deltaY / WHEEL_PIXELS_PER_E_FOLD), this.#spotOf(event));
  }

  #press(event) {
    if (event.button !== 0) return;
    this.surface.setPointerCapture(event.pointerId);
    this.pressed.set(event.pointerId, this.#spotOf(event));
    this.hasDragged = this.pressed.size > 1;
  }

  #move(event) {
    const spot = this.#spotOf(event);
    const before = this.pressed.get(event.pointerId);
    if (!before) {
      this.map.onPoint(spot);
      return;
    }
    const isUpright = Math.abs(spot.sy - before.sy) > Math.abs(spot.sx - before.sx);
    const scrollsPage = event.pointerType === "touch" && isUpright;
    this.hasDragged ||= !scrollsPage && pixelsBetween(before, spot) >= LEAST_DRAG_PIXELS;
    if (!this.hasDragged) return;
    const otherFinger = [...this.pressed.values()].find((pressed) => pressed !== before);
    this.pressed.set(event.pointerId, spot);
    if (otherFinger) this.#pinch(before, spot, otherFinger);
    else this.map.pan(spot.sx - before.sx, spot.sy - before.sy);
  }

  /** The map follows the point between the fingers, which moves half as far as one of them. */
  #pinch(before, after, other) {
    this.map.pan((after.sx - before.sx) / 2, (after.sy - before.sy) / 2);
    const between = this.map.spotAt((after.sx + other.sx) / 2, (after.sy + other.sy) / 2);
    const apart = (finger) => Math.max(pixelsBetween(finger, other), 1);
    this.map.zoom(apart(before) / apart(after), between);
  }

  #release(event) {
    const wasPressed = this.pressed.delete(event.pointerId);
    if (!wasPressed || this.hasDragged) return;
    const spot = this.#spotOf(event);
    this.map.onPoint(spot);
    this.map.onTap(spot);
  }
}

const pixelsBetween = (one, other) => Math.hypot(one.sx - other.sx, one.sy - other.sy);
