// A drawing that pans, zooms and is searched, beside a panel on what is chosen in it.

const ZOOM_STEP = 1.3;
/** A pointer that moves fewer pixels than this clicks, and does not drag. */
const DRAG_THRESHOLD = 4;

/**
 * A subclass has `names` to search, `smallestZoom()` and `largestZoom`, and these methods:
 * `draw()` for the zoom and the matches, `mark()` for the choice, `describe(index)` for the panel,
 * `elementOf(index)`, `indexAt(element)` and `next(key)`, which follows an arrow key.
 */
class Explorer {
  zoom = 1;
  chosen = 0;
  matches = [];

  constructor(section) {
    this.section = section;
    this.viewport = section.querySelector(".viewport");
    this.drawing = this.viewport.querySelector("svg");
    this.panel = section.querySelector(".panel");
    this.searchField = section.querySelector("input");
    this.searchStatus = section.querySelector("output");

    this.listenToPointer();
    this.listenToKeys();
    this.listenToToolbar();
  }

  choose(index) {
    this.chosen = index;
    this.mark();
    replaceContent(this.panel, this.describe(index));
    this.panel.scrollTop = 0;
  }

  /** Chooses it, and pans to it unless it is in sight. */
  reveal(index) {
    this.choose(index);
    if (this.zoom < 0.6) this.zoomTo(1);

    const MARGIN = 30;
    const frame = this.viewport.getBoundingClientRect();
    const box = this.elementOf(index).getBoundingClientRect();
    const offset = (start, end) => {
      const isInSight = box[start] >= frame[start] + MARGIN && box[end] <= frame[end] - MARGIN;
      return isInSight ? 0 : (box[start] + box[end] - frame[start] - frame[end]) / 2;
    };
    this.viewport.scrollBy(offset("left", "right"), offset("top", "bottom"));
  }

  /** What lies under `anchor`, or else in the middle, stays where it is. */
  zoomTo(zoom, anchor) {
    const frame = this.viewport.getBoundingClientRect();
    const { x, y } = anchor ?? { x: frame.x + frame.width / 2, y: frame.y + frame.height / 2 };
    const before = this.drawing.getBoundingClientRect();
    this.zoom = clamp(zoom, this.smallestZoom(), this.largestZoom);
    this.draw();

    const after = this.drawing.getBoundingClientRect();
    const drift = (point, start, size) => after[start] + ((point - before[start]) / before[size]) * after[size] - point;
    this.viewport.scrollBy(drift(x, "x", "width"), drift(y, "y", "height"));
  }

  zoomBy(command) {
    this.zoomTo({ in: this.zoom * ZOOM_STEP, out: this.zoom / ZOOM_STEP, fit: 0 }[command]);
  }

  /** A name that is the text comes before those that contain it. */
  search() {
    const text = this.searchField.value.trim().toLowerCase();
    const having = (test) => [...this.names.keys()].filter((index) => this.names[index].some((name) => test(name.toLowerCase())));
    const found = text ? [...having((name) => name === text), ...having((name) => name.includes(text))] : [];
    this.matches = [...new Set(found)];
    this.draw();
    this.searchStatus.value = text && "No match";
    this.showMatch(0);
  }

  showMatch(position) {
    const count = this.matches.length;
    if (count === 0) return;
    const wrapped = (position + count) % count;
    this.searchStatus.value = `${wrapped + 1} of ${count}`;
    this.reveal(this.matches[wrapped]);
  }

  listenToToolbar() {
    for (const button of this.section.querySelectorAll("[data-zoom]")) {
      button.addEventListener("click", () => this.zoomBy(button.dataset.zoom));
    }
    this.searchField.addEventListener("input", () => this.search());
    this.searchField.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.showMatch(this.matches.indexOf(this.chosen) + (event.shiftKey ? -1 : 1));
    });
  }

  listenToKeys() {
    const ZOOMS = { "+": "in", "=": "in", "-": "out", 0: "fit" };
    this.viewport.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in ZOOMS) this.zoomBy(ZOOMS[event.key]);
      else if (event.key.startsWith("Arrow")) this.reveal(this.next(event.key) ?? this.chosen);
      else return;
      event.preventDefault();
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === this.searchField) return;
      event.preventDefault();
      this.searchField.focus();
    });
  }

  /** The browser itself pans for a finger and for the wheel. */
  listenToPointer() {
    let dragged = 0;
    const drag = (event) => {
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      if (event.buttons === 1) this.viewport.scrollBy(-event.movementX, -event.movementY);
    };
    this.viewport.addEventListener("pointerdown", (event) => {
      dragged = 0;
      const isOnScrollbar = event.target === this.viewport && (event.offsetX >= this.viewport.clientWidth || event.offsetY >= this.viewport.clientHeight);
      if (event.pointerType === "mouse" && !isOnScrollbar) addEventListener("pointermove", drag);
    });
    addEventListener("pointerup", () => removeEventListener("pointermove", drag));

    this.viewport.addEventListener("click", (event) => {
      const index = this.indexAt(event.target);
      if (index >= 0 && dragged < DRAG_THRESHOLD) this.choose(index);
    });
    const pinch = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoomTo(this.zoom * Math.exp(-clamp(event.deltaY, -25, 25) / 100), event);
    };
    this.viewport.addEventListener("wheel", pinch, { passive: false });
  }
}

