import {
  BufferAttribute,
  BufferGeometry,
  type Color,
  Group,
  InstancedMesh,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  Mesh,
  MeshLambertMaterial,
  SphereGeometry,
} from "three";
import type { GraphEdge, GraphNode } from "../../../../../src/reports/index.js";
import { EDGES, isThere, lookOf, type Moment } from "./looks.js";

/** The layout moves it. */
export type Dot = GraphNode & { id: number; x?: number; y?: number; z?: number };

/** All the nodes as one mesh and all the edges as one set of lines: two draw calls, whatever the size. */
export class Figure extends Group {
  /** One for each node, never drawn. The library moves them, and finds the one that is pointed at. */
  readonly targets: Mesh[];
  readonly #dots: Dot[];
  readonly #edges: GraphEdge[];
  readonly #balls: InstancedMesh;
  readonly #lines = new BufferGeometry();

  constructor(dots: Dot[], edges: GraphEdge[]) {
    super();
    this.#dots = dots;
    this.#edges = edges;
    const ball = dots.length > 500 ? new SphereGeometry(1, 8, 5) : new SphereGeometry(1, 16, 12);
    const material = new MeshLambertMaterial();
    this.#balls = new InstancedMesh(ball, material, dots.length);
    this.targets = dots.map((dot) => {
      const target = Object.assign(new Mesh(ball, material), { visible: false });
      target.scale.setScalar(lookOf(dot).radius);
      return target;
    });
    for (const name of ["position", "color"])
      this.#lines.setAttribute(name, new BufferAttribute(new Float32Array(6 * edges.length), 3));
    this.add(this.#balls, new LineSegments(this.#lines, new LineBasicMaterial({ vertexColors: true })));
    // Their bounds would be worked out only once, and the layout outgrows them.
    for (const part of this.children) part.frustumCulled = false;
  }

  /** Fills the buffers with what was there at `moment`, where the layout has it now. */
  fill(moment: Moment, colourOf: (css: string) => Color): void {
    const there = this.#dots.map((dot) => isThere(dot, moment));
    // Off layer 0, it cannot be pointed at.
    for (const [id, target] of this.targets.entries()) target.layers.set(there[id] ? 0 : 1);

    const dots = this.#dots.filter(({ id }) => there[id]);
    const matrix = new Matrix4();
    for (const [slot, dot] of dots.entries()) {
      const { radius, colour } = lookOf(dot);
      const { x = 0, y = 0, z = 0 } = dot;
      this.#balls.setMatrixAt(slot, matrix.makeScale(radius, radius, radius).setPosition(x, y, z));
      this.#balls.setColorAt(slot, colourOf(colour));
    }
    this.#balls.count = dots.length;

    const position = this.#lines.getAttribute("position");
    const color = this.#lines.getAttribute("color");
    let ends = 0;
    for (const { kind, from, to, at = 0 } of this.#edges) {
      if (!there[from] || !there[to] || at > moment.at) continue;
      const { r, g, b } = colourOf(EDGES[kind].colour);
      for (const id of [from, to]) {
        const { x = 0, y = 0, z = 0 } = this.#dots[id] ?? {};
        position.setXYZ(ends, x, y, z);
        color.setXYZ(ends++, r, g, b);
      }
    }
    this.#lines.setDrawRange(0, ends);
    for (const buffer of [this.#balls.instanceMatrix, this.#balls.instanceColor, position, color])
      if (buffer) buffer.needsUpdate = true;
  }
}
