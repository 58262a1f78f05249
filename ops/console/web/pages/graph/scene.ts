import ForceGraph3D, { type ForceGraph3DInstance } from "3d-force-graph";
import type { Graph, GraphEdge, GraphNode } from "../../../../../src/memory/graph.js";
import { EDGES, isThere, lookOf, type Moment, NODES, nameOf } from "./looks.js";
import { Tags } from "./tags.js";

/** The part of a three.js object that we use. Off layer 0 it is neither drawn nor pointed at. */
interface Drawn {
  layers: { set(layer: number): void };
}

/** The library adds the position, and its object for it. */
export type Dot = GraphNode & { id: number; x?: number; y?: number; z?: number; __threeObj?: Drawn };
type Line = GraphEdge & { __lineObj?: Drawn };

/** The first, wildest steps of the layout are taken before anything is drawn. */
const TICKS = { unseen: 40, seen: 50 };
const LAYOUT_MS = 8000;
/** How long frames go on after the last change, for the camera to come to rest. */
const LINGER_MS = 1000;
/** Each node and line costs a draw call. Past this many, lines and sources are left out while anything moves. */
const MOST_IN_MOTION = 1500;
const STILL_MS = 200;

/** A graph in 3D. It is laid out once, and draws no frame while nothing changes. */
export class Scene {
  readonly #host: HTMLElement;
  readonly #view: ForceGraph3DInstance<Dot, Line & { source?: Dot; target?: Dot }>;
  readonly #dots: Dot[];
  readonly #lines: Line[];
  readonly #tags: Tags;
  readonly #closed = new AbortController();
  readonly #observers: { disconnect(): void }[];
  #moment: Moment = { at: Number.POSITIVE_INFINITY, keepsEnded: true };
  #isSettled = false;
  #isSteered = false;
  #isHeld = false;
  #isMoving = false;
  #restTimer = 0;
  #stillTimer = 0;

  constructor(host: HTMLElement, { nodes, edges }: Graph, onPick: (node: GraphNode | null) => void) {
    this.#host = host;
    this.#dots = nodes.map((node, id) => ({ ...node, id }));
    this.#lines = edges.map((edge) => ({ ...edge }));
    this.#view = new ForceGraph3D(host, { controlType: "orbit" }) as never;
    this.#view
      .showNavInfo(false)
      .enableNodeDrag(false)
      .linkSource("from")
      .linkTarget("to")
      .nodeVal((dot) => lookOf(dot).volume)
      .nodeResolution(nodes.length > 500 ? 6 : 14)
      .nodeOpacity(1)
      .linkOpacity(1)
      // A string would be taken for HTML.
      .nodeLabel((dot) => Object.assign(document.createElement("bdi"), { textContent: nameOf(dot) }))
      .onNodeClick(onPick)
      .onBackgroundClick(() => onPick(null))
      .onLinkClick(() => onPick(null))
      .d3AlphaDecay(1 - 0.01 ** (1 / (TICKS.unseen + TICKS.seen)))
      .warmupTicks(TICKS.unseen)
      .cooldownTicks(TICKS.seen)
      .cooldownTime(LAYOUT_MS)
      .onEngineTick(() => this.#follow())
      .onEngineStop(() => this.#settle())
      .graphData({ nodes: this.#dots, links: this.#lines });
    // A limit on repulsion keeps unconnected chats from flying apart, and a coarser one is quicker.
    this.#view.d3Force("charge")?.distanceMax(160).theta(1.5);
    this.#tags = new Tags(host, this.#view, this.#dots, edges, onPick);
    this.#observers = this.#watch();
    this.#paint();
    host.ariaBusy = "true";
  }

  /** Only hides and shows. Nothing moves. */
  show(moment: Moment, picked: GraphNode | null): void {
    if (moment.at !== this.#moment.at) this.#stir();
    this.#moment = moment;
    this.#tags.choose(moment, picked);
    this.#reveal();
    this.#wake();
  }

  close(): void {
    clearTimeout(this.#restTimer);
    clearTimeout(this.#stillTimer);
    this.#closed.abort();
    for (const observer of this.#observers) observer.disconnect();
    const renderer = this.#view.renderer();
    this.#view._destructor();
    renderer.forceContextLoss();
  }

  #watch(): { disconnect(): void }[] {
    const host = this.#host;
    const { signal } = this.#closed;
    const controls = this.#view.controls() as EventTarget;
    controls.addEventListener("change", () => {
      this.#tags.place();
      this.#stir();
    });
    controls.addEventListener("start", () => this.#hold(true));
    controls.addEventListener("end", () => this.#hold(false));
    for (const type of ["pointermove", "pointerdown", "wheel"])
      host.addEventListener(type, () => this.#wake(), { signal, passive: true });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#paint(), { signal });
    const theme = new MutationObserver(() => this.#paint());
    theme.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    const size = new ResizeObserver(() => {
      this.#view.width(host.clientWidth).height(host.clientHeight);
      this.#wake();
    });
    size.observe(host);
    return [theme, size];
  }

  #paint(): void {
    const looks = [...Object.values(NODES), ...Object.values(EDGES)];
    const rgb = new Map(looks.map(({ colour }) => [colour, resolve(this.#host, colour)]));
    this.#view
      .backgroundColor("rgba(0,0,0,0)")
      .nodeColor((dot) => rgb.get(lookOf(dot).colour) ?? "")
      .linkColor(({ kind }) => rgb.get(EDGES[kind].colour) ?? "");
    this.#wake();
  }

  #reveal(): void {
    const isWhole = (this.#isSettled && !this.#isMoving) || this.#dots.length + this.#lines.length <= MOST_IN_MOTION;
    const there = this.#dots.map((dot) => isThere(dot, this.#moment) && (isWhole || dot.kind !== "source"));
    for (const { id, __threeObj: drawn } of this.#dots) drawn?.layers.set(there[id] ? 0 : 1);
    for (const { from, to, at = 0, __lineObj: drawn } of this.#lines)
      drawn?.layers.set(isWhole && there[from] && there[to] && at <= this.#moment.at ? 0 : 1);
  }

  #hold(isHeld: boolean): void {
    this.#isSteered = true;
    this.#isHeld = isHeld;
    if (this.#isMoving) this.#stir();
  }

  /** The camera or the slider has moved. All is still once they have stopped and the camera has been let go. */
  #stir(): void {
    clearTimeout(this.#stillTimer);
    this.#isMoving = true;
    this.#reveal();
    if (this.#isHeld) return;
    this.#stillTimer = window.setTimeout(() => {
      this.#isMoving = false;
      this.#reveal();
      this.#wake();
    }, STILL_MS);
  }

  /** Keeps the whole graph in view as it unfolds, until the operator takes the camera. */
  #follow(): void {
    this.#reveal();
    if (!this.#isSteered) {
      const radius = Math.max(110, ...this.#dots.map(({ x = 0, y = 0, z = 0 }) => Math.hypot(x, y, z)));
      const { clientWidth: width, clientHeight: height } = this.#host;
      this.#view.cameraPosition({ x: 0, y: 0, z: 2.3 * radius * Math.max(1, height / width) });
    }
    this.#tags.place();
  }

  #settle(): void {
    if (this.#isSettled) return;
    this.#isSettled = true;
    this.#host.ariaBusy = "false";
    this.#follow();
    // No object moves again, so no frame need work out where they all are.
    const scene = this.#view.scene();
    requestAnimationFrame(() => {
      scene.updateMatrixWorld();
      scene.matrixWorldAutoUpdate = false;
    });
    this.#rest();
  }

  #wake(): void {
    this.#view.resumeAnimation();
    if (this.#isSettled) this.#rest();
  }

  #rest(): void {
    clearTimeout(this.#restTimer);
    this.#restTimer = window.setTimeout(() => {
      this.#tags.place();
      // Resuming draws at once, and a slow machine may not have drawn since the last change.
      this.#view.pauseAnimation().resumeAnimation().pauseAnimation();
    }, LINGER_MS);
  }
}

/** The library reads only plain colours, so the browser works out the variables and a canvas the mixing. */
function resolve(host: HTMLElement, colour: string): string {
  host.style.caretColor = colour;
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  pen.fillStyle = getComputedStyle(host).caretColor;
  pen.fillRect(0, 0, 1, 1);
  return `rgb(${pen.getImageData(0, 0, 1, 1).data.slice(0, 3).join()})`;
}
