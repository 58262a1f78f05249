import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Graph, GraphNode } from "../../../../../src/reports/index.js";
import { t } from "../../language.js";
import { Empty } from "../../parts/layout.js";
import type { Moment } from "./looks.js";
import type { Scene } from "./scene.js";

interface StageProps {
  graph: Graph;
  moment: Moment;
  picked: GraphNode | null;
  onPick(node: GraphNode | null): void;
}

const NO_WEBGL = t(
  "这个浏览器没有 WebGL 2，画不了记忆图。请打开硬件加速，或换一个浏览器。同样的内容在“记忆”页里都有。",
  "This browser has no WebGL 2, so the graph cannot be drawn. Turn on hardware acceleration, or try another browser. The Memory page has the same records.",
);

function hasWebGl(): boolean {
  const context = document.createElement("canvas").getContext("webgl2");
  context?.getExtension("WEBGL_lose_context")?.loseContext(); // a page may hold only a few
  return context !== null;
}

/** Loads the 3D library, which no other page needs, and keeps a scene for as long as it is shown. */
export function Stage({ graph, moment, picked, onPick }: StageProps): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const [scene, setScene] = useState<Scene | null>(null);
  const [problem, setProblem] = useState(() => (hasWebGl() ? "" : NO_WEBGL));
  useEffect(() => {
    if (!element.current) return;
    const host = element.current;
    let opened: Scene | undefined;
    import("./scene.js")
      .then(({ Scene }) => {
        opened = host.isConnected ? new Scene(host, graph, onPick) : undefined;
        setScene(opened ?? null);
      })
      .catch(({ message }: Error) =>
        setProblem(`${t("记忆图没能加载，请重新载入页面。", "The graph did not load. Reload the page.")} (${message})`),
      );
    return () => opened?.close();
  }, [graph]);
  useEffect(() => scene?.show(moment, picked), [scene, moment, picked]);
  return problem ? <Empty>{problem}</Empty> : <div class="graph-stage" ref={element} />;
}
