import ForceGraph3D, { type ForceGraph3DInstance } from "3d-force-graph";
import type { Mesh } from "three";
import { Color } from "three";
import type { Graph, GraphNode } from "../../../../../src/reports/index.js";
import { type Dot, Figure } from "./figure.js";
import { type Moment, nameOf } from "./looks.js";
import { Tags } from "./tags.js";

/** The first, wildest steps of the layout are taken before anything is drawn. */
const TICKS = { unseen: 40, seen: 50 };
const LAYOUT_MS = 8000;
/** How long frames go on after the last change, for the camera to come to rest. */
const LINGER_MS = 1000;

type Point = Record<"x" | "y" | "z", number>;

/** Where the operator left the camera. It is kept in the browser's history, so that Back returns to it. */
interface Camera {
  position: Point;
  target: Point;
}

/** A graph in 3D. It is laid out once, and draws no frame while nothing changes. */
export class Scene {
  readonly #host: HTMLElement;
  readonly #view: ForceGraph3DInstance<Dot>;
  readonly #dots: Dot[];
  readonly #figure: Figure;
  readonly #tags: Tags;
  readonly #closed = new AbortController();
  readonly #observers: { disconnect(): void }[];
  #palette: ReturnType<typeof paletteOf>;
  #moment: Moment = { at: Number.POSITIVE_INFINITY, keepsEnded: true };
  #isSettled = false;
  #isSteered = false;
  #restTimer = 0;

  constructor(host: HTMLElement, { nodes, edges }: Graph, onPick: (node: GraphNode | null) => void) {
    this.#host = host;
    this.#dots = nodes.map((node, id) => ({ ...node, id }));
    this.#figure = new Figure(this.#dots, edges);
    this.#palette = paletteOf(host);
    this.#view = new ForceGraph3D(host, { controlType: "orbit" }) as never;
    this.#view
      .showNavInfo(false)
      .enableNodeDrag(false)
      .backgroundColor("rgba(0,0,0,0)")
      // The library would spend a draw call on each node and line, so the figure draws them instead.
      .nodeThreeObject(({ id }) => this.#figure.targets[id] as Mesh)
      .linkVisibility(false)
      // A string would be taken for HTML.
      .nodeLabel((dot) => Object.assign(document.createElement("bdi"), { textContent: nameOf(dot) }))
      .onNodeClick(onPick)
      .onBackgroundClick(() => onPick(null))
      .d3AlphaDecay(1 - 0.01 ** (1 / (TICKS.unseen + TICKS.seen)))
      .warmupTicks(TICKS.unseen)
      .cooldownTicks(TICKS.seen)
      .cooldownTime(LAYOUT_MS)
      .onEngineTick(() => this.#follow())
      .onEngineStop(() => this.#settle())
      .graphData({ nodes: this.#dots, links: edges.map(({ from, to }) => ({ source: from, target: to })) });
    this.#view.scene().add(this.#figure);
    // A limit on repulsion keeps unconnected chats from flying apart, and a coarser one is quicker.
    this.#view.d3Force("charge")?.distanceMax(160).theta(1.5);
    this.#tags = new Tags(host, this.#view, this.#dots, edges, onPick);
    this.#observers = this.#watch();
    const kept: Camera | undefined = history.state?.camera;
    this.#isSteered = kept !== undefined;
    if (kept) this.#view.cameraPosition(kept.position, kept.target);
    host.ariaBusy = "true";
  }

  /** Only hides and shows. Nothing moves. */
  show(moment: Moment, picked: GraphNode | null): void {
    this.#moment = moment;
    this.#tags.choose(moment, picked);
    this.#figure.fill(this.#moment, this.#palette);
    this.#wake();
  }

  close(): void {
    clearTimeout(this.#restTimer);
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
    controls.addEventListener("change", () => this.#tags.place());
    controls.addEventListener("start", () => {
      this.#isSteered = true;
    });
    // Not at each step of a wheel, since a browser allows only so many changes to its history.
    addEventListener("click", () => this.#keepCamera(), { signal, capture: true });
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

  #keepCamera(): void {
    if (!this.#isSteered) return;
    const { target } = this.#view.controls() as { target: Point };
    const camera: Camera = { position: { ...this.#view.camera().position }, target: { ...target } };
    history.replaceState({ ...history.state, camera }, "");
  }

  #paint(): void {
    this.#palette = paletteOf(this.#host);
    this.#figure.fill(this.#moment, this.#palette);
    this.#wake();
  }

  /** Keeps the whole graph in view as it unfolds, until the operator takes the camera. */
  #follow(): void {
    this.#figure.fill(this.#moment, this.#palette);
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

/** The colours of the theme that `host` has now. Make another when the theme changes. */
function paletteOf(host: HTMLElement): (css: string) => Color {
  const known = new Map<string, Color>();
  return (css) => {
    const colour = known.get(css) ?? resolveColour(host, css);
    known.set(css, colour);
    return colour;
  };
}

/** three.js reads only plain colours, so the browser works out the variables and a canvas the mixing. */
function resolveColour(host: HTMLElement, css: string): Color {
  host.style.caretColor = css;
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  pen.fillStyle = getComputedStyle(host).caretColor;
  pen.fillRect(0, 0, 1, 1);
  return new Color(`rgb(${pen.getImageData(0, 0, 1, 1).data.slice(0, 3).join()})`);
}
