import type { ForceGraph3DInstance } from "3d-force-graph";
import type { GraphEdge, GraphNode } from "../../../../../src/reports/index.js";
import type { Dot } from "./figure.js";
import { isThere, type Moment, nameOf } from "./looks.js";

type View = Pick<ForceGraph3DInstance, "graph2ScreenCoords" | "camera">;

const MOST = 24;
/** The room that one tag keeps to itself, in pixels. */
const ROOM = { x: 72, y: 22 };

/** Names over the best-connected people and conversations, and over what is picked. They are buttons, for the keyboard. */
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
      .slice(0, MOST);
    host.append(this.#layer);
  }

  choose(moment: Moment, picked: GraphNode | null): void {
    const wanted = new Set([...this.#dots.filter((dot) => dot === picked), ...this.#hubs]);
    this.#chosen = [...wanted].filter((dot) => isThere(dot, moment));
    for (const dot of this.#chosen) this.#tagOf(dot).ariaPressed = String(dot === picked);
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
    const tag = Object.assign(document.createElement("button"), { textContent: nameOf(dot), dir: "auto" });
    tag.addEventListener("click", () => this.#onPick(dot));
    this.#made.set(dot, this.#layer.appendChild(tag));
    return tag;
  }
}
