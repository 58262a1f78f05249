import type { ForceGraph3DInstance } from "3d-force-graph";
import { prefixOf } from "../../../../../src/base/quoting.js";
import type { GraphEdge, GraphNode } from "../../../../../src/reports/index.js";
import type { Dot } from "./figure.js";
import { isSame, isThere, type Moment, nameOf } from "./looks.js";

type View = Pick<ForceGraph3DInstance, "graph2ScreenCoords" | "camera">;

const MOST = 24;
const RECORD_LENGTH = 8;
/** The room that one tag keeps to itself, in pixels. */
const ROOM = { x: 96, y: 22 };

/** Names over the best-connected people and conversations, the newest records, and what is picked. They are buttons, for the keyboard. */
export class Tags {
  readonly #layer = Object.assign(document.createElement("div"), { className: "graph-tags" });
  readonly #view: View;
  readonly #dots: Dot[];
  readonly #hubs: Dot[];
  readonly #onPick: (node: GraphNode) => void;
  readonly #made = new Map<Dot, HTMLElement>();
  /** The first has the first right to its room. */
  #chosen: Dot[] = [];

  constructor(host: HTMLElement, view: View, dots: Dot[], edges: GraphEdge[], onPick: (node: GraphNode) => void) {
    const degrees = new Map<number, number>();
    for (const id of edges.flatMap(({ from, to }) => [from, to])) degrees.set(id, (degrees.get(id) ?? 0) + 1);
    this.#view = view;
    this.#dots = dots;
    this.#onPick = onPick;
    this.#hubs = dots
      .filter(({ kind }) => kind === "person" || kind === "conversation")
      .sort((a, b) => (degrees.get(b.id) ?? 0) - (degrees.get(a.id) ?? 0))
      .slice(0, MOST)
      .concat(dots.filter(({ kind, endedAt }) => kind === "record" && !endedAt).slice(0, MOST));
    host.append(this.#layer);
  }

  choose(moment: Moment, picked: GraphNode | null): void {
    const wanted = new Set([...this.#dots.filter((dot) => isSame(dot, picked)), ...this.#hubs]);
    this.#chosen = [...wanted].filter((dot) => isThere(dot, moment));
    for (const dot of this.#chosen) this.#tagOf(dot).ariaPressed = String(isSame(dot, picked));
    for (const [dot, tag] of this.#made) tag.hidden = !this.#chosen.includes(dot);
    this.place();
  }

  place(): void {
    const camera = this.#view.camera();
    camera.updateMatrixWorld();
    const taken: { x: number; y: number }[] = [];
    for (const dot of this.#chosen) {
      const { x = 0, y = 0, z = 0 } = dot;
      const spot = this.#view.graph2ScreenCoords(x, y, z);
      const isBehind = camera.worldToLocal(camera.position.clone().set(x, y, z)).z > 0;
      const tag = this.#tagOf(dot);
      tag.hidden = isBehind || taken.some((it) => Math.abs(it.x - spot.x) < ROOM.x && Math.abs(it.y - spot.y) < ROOM.y);
      tag.style.translate = `${spot.x}px ${spot.y}px`;
      if (!tag.hidden) taken.push(spot);
    }
  }

  #tagOf(dot: Dot): HTMLElement {
    const made = this.#made.get(dot);
    if (made) return made;
    const name = nameOf(dot);
    const textContent =
      dot.kind === "record" && name.length > RECORD_LENGTH ? `${prefixOf(name, RECORD_LENGTH)}…` : name;
    const tag = Object.assign(document.createElement("button"), { textContent, dir: "auto" });
    tag.addEventListener("click", () => this.#onPick(dot));
    this.#made.set(dot, this.#layer.appendChild(tag));
    return tag;
  }
}
